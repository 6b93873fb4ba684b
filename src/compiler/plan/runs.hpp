// Deals a phase's pixels out to its work-items.
#pragma once

#include "compiler/plan/fusion.hpp"

namespace baton::plan {

/// How a phase's region is dealt out: each work-item takes a run of neighbouring pixels, whose
/// loads are in flight together and whose overlapping taps the compiler reads once.
struct Runs {
    bool along_x = false;
    int length = 1;
    int count = 1;
    int passes = 1;  ///< Runs for each work-item.
    /// The run is a loop along a row, not unrolled. A CPU overlaps the iterations of a short loop,
    /// and cannot overlap the pixels of one long chain of stages.
    bool looped = false;
    /// If not 0, this many work-items lie side by side in a row, and the next as many in the row
    /// above. Runs then take every other row. A texture is stored and cached in squares, so it
    /// serves two short rows nearly twice as fast as one long one.
    int weave = 0;

    /// From one pixel of a run to the next.
    [[nodiscard]] Size step() const { return along_x ? Size{1, 0} : Size{0, weave > 0 ? 2 : 1}; }
    /// The rows or columns that a run covers, with the run that is woven into it.
    [[nodiscard]] int span() const { return weave > 0 ? 2 * length : length; }
};
Runs runs_of(const Fusion& fusion, int phase);

}  // namespace baton::plan
