// Makes a block safe to run, wherever passes/ranges cannot show that it is: indices are
// clamped, integers wrap and divide by zero to 0, NaN survives a driver's algebra, and loops give
// up after a number of iterations.
#pragma once

#include "compiler/passes/ranges.hpp"

namespace baton::passes {

/// An overrun is a loop's count of iterations, and in these low bits its number.
constexpr int loop_number_bits = 11;

/// What guarded loops share.
struct LoopGuard {
    /// A per-item int: the iterations that are left, or -1 once a loop has run out. The caller sets
    /// it.
    lang::Expr iterations_left;
    /// A uint in a buffer, 0 until a loop runs out.
    lang::Expr overrun;
    /// The driver may end a loop by itself, and from then on ends every loop after one iteration.
    bool driver_cuts = false;
    /// Where the guarded loops are. The pass adds to it.
    std::vector<lang::Location> loops{};
};

lang::FunctionPtr guard(const lang::FunctionPtr& function, const Facts& facts, LoopGuard& loops);

/// Which of `LoopGuard::loops` an `overrun` that is not 0 blames: of those that were running, the
/// one that had taken the most iterations.
std::size_t loop_to_blame(std::uint32_t overrun);

}  // namespace baton::passes
