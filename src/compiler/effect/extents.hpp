// The options that refer to other bindings: a layer's `radius=`, `size=` and `levels=`.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

/// Adds a binding for each level of each pyramid but its finest.
void add_levels(Effect& effect);
/// `constants` must know the effect's bindings.
void apply_extent(Effect& effect, Binding& layer, const lang::Word& option, Constants& constants);

}  // namespace baton::effect
