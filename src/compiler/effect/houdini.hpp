// Houdini's own syntax, rewritten in the terms that the checker knows.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

/// Adds the layers that `setIndex` writes through, and a warning for `printf`.
void prepare_for_houdini(Effect& effect, const lang::Tokens& code);

/// The code with that syntax replaced, after the functions of cl/runtime/houdini.cl that it
/// needs. Throws for what baton leaves out.
lang::Tokens from_houdini(const Effect& effect, const lang::Tokens& code);

/// In Houdini a parameter is an argument of the kernel. So a block or a function that assigns to
/// one gets a variable in its place, which starts with its value.
lang::Tokens with_assignable_parameters(const Effect& effect, const lang::Tokens& code);

/// The code after the functions of cl/runtime/houdini.cl that it needs. Each is renamed, so that
/// none can meet a name of the file's.
lang::Tokens with_houdini_functions(lang::Tokens code);
constexpr std::string_view houdini_prefix = "houdini_";

}  // namespace baton::effect
