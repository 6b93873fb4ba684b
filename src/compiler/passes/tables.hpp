// Moves a kernel's large constants out of its text, into one buffer. Mesa compiles a constant array
// in quadratic time, and a GPU's OpenCL has only 64 KiB for all of them. A variable that is set
// from a large constant is filled by a loop.
#pragma once

#include "compiler/lang/tree.hpp"

namespace baton::passes {

/// `buffer_for` is given a constant, and returns a buffer of uints that holds the bytes of its
/// `Value`. It is not called for a kernel that has no large constant.
lang::FunctionPtr move_tables(const lang::FunctionPtr& original,
                              const std::function<lang::Expr(const lang::Expr&)>& buffer_for);

}  // namespace baton::passes
