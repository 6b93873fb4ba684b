// Gives each block's `@` accesses their meaning in one kernel, as trees.
#pragma once

#include "compiler/plan/pixel_kernel.hpp"
#include "compiler/plan/tile_taps.hpp"

namespace baton::plan {

/// Per-item sums that take the place of sanitising steps, for code that is run again if they show a
/// need.
struct RangeSums {
    Expr squares;   ///< Sums values that must be within a half's range.
    Expr products;  ///< Sums values that must be finite.
};

/// What a kernel's phases share with its entry point.
struct KernelParts {
    std::optional<RangeSums>
        sums{};                      ///< Steps that are built while there are any only add to them.
    Expr tiles{};                    ///< The shared array.
    std::map<ValueId, Expr> bins{};  ///< A shared array for each set that the root counts.
    std::vector<std::string> stage_names{};
    lang::Location last_block{};
};

/// `at >> 1` and `at & 1`, as an int4.
Expr pair_of(const Expr& at);

/// A stage, ready to run in a phase. Set `pixel`, `pair`, the cursors and `own`, load the taps, and
/// call `code`.
struct BoundStage {
    lang::FunctionPtr code;
    std::map<int, Expr> own;  ///< By binding: a per-item vector that holds the layer's own pixel.
    std::map<int, TileTaps> taps;  ///< By tile.
};

/// The per-item variables through which a phase's blocks, and all that they call, see where they
/// are.
class PhaseScope {
public:
    /// Builds the functions that read each child phase.
    PhaseScope(const KernelContext& context, KernelParts& parts, int phase);

    BoundStage bind(StageId id);
    /// The input at the stage's own position, if a child phase serves it; else null.
    Expr own_pixel(StageId id, int binding, BoundStage& bound);
    /// The tile's cell at an offset from the pixel's own.
    [[nodiscard]] Expr cell(int tile, const Expr& reach) const;

    Expr pixel;
    Expr pair;  ///< `pair_of(pixel)`.
    /// By tile: the index of the pixel's own cell or, on another level, of the image's first pixel.
    std::map<int, Expr> cursors;

private:
    struct Reader {
        int phase;
        lang::FunctionPtr nearest;
        lang::FunctionPtr
            between;  ///< Bilinear, but for whole numbers, where it takes the nearest.
    };
    Reader make_reader(const Phase::Child& child);
    /// `stored`, which reads a value's own pixels, as a function of the view's.
    [[nodiscard]] lang::FunctionPtr through_view(const Phase& source, const LayerView& view,
                                                 const lang::FunctionPtr& stored) const;
    /// The stage's bindings whose windows are tiles that runs of pixels go over.
    [[nodiscard]] std::set<int> tiled_windows(StageId id) const;
    Expr position(const Stage& stage, const std::string& name);
    Expr layer(StageId id, const lang::Node& access, const Exprs& in, BoundStage& bound,
               Builder& out);
    Expr bins(const Stage& stage, const lang::Node& access, const Exprs& in, Builder& out);

    const KernelContext& context_;
    KernelParts& parts_;
    int phase_;
    std::map<std::pair<StageId, int>, Reader> readers_;
};

}  // namespace baton::plan
