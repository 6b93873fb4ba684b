// Runs a loop's iterations side by side, one in each lane of a CPU's vectors.
#pragma once

#include "compiler/passes/lanes.hpp"

namespace baton::passes {

/// Widens each of the kernel's loops that is marked `across_lanes`. Calls are inlined, every value
/// is taken apart into scalars, and branches that differ between lanes become masks. Lanes past the
/// loop's end run too, so their iterations must do no harm. Shared arrays may be used only in such
/// loops. Throws `NotWidened`.
lang::FunctionPtr widen(const lang::FunctionPtr& kernel, int lanes);

}  // namespace baton::passes
