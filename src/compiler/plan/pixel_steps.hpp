// A phase as a list of steps, which run_steps.hpp turns into code.
#pragma once

#include "compiler/plan/pixel_stages.hpp"

namespace baton::plan {

/// Where a pixel is: inside the image, and in each tile that its phase reads.
struct Here {
    Expr position;
    std::map<int, Expr> cells;
    Expr pair{};  ///< `pair_of(position)`, if a run knows a form that its pixels can share.
    TileTaps::Slide slide{};
};

/// Steps pass pixels through numbered slots.
struct Step {
    enum class Kind { per_pixel, encode, decode, sanitise };

    Kind kind = Kind::per_pixel;
    std::vector<int> inputs{};
    std::vector<int> outputs{};  ///< A sanitising step has none: it changes its input.
    /// Gives the outputs from the inputs.
    using Work = std::function<Exprs(Builder&, const Here&, const Exprs&)>;
    Work work{};
    /// Tests in `work` that are the same for every pixel, and `work` for each of their outcomes:
    /// the first test is the lowest bit of the index.
    Exprs tests{};
    std::vector<Work> variants{};
    Limit limit = Limit::finite;
    std::vector<int> channels{};  ///< The channels that need sanitising.
};

struct Steps {
    std::vector<Step> steps;
    std::vector<int> results;        ///< For each of the phase's outputs; -1 for bins.
    std::vector<lang::Type> types;   ///< By slot: float4 or int4.
    bool fills_with_halves = false;  ///< A tile's pixels are already within a half's range.
};
Steps steps_of(const KernelContext& context, KernelParts& parts, int phase);

/// True if values that were not sanitised can do no more in the phase than spoil its results.
bool can_defer_sanitising(const KernelContext& context, int phase);
/// True if most of the phase's work under a GPU's GLSL would be to sanitise its taps one by one.
bool resamples_raw_halves(const KernelContext& context, int phase);

}  // namespace baton::plan
