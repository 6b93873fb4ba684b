// Drops the statements whose results nothing uses, and those that cannot be reached.
#pragma once

#include "compiler/lang/tree.hpp"

namespace baton::passes {

/// Loops are taken to end, so guard them first.
lang::FunctionPtr prune(const lang::FunctionPtr& function);

}  // namespace baton::passes
