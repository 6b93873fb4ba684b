#include "compiler/plan/layout.hpp"

#include <algorithm>
#include <numeric>

#include "compiler/plan/placement.hpp"
#include "core/error.hpp"

namespace baton::plan {
namespace {

using Role = Resource::Role;

constexpr Size smallest_block{16, 16};
constexpr Size smallest_nested_block{32, 32};

int divide_up(int a, int b) {
    return (a + b - 1) / b;
}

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
    if (margin != Size{} && margin.height <= 2 && margin.width <= 2) return {64, 16};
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
    (group.woven && group.block.width > 64 ? group.block.width : group.block.height) /= 2;
    group.resident = 6;
    return 128;
}

/// Textures are read in quads of work-items. Tiles are read in rows of 16, which fall in different
/// banks, and then only a store to memory gains.
int weave_of(const Fusion& fusion, int index) {
    const Phase& phase = fusion.phases[index];
    const Group& group = fusion.groups[phase.group];
    const std::vector<int> tiles = fusion.tiles_of(index);
    // A woven run shares fewer taps, which costs a tall filter more than its narrow store gains.
    const bool is_tall = group.half_tiles && std::ranges::any_of(tiles, [&](int tile) {
                             return fusion.phases[tile].apron.height > 2;
                         });
    if (!group.woven || is_tall || (!tiles.empty() && phase.kind != Phase::Kind::root)) return 0;
    const int weave = tiles.empty() ? 2 : 16;
    return phase.region.width % weave == 0 && phase.region.height % 2 == 0 ? weave : 0;
}

bool reads_frame_only_in_place(const Fusion& fusion, const Graph& graph) {
    return std::ranges::none_of(fusion.phases, [&](const Phase& phase) {
        const bool elsewhere = phase.kind == Phase::Kind::sampled || phase.margin != Size{};
        return phase.group + 1 == std::ssize(fusion.groups) && elsewhere &&
               std::ranges::any_of(phase.loads, [&](ValueId value) {
                   const auto& resource = graph.values[value].resource;
                   return resource && resource->role == Role::frame;
               });
    });
}

/// A loop over taps is bound by its instructions, of which a texture needs fewer. Other reads, and
/// those of 16 bytes, come faster from a buffer.
bool gains_from_texture(const Graph& graph, ValueId id) {
    for (int s = 0; s < graph.stages.size(); ++s) {
        const Stage& stage = graph.stages[StageId{s}];
        for (const Input& input : stage.inputs) {
            if (input.value == id && input.access == Input::Access::free && stage.keeps_loop)
                return bytes_per_pixel(graph.values[id].format) <= 8;
        }
    }
    return false;
}

Resource temporary_for(const Graph& graph, ValueId id, const PixelRequest& request) {
    const Value& value = graph.values[id];
    if (value.bins > 0)
        return {
            .format = Format::r32f, .extent = Extent::fixed({value.bins, 1}), .element_bytes = 4};
    ImageDescription format = value.format;
    format.top_row_first = value.top_row_first;
    return {.format = format,
            .extent = value.extent,
            .element_bytes = bytes_per_pixel(value.format),
            .texture =
                value.texture != Texture::none || value.scattered || !gains_from_texture(graph, id)
                    ? value.texture
                    : usual_texture(value.format, value.extent, request)};
}

/// For each value in memory, the last kernel that reads it. What an iteration reads must last until
/// the end of the loop.
std::map<ValueId, int> last_readers(const Fusion& fusion, const Graph& graph) {
    std::map<ValueId, int> last;
    for (const Phase& phase : fusion.phases) {
        const Round round = fusion.groups[phase.group].round;
        for (const ValueId id : phase.loads) {
            const Value& value = graph.values[id];
            const bool outlasts = round.kind == Round::Kind::middle &&
                                  value.kind == Value::Kind::computed &&
                                  graph.stages[value.stage].round != round;
            int group = phase.group;
            while (outlasts && fusion.groups[group].round == round) ++group;
            last[id] = std::max(last[id], group);
        }
    }
    return last;
}

std::vector<std::reference_wrapper<Output>> stored_by(Fusion& fusion, int group) {
    std::vector<std::reference_wrapper<Output>> outputs;
    for (Phase& phase : fusion.phases) {
        if (phase.group != group) continue;
        outputs.insert(outputs.end(),
                       phase.outputs.begin() + (phase.kind == Phase::Kind::root ? 0 : 1),
                       phase.outputs.end());
    }
    return outputs;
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
    group.woven = request.target.prefers_textures;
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

void assign_memory(Fusion& fusion, const Graph& graph, const PixelRequest& request,
                   std::vector<Resource>& resources) {
    std::map<ValueId, int> last_reader = last_readers(fusion, graph);
    for (const auto& [id, group] : last_reader) {
        if (const auto& resource = graph.values[id].resource)
            fusion.resource_of[id] = add_resource(resources, *resource);
    }
    const Extent& extent = graph.values[graph.result].extent;
    fusion.in_place = request.schedule.in_place && request.format && !graph.is_result_stored() &&
                      *request.format == request.out_format.storage && extent == Extent{} &&
                      reads_frame_only_in_place(fusion, graph);
    const Resource result{.role = fusion.in_place ? Role::frame : Role::result,
                          .name = fusion.in_place ? "frame" : "result",
                          .format = request.out_format,
                          .extent = extent,
                          .element_bytes = PixelLayout(request.out_format).bytes()};
    std::map<int, int> busy_until;
    for (int g = 0; g < std::ssize(fusion.groups); ++g) {
        for (Output& output : stored_by(fusion, g)) {
            const Value& value = graph.values[output.value];
            Resource wanted =
                output.is_result
                    ? result
                    : value.resource.value_or(temporary_for(graph, output.value, request));
            if (wanted.role == Role::temporary) {
                const auto idle = std::ranges::find_if(busy_until, [&](const auto& entry) {
                    const Resource& known = resources[entry.first];
                    return entry.second < g && known.format == wanted.format &&
                           known.extent == wanted.extent && known.texture == wanted.texture;
                });
                wanted.name = idle != busy_until.end()
                                  ? resources[idle->first].name
                                  : fmt::format("temporary {}", busy_until.size());
            }
            output.resource = add_resource(resources, wanted);
            if (!output.is_result) fusion.resource_of[output.value] = output.resource;
            if (wanted.role == Role::temporary)
                busy_until[output.resource] = std::max(g, last_reader[output.value]);
        }
    }
}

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
    const int weave = along_x ? 0 : weave_of(fusion, index);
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
