// The `#launch` lines of a kernel file and the `#call` lines of a callback, as blocks of an effect.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

/// Reads `#launch NAME(ARGUMENTS) [OPTION...]` or `#call NAME(ARGUMENTS)`. `constants` must know
/// the effect's bindings.
void add_call(Effect& effect, const lang::Directive& directive, Constants& constants);
/// For a callback with no `#call` line: one call, after any blocks, that takes every binding.
void add_whole_call(Effect& effect, Constants& constants);
/// Gives a format to each layer that a call takes. Throws if another layer has options that only
/// such a layer can.
void settle_storage(Effect& effect);

}  // namespace baton::effect
