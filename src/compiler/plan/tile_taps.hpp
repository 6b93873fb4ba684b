// Keeps a filter's taps in registers, so that each pixel of a run loads only those that the pixel
// before it did not have. GLSL's compilers never merge two reads of shared memory themselves.
#pragma once

#include "compiler/plan/graph.hpp"

namespace baton::plan {

/// The cells of one tile that a stage reads at fixed offsets from its pixel.
class TileTaps {
public:
    /// How a pixel lies in its run.
    struct Slide {
        Expr follows{};  ///< True if the taps are still those of the pixel before; null if never.
        Size step{};     ///< From that pixel to this one.
    };

    /// The variable that holds the cell at that offset.
    Expr at(Size offset);
    /// Sets every variable. `cell` reads the tile at an offset.
    void load(Builder& out, const Slide& slide, const std::function<Expr(Size)>& cell) const;

private:
    /// By row and then column, so that a tap comes before the one that slides into its place.
    std::map<std::pair<int, int>, Expr> taps_;
};

/// The stage's code with each read at a fixed offset in one of the `tiled` bindings as an access
/// "tap". If there are none, or too many for registers, it is the code as it was.
lang::FunctionPtr with_taps(const Stage& stage, const std::set<int>& tiled, const Unit& unit,
                            Assembly& assembly, int widest_radius);

}  // namespace baton::plan
