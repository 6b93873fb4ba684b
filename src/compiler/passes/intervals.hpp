// Bounds on the values of one lane, and what operations make of them.
#pragma once

#include "compiler/lang/tree.hpp"

namespace baton::passes {

struct Interval {
    double low = 0;  ///< Both ends are included, and may be infinite.
    double high = 0;
    bool nan = false;
    /// It rests on arithmetic in reals, which a device may do a little differently. That is good
    /// enough to leave out a sanitising step or a loop's guard, but not to let an index go
    /// unchecked.
    bool rough = false;

    [[nodiscard]] bool has(double value) const { return low <= value && value <= high; }
    [[nodiscard]] bool within(double least, double most) const {
        return !nan && low >= least && high <= most;
    }
};
/// One for each lane of a number. Structs and arrays have none.
using Range = std::vector<Interval>;

Interval anything(lang::Scalar scalar);
Range anything(const lang::Type& type);
Interval joined(const Interval& a, const Interval& b);
Range joined(Range a, const Range& b);

/// Of an operator on lanes of `scalar`; a comparison gives 0 to 1. For integers it is the true
/// result, which may not fit.
Interval operated(lang::Op op, lang::Scalar scalar, const Interval& a, const Interval& b);
Interval converted(const Interval& a, lang::Scalar from, lang::Scalar to);
/// The interval of a built-in's result on one lane; nothing if no rule is known.
std::optional<Interval> applied(const lang::Builtin& builtin, lang::Scalar scalar, const Range& in);
Interval squared(const Interval& a, lang::Scalar scalar);

}  // namespace baton::passes
