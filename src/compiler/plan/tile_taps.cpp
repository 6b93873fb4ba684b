#include "compiler/plan/tile_taps.hpp"

#include <algorithm>

#include "compiler/lang/rewrite.hpp"
#include "compiler/passes/footprint.hpp"
#include "compiler/passes/unroll.hpp"

namespace baton::plan {
namespace {

using namespace lang;

/// Five by five, which take 100 registers at most.
constexpr std::size_t most_taps = 25;
constexpr std::int64_t most_tapping_weight = 3000;

/// Puts in what is known of each radius, so that loops up to it can be unrolled.
class KnownRadii : public Rewriter {
public:
    KnownRadii(const Unit& unit, Assembly& assembly, int widest)
        : unit_(unit), assembly_(assembly), widest_(widest) {}

private:
    Expr expression(const Expr& expr) override {
        const bool is_radius = expr->op == Op::access && expr->picks[0] >= 0 &&
                               unit_.binding(expr->picks[0]).is_radius && expr->type == ints() &&
                               expr->member.empty();
        if (!is_radius) return parts_of(expr);
        const Expr radius = assembly_.value(unit_, expr->picks[0]);
        return is_constant(radius) ? radius : builtin("min", {radius, integer(widest_)});
    }

    const Unit& unit_;
    Assembly& assembly_;
    int widest_;
};

}  // namespace

Expr TileTaps::at(Size offset) {
    Expr& tap = taps_[{offset.height, offset.width}];
    if (!tap) tap = per_item("tap", floats(4));
    return tap;
}

void TileTaps::load(Builder& out, const Slide& slide, const std::function<Expr(Size)>& cell) const {
    for (const auto& [place, tap] : taps_) {
        const Expr loaded = cell({place.second, place.first});
        const auto ahead =
            taps_.find({place.first + slide.step.height, place.second + slide.step.width});
        const bool slides = slide.follows && ahead != taps_.end();
        out.assign(tap, slides ? choose(slide.follows, ahead->second, loaded) : loaded);
    }
}

FunctionPtr with_taps(const Stage& stage, const std::set<int>& tiled, const Unit& unit,
                      Assembly& assembly, int widest_radius) {
    // Unrolling here cannot tell how much code a read from memory will be.
    const bool only_tiles = std::ranges::all_of(stage.inputs, [&](const Input& input) {
        return input.access == Input::Access::point || tiled.contains(input.binding);
    });
    if (tiled.empty() || !only_tiles || stage.code->weight > most_tapping_weight) return stage.code;
    const FunctionPtr straight =
        passes::unroll(KnownRadii(unit, assembly, widest_radius).function(stage.code));
    if (straight->weight > most_tapping_weight) return stage.code;
    const auto [code, count] = passes::mark_taps(straight, tiled);
    return count > 0 && count <= most_taps ? code : stage.code;
}

}  // namespace baton::plan
