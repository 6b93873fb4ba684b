// The two ways to run a phase's steps: for one pixel, or for a run of pixels that goes through each
// step in turn.
#pragma once

#include "compiler/plan/pixel_steps.hpp"

namespace baton::plan {

Expr needs_sanitising(const RangeSums& sums);

/// Gives the results.
Exprs one_pixel(const Steps& steps, Builder& out, const Here& here);

struct Run {
    int length = 1;  ///< The length of the run's arrays.
    Expr count;      ///< The number of pixels in the run.
    bool looped = false;
    /// Adds a loop over the pixels, whose body gets each one's number and place.
    std::function<void(const std::function<void(const Expr&, const Here&)>&)> each;
};
/// Gives an array for each result. All loads are in flight together, and a sanitising step costs
/// one test.
Exprs whole_run(const Steps& steps, Builder& out, const Run& run);

}  // namespace baton::plan
