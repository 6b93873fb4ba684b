// Finds reads that lie beyond the `radius=` of their layer.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

/// Adds to `Effect::mistakes` and to the warnings: for each block and layer, the first such read.
void check_reach(Effect& effect, const Code& code);

}  // namespace baton::effect
