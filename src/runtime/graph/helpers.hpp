// The steps that the pipeline adds to a user's chain.
#pragma once

#include "runtime/exec/compiler.hpp"

namespace baton::runtime {

/// All that the caller can give with each frame.
std::map<std::string, InputLayer> inputs_of(const Settings& settings);
/// The enabled effects, after those that derive any layers which they bind and nobody gives,
/// with the conversions of alpha between them, and before one that shows `Settings::shown`.
Steps effect_steps(const Settings& settings, effect::Library& library);

}  // namespace baton::runtime
