// Turns the formulas of WIDTH, HEIGHT and WHEN into expressions that the host evaluates.
#pragma once

#include "compiler/effect/mpv_file.hpp"

namespace baton::effect {

/// Gives the int2 for a texture's name, or null if there is none. The same for a parameter's value.
struct MpvNames {
    std::function<lang::Expr(const std::string&)> size;
    std::function<lang::Expr(const std::string&)> value;
};

/// An int if the formula is one size alone, and else a float. Null if it names a texture that is
/// not there.
lang::Expr evaluated(const MpvFile::Formula& formula, const MpvNames& names);

}  // namespace baton::effect
