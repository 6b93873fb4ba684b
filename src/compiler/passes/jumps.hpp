// Replaces `break`, `continue` and early returns with flags, which can differ from lane to lane.
#pragma once

#include "compiler/lang/tree.hpp"

namespace baton::passes {

/// The body with no jump but a `finish` at its end. The functions that it calls are left alone.
lang::Block without_jumps(const lang::Block& body, const lang::Type& result);

/// True if evaluating it where the program would not have does no harm, and costs little.
bool is_harmless(const lang::Expr& expr);

}  // namespace baton::passes
