// Guards the loops in other people's GLSL, so that one which never ends cannot hang a GPU.
#pragma once

#include "compiler/lang/token.hpp"

namespace baton::effect {

/// Text to put behind a token, by the token's index.
using Insertions = std::map<std::size_t, std::string>;

/// Adds the calls of shaders/loop_guard.glsl to preprocessed code. A loop's number is its index in
/// `loops`, to which its place is added.
void guard_loops(const lang::Tokens& code, Insertions& after, std::vector<lang::Location>& loops);

/// What those calls need before them, for a shader with this many loops.
std::string loop_guard_prelude(std::size_t loops);

}  // namespace baton::effect
