#include "compiler/plan/runs.hpp"

#include <algorithm>
#include <numeric>

#include "compiler/plan/layout.hpp"

namespace baton::plan {

Runs runs_of(const Fusion& fusion, int index) {
    const Phase& phase = fusion.phases[index];
    const int items = fusion.groups[phase.group].items;
    if (fusion.groups[phase.group].rows) {
        // Only the root's runs must not overlap.
        const int width = phase.region.width;
        const int length = phase.kind == Phase::Kind::root ? std::gcd(width, 64)
                                                           : divide_up(width, divide_up(width, 64));
        const int count = divide_up(width, length) * phase.region.height;
        return {true, length, count, divide_up(count, items), true};
    }
    const std::vector<int> tiles = fusion.tiles_of(index);
    // Only a phase that stays in shared memory can afford to stride across rows.
    const bool along_x =
        phase.kind == Phase::Kind::tile && phase.loads.empty() &&
        std::ranges::any_of(tiles, [&](int tile) {
            return fusion.phases[tile].apron.width > fusion.phases[tile].apron.height;
        });
    const int along = along_x ? phase.region.width : phase.region.height;
    const int across = along_x ? phase.region.height : phase.region.width;
    const int weave = along_x ? 0 : phase.weave;
    Runs best{.passes = 1 << 20};
    for (int length = 1; length <= fusion.groups[phase.group].longest_run; ++length) {
        Runs runs{.along_x = along_x, .length = length, .weave = weave};
        // The root writes memory and counts, so its runs must not overlap.
        if (runs.span() > along || (phase.kind == Phase::Kind::root && along % runs.span() != 0))
            continue;
        runs.count = across * divide_up(along, runs.span()) * (runs.span() / length);
        runs.passes = divide_up(runs.count, items);
        // Each run costs about two pixels of set-up.
        if (runs.passes * (length + 2) < best.passes * (best.length + 2)) best = runs;
    }
    return best;
}

}  // namespace baton::plan
