// Rewrites GLSL that was written for WebGL or GLSL 1.20, so that a current compiler takes it alike.
#pragma once

#include <optional>

#include "compiler/lang/token.hpp"

namespace baton::effect {

/// What a shader's `#if` lines take it to be compiled as.
enum class Dialect { desktop, webgl2 };

struct ShaderText {
    /// On the user's own lines, and then a function `bt_clear` that the entry must call first.
    std::string text;
    /// The first input from the vertex stage that it declares and uses.
    std::optional<lang::Token> varying{};
    std::string warning{};
};

/// Each of its loops is guarded as compiler/effect/glsl_loops.hpp says, and its place is added to
/// `loops`.
ShaderText modernised(const std::shared_ptr<const lang::Source>& source, Dialect dialect,
                      std::vector<lang::Location>& loops);

}  // namespace baton::effect
