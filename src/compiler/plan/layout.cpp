#include "compiler/plan/layout.hpp"

#include <algorithm>

#include "compiler/plan/placement.hpp"
#include "core/error.hpp"
#include "core/format.hpp"

namespace baton::plan {
namespace {

constexpr Size smallest_block{16, 16};
constexpr Size smallest_nested_block{32, 32};

/// An odd pitch puts the pixels of one column in different banks.
int pitch_of(Size region, Size margin) {
    return margin == Size{} ? region.width : region.width | 1;
}

Size region_of(Size block, Size margin) {
    return {block.width + 2 * margin.width, block.height + 2 * margin.height};
}

/// How many pixels of that level a block's side can touch.
int side_at(int side, int level) {
    if (level >= 0) return side << level;
    const int each = 1 << -level;
    return divide_up(side, each) + (side % each == 0 || each % side == 0 ? 0 : 1);
}

/// Places the phase's tiles from `offset` on, and returns the end of all that they need.
int lay_out(Fusion& fusion, int index, Size block, int offset) {
    Phase& phase = fusion.phases[index];
    phase.region = region_of(
        {side_at(block.width, phase.level), side_at(block.height, phase.level)}, phase.margin);
    phase.pitch = pitch_of(phase.region, phase.margin);
    phase.offset = offset;
    int end = offset + (phase.kind == Phase::Kind::tile ? phase.pitch * phase.region.height : 0);
    for (const int tile : fusion.tiles_of(index)) {
        end = std::max(end, lay_out(fusion, tile, block, offset));
        offset += fusion.phases[tile].pitch * fusion.phases[tile].region.height;
    }
    return end;
}

Size preferred_block(const Value& value, Size margin, bool tiled, const PixelRequest& request) {
    if (value.extent.is_single_pixel() && !tiled) return {1, 1};
    if (!request.schedule.block.empty()) return request.schedule.block;
    if (request.target.cpu && !tiled) return value.bins > 0 ? Size{64, 64} : Size{256, 4};
    // Each work-group clears its own counts, and adds them to everyone's.
    if (value.bins > 0) return {32, 32};
    // A small image needs many work-groups to fill the device more than it needs long runs.
    if (value.extent.downscale >= 4 || value.extent.is_fixed()) return {32, 8};
    // NVIDIA's GL gives all of a multiprocessor's work-groups 48 KiB together, so small tiles keep
    // more of them at work.
    if (margin != Size{} && margin.height <= 2 && margin.width <= 2)
        return {request.target.prefers_textures ? 32 : 64, 16};
    return margin != Size{} ? Size{64, 32} : Size{128, 8};
}

/// True if the stage loops over taps that may lie anywhere, so that a run's pixels share none.
bool roams(const Stage& stage, const Graph& graph) {
    return graph.has_loop(stage) && std::ranges::any_of(stage.inputs, [&](const Input& input) {
               const bool is_as_large = graph.values[input.value].extent == stage.extent;
               return input.access == Input::Access::free && (stage.keeps_loop || is_as_large);
           });
}

/// Refines a GPU's block where work-items share no neighbours, and gives how many it should have.
int shape_without_margins(Group& group, const Phase& root, const Graph& graph,
                          const Target& target) {
    const auto any_stage = [&](const auto& test) {
        return std::ranges::any_of(root.stages, [&](StageId id) { return test(graph.stages[id]); });
    };
    // These two take one pixel for each work-item, close to its neighbours in both directions.
    if (any_stage([&](const Stage& stage) { return graph.is_heavy(stage); })) {
        group.block = {16, 8};
        group.resident = 8;
        return 128;
    }
    if (any_stage([&](const Stage& stage) { return roams(stage, graph); })) {
        group.block = {32, 8};
        return 256;
    }
    if (target.emulated) return 256;
    // A work-group holds its place until its last work-item ends, so small ones waste less.
    const bool is_woven = target.prefers_textures && group.block.width > 64;
    (is_woven ? group.block.width : group.block.height) /= 2;
    group.resident = 6;
    return 128;
}

}  // namespace

bool fits_in_shared(const std::vector<Size>& margins, bool nested, bool halves,
                    const PixelRequest& request) {
    std::size_t pixels = 0;
    for (const Size margin : margins) {
        const Size region = region_of(nested ? smallest_nested_block : smallest_block, margin);
        pixels += Size{pitch_of(region, margin), region.height}.area();
    }
    const bool exact = std::ranges::count(margins, Size{}) == std::ssize(margins);
    const Format format = exact || !halves ? Format::rgba32f : intermediate_format(request);
    // The kernel may need room for bins as well.
    return pixels * bytes_per_pixel(format) + 4096 <= request.target.shared_bytes;
}

void choose_shape(Fusion& fusion, Group& group, const Graph& graph, const PixelRequest& request) {
    const Phase& root = fusion.phases[group.root];
    const Value& value = graph.values[root.value()];
    int bins = 0;
    for (const Output& output : root.outputs) bins += graph.values[output.value].bins;
    Size margin;
    int finest = 0;
    int coarsest = 0;
    bool halves = intermediate_format(request) == Format::rgba16f;
    for (const Phase& phase : fusion.phases) {
        if (phase.group != root.group) continue;
        halves &= phase.kind != Phase::Kind::tile || phase.fits_halves;
        finest = std::max(finest, phase.level);
        coarsest = std::min(coarsest, phase.level);
        margin = {std::max(margin.width, phase.margin.width),
                  std::max(margin.height, phase.margin.height)};
    }
    // A tile with no apron is read once, so rounding it to halves would save nothing.
    group.half_tiles = margin != Size{} && halves;
    group.block = preferred_block(value, margin, !fusion.tiles_of(group.root).empty(), request);
    const bool is_free = request.schedule.block.empty();
    int most_items = 256;
    if (is_free && finest > 0) {
        const int side = std::max((value.extent.downscale >= 32 ? 16 : 32) >> finest, 1);
        group.block = {side, side};
    } else if (is_free && coarsest < 0) {
        group.block = {64, coarsest < -1 ? 32 : 16};
    } else if (is_free && !request.target.cpu && margin == Size{} && bins == 0 &&
               group.block.area() > 1) {
        most_items = shape_without_margins(group, root, graph, request.target);
    }
    const bool nested = std::ranges::any_of(
        fusion.tiles_of(group.root), [&](int tile) { return !fusion.tiles_of(tile).empty(); });
    // A separable filter repeats its first pass in the margin, and keeps a window of pixels in
    // registers. So it gains from taller blocks and more registers, if the tiles leave room.
    if (nested && is_free && margin.height > 2 && finest == coarsest) {
        if (group.half_tiles) group.block.height = group.block.height * 3 / 2;
        // A radius that may move needs them too, for the tests between its taps.
        if (group.half_tiles || !request.schedule.bake_radius) group.resident = 2;
        // GLSL cannot set a work-item's registers, but shorter runs need fewer.
        if (request.target.gl && !request.target.emulated) most_items = 512;
    }
    group.rows = request.target.cpu && is_free;
    // A CPU fetches ahead only along a longer row, and its tiles are ordinary memory.
    const int stretch = group.rows && margin != Size{} && bins == 0 ? 2 : 1;
    group.block.width *= stretch;
    for (;;) {
        group.tile_pixels = lay_out(fusion, group.root, group.block, 0);
        group.shared_bytes = group.tile_pixels * (group.half_tiles ? 8 : 16) + 4 * bins;
        if (group.shared_bytes <= stretch * request.target.shared_bytes) break;
        if (group.block.area() == 1) bad_input("{} does not fit in shared memory", value.label);
        int& longer =
            group.block.width > group.block.height ? group.block.width : group.block.height;
        longer /= 2;
    }
    // Unrolling gains nothing on an emulated GPU or for long code, and takes seconds to compile.
    const bool is_long = std::ranges::any_of(
        root.stages, [&](StageId id) { return graph.stages[id].code->weight > 5000; });
    if ((request.target.emulated || is_long) && is_free) group.longest_run = 1;
    // A CPU would only loop over work-items, and keep a copy of every array for each.
    group.items = group.rows ? 1
                             : std::min({static_cast<int>(group.block.area() << 2 * finest),
                                         most_items, request.target.max_items});
}

int weave_of(const Fusion& fusion, int index, const std::vector<Resource>& resources,
             const PixelRequest& request) {
    if (!request.target.prefers_textures) return 0;
    const Phase& phase = fusion.phases[index];
    const auto if_it_fits = [&](int weave) {
        return phase.region.width % weave == 0 && phase.region.height % 2 == 0 ? weave : 0;
    };
    // Textures are read in quads of work-items.
    const std::vector<int> tiles = fusion.tiles_of(index);
    if (tiles.empty()) return if_it_fits(2);
    // Tiles are read in rows of 16, which fall in different banks. A woven run shares fewer taps,
    // so only a store to a texture pays for it, and not where most taps are shared.
    const bool stores_texture =
        phase.kind == Phase::Kind::root &&
        std::ranges::any_of(phase.outputs, [&](const Output& each) {
            return each.resource >= 0 && placement_of(resources[each.resource], request).is_image;
        });
    const bool shares_most = std::ranges::any_of(tiles, [&](int tile) {
        const Phase& source = fusion.phases[tile];
        return source.level < 0 ||
               (fusion.groups[phase.group].half_tiles && source.apron.height > 2);
    });
    return stores_texture && !shares_most ? if_it_fits(16) : 0;
}

}  // namespace baton::plan
