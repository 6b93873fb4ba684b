// The chains that a scene gets if nobody names one, and where a new step goes in a chain.
#pragma once

#include "baton/reflection.hpp"

namespace baton::scene {

/// The chain of media/defaults/NAME.toml.
Chain default_chain(std::string_view name);
/// Maps HDR whose brightest part has so many nits to SDR. Its first step is the tone curve.
Chain hdr_chain(double peak);

/// What a picture gets if no effects are named.
inline Chain default_effects(bool is_float) {
    return is_float ? default_chain("float_picture") : Chain{};
}

/// `none` too if the step's file does not load; the pipeline reports that.
EffectInfo::Role role_of(const Step& step);

/// At the end, but before the steps that belong last, unless it is one of them.
/// Gives its position.
int add_step(Chain& chain, Step step);

}  // namespace baton::scene
