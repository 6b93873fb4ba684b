// The keys by which the steps of a chain refer to each other, which make the chain a graph.
//
//     parse_chain({"blur:radius=20:as=soft", "sharpen:from=frame", "blend:with=soft:mix=0.5"})
#pragma once

#include "baton/reflection.hpp"

namespace baton {

/// The name of the frame as it came in.
constexpr std::string_view frame_name = "frame";

/// A name is `frame_name`, the `as` of an earlier step, "NAME.LAYER" for a layer that such a step
/// writes, or a layer from outside the chain. An empty one is not set.
struct StepLinks {
    std::string as{};    ///< Names this step's result.
    std::string from{};  ///< This step's input, in place of the step before.
    std::string mask{};  ///< Multiplies `mix` at each pixel.
    std::map<std::string, std::string> layers{};  ///< By `EffectInfo::layer_keys`.
    bool mixes = false;  ///< The step has a `mix`, keys for one, or a mask.
};
BATON_API StepLinks links_of(const Step& step, const EffectInfo& effect);

/// True for a key that belongs to a step itself, such as "mix" or "step.mix".
BATON_API bool is_step_key(std::string_view key);
/// Where this step keeps such a key: under "step.KEY" if the effect binds that name too, or if the
/// step spells it so.
BATON_API std::string step_key(const Step& step, const EffectInfo& effect, std::string_view key);

/// The position of the step before `reader` whose result or layer the name means, if there is one.
BATON_API std::optional<int> named_step(const std::vector<StepLinks>& chain, int reader,
                                        std::string_view name);

}  // namespace baton
