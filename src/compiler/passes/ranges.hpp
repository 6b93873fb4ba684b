// Follows bounds on every value through a block, to learn which guards it can do without.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "compiler/passes/intervals.hpp"

namespace baton::passes {

/// What an `access` can give.
using AccessRanges = std::function<Range(const lang::Node& access)>;

struct Facts {
    /// For each index, and each operation on integers, that was reached: true if it was always in
    /// range, never overflowed and never divided by zero.
    std::unordered_map<const lang::Node*, bool> safe;
    /// Operations on reals, such as `x * 0` and `x - x`, whose result follows from algebra unless
    /// an operand is NaN or infinite, as it may be there. GLSL's compilers apply the algebra.
    std::set<const lang::Node*> foldable;
    /// The loops that need a guard, and how many iterations to count for each of theirs.
    std::map<const lang::Stmt*, int> unbounded;
    /// By binding: all that `set` was given.
    std::map<int, Range> written;
};

/// A loop needs a guard unless it, with those inside it, provably takes at most `iterations`.
Facts find_ranges(const lang::FunctionPtr& function, const AccessRanges& accesses,
                  std::int64_t iterations);

}  // namespace baton::passes
