// Rewrites GLSL that was written for WebGL or GLSL 1.20, so that a current compiler takes it alike.
#pragma once

#include <optional>
#include <set>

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
    std::set<std::string, std::less<>> words{};  ///< All that the text has.
};

/// Each of its loops is guarded as compiler/effect/glsl_loops.hpp says, and its place is added to
/// `loops`.
ShaderText modernised(const std::shared_ptr<const lang::Source>& source, Dialect dialect,
                      std::vector<lang::Location>& loops);

/// The same for current GLSL, which needs only the guards. `macros` are those that the driver will
/// be given, so that `#ifdef` sees them; `defines` are as `lang::preprocess` takes them.
ShaderText guarded(const lang::Source& source, const std::vector<std::string>& macros,
                   std::set<std::string> defines, std::vector<lang::Location>& loops);
/// The same for GLSL that has no directives.
std::string guarded(const std::string& code, std::vector<lang::Location>& loops);

}  // namespace baton::effect
