#include "compiler/plan/fusion.hpp"

#include <algorithm>
#include <bit>

#include "compiler/plan/assign_memory.hpp"
#include "compiler/plan/layout.hpp"

namespace baton::plan {
namespace {

using Access = Input::Access;

/// OpenCL promises 1024 bytes of arguments, which the fields share with the pointers.
constexpr std::size_t argument_budget = 768;

/// Walks the graph backwards, so that all of a value's readers are placed before it is.
class Fuser {
public:
    Fuser(const Graph& graph, const PixelRequest& request) : graph_(graph), request_(request) {}

    Fusion run(std::vector<Resource>& resources) {
        if (!graph_.is_result_stored()) {
            const Space out = working_space(request_.out_format);
            const int last = start_group({});
            fusion_.phases[last].outputs = {
                {.value = graph_.result, .space = out, .is_result = true}};
            readers_[graph_.result].add(last, out);
        }
        for (int s = graph_.stages.size() - 1; s >= 0; --s) {
            if (graph_.stages[StageId{s}].live) place(StageId{s});
        }
        for (const auto& [value, readers] : readers_) {
            if (graph_.values[value].kind == Value::Kind::computed) continue;
            for (const int phase : readers.phases) fusion_.phases[phase].loads.push_back(value);
        }
        std::ranges::reverse(fusion_.groups);
        for (Phase& phase : fusion_.phases) {
            std::ranges::reverse(phase.stages);
            phase.group = static_cast<int>(fusion_.groups.size()) - 1 - phase.group;
        }
        for (Group& group : fusion_.groups) choose_shape(fusion_, group, graph_, request_);
        assign_memory(fusion_, graph_, request_, resources);
        for (int phase = 0; phase < std::ssize(fusion_.phases); ++phase)
            fusion_.phases[phase].weave = weave_of(fusion_, phase, resources, request_);
        return std::move(fusion_);
    }

private:
    struct Readers {
        std::set<int> phases;
        std::set<Space> spaces;

        void add(int phase, Space space) {
            phases.insert(phase);
            spaces.insert(space);
        }
    };

    int add_phase(Phase phase) {
        fusion_.phases.push_back(std::move(phase));
        return static_cast<int>(fusion_.phases.size()) - 1;
    }

    int start_group(Round round) {
        const int group = static_cast<int>(fusion_.groups.size());
        fusion_.groups.push_back({.root = add_phase({.group = group}), .round = round});
        argument_bytes_.push_back(0);
        return fusion_.groups.back().root;
    }

    [[nodiscard]] bool is_straight(const Stage& stage, int most_weight) const {
        return graph_.block_of(stage).function->weight <= most_weight &&
               stage.outputs.size() == 1 && !graph_.has_loop(stage);
    }

    /// True if computing the stage again costs less than a trip through memory.
    [[nodiscard]] bool is_cheap(const Stage& stage) const {
        return is_straight(stage, 28) && std::ranges::all_of(stage.inputs, [&](const Input& input) {
                   return input.access == Access::point ||
                          graph_.values[input.value].extent.is_single_pixel();
               });
    }

    /// True if it makes a level of a pyramid from the next, and is light enough to repeat in
    /// margins.
    [[nodiscard]] bool is_level(const Stage& stage) const {
        return is_straight(stage, 1000) &&
               std::ranges::any_of(stage.inputs, [](const Input& input) {
                   return input.access == Access::under || input.access == Access::over;
               });
    }

    [[nodiscard]] std::size_t argument_bytes(const Stage& stage) const {
        std::size_t bytes = 0;
        for (const auto& [index, use] : graph_.block_of(stage).uses) {
            const effect::Binding& binding = graph_.units[stage.step].binding(index);
            bytes += binding.kind == effect::Binding::Kind::parm ? 4 * binding.type.components : 8;
        }
        return bytes;
    }

    [[nodiscard]] bool fits_halves(const Input& input) const {
        const Value& value = graph_.values[input.value];
        if (value.exact) return false;
        return channel_of(value.format) == Channel::half ||
               channels_to_sanitise(value.range_in(input.space), Limit::halves).empty();
    }

    /// True if the stage's windows can all be tiles under the phase.
    [[nodiscard]] bool tiles_fit(const Stage& stage, const Phase& phase) const {
        std::vector<Size> margins;
        bool halves = true;
        for (const Input& input : stage.inputs) {
            if (input.access != Access::window) continue;
            if (input.space == Space::whole) return false;
            // Along one axis only one of two nested windows may reach out. That makes the inner
            // tile right for every border, and it is the case that saves work: separable filters.
            if ((input.apron.width > 0 && phase.margin.width > 0) ||
                (input.apron.height > 0 && phase.margin.height > 0)) {
                return false;
            }
            margins.push_back(
                {phase.margin.width + input.apron.width, phase.margin.height + input.apron.height});
            halves &= fits_halves(input);
        }
        if (margins.empty()) return true;
        // A CPU gains only where a tile saves converting and addressing the same pixel many times.
        const bool pays = !request_.target.cpu || std::ranges::count(margins, phase.margin) == 0;
        if (!request_.schedule.tiles.value_or(pays) || phase.kind == Phase::Kind::sampled ||
            phase.shrinks || phase.level != 0)
            return false;
        for (const Phase& other : fusion_.phases) {
            if (other.group != phase.group || other.kind != Phase::Kind::tile) continue;
            halves &= other.fits_halves;
            const bool leaf = std::ranges::none_of(other.children, [&](const Phase::Child& child) {
                return fusion_.phases[child.phase].kind == Phase::Kind::tile;
            });
            // A tile overwrites those that it was made from, so only the innermost take room.
            if (leaf && &other != &phase) margins.push_back(other.margin);
        }
        return fits_in_shared(margins, phase.margin != Size{}, halves, request_);
    }

    [[nodiscard]] bool accepts(const Phase& phase, const Stage& stage) const {
        const Round round = fusion_.groups[phase.group].round;
        if (stage.round.step >= 0 && stage.round != round) return false;
        if (!phase.stages.empty() && graph_.block_of(graph_.stages[phase.stages[0]]).is_opaque())
            return false;
        const std::vector<StageId>& of_root =
            fusion_.phases[fusion_.groups[phase.group].root].stages;
        if (!of_root.empty() && graph_.stages[of_root[0]].repeats) return false;
        const bool is_empty = phase.kind == Phase::Kind::root && phase.stages.empty();
        if (is_empty) return true;
        if (!request_.schedule.fuse ||
            argument_bytes_[phase.group] + argument_bytes(stage) > argument_budget)
            return false;
        if (phase.level != 0 && phase.stages.empty() && is_level(stage)) return true;
        if (phase.kind == Phase::Kind::sampled || phase.shrinks || phase.level != 0)
            return phase.shrinks && is_cheap(stage) && phase.stages.size() < 3;
        // A margin is computed twice, which can cost more than a trip through memory.
        const bool filters = std::ranges::count(stage.inputs, Access::window, &Input::access) > 0;
        const bool is_dear =
            request_.target.cpu ? !filters && !is_cheap(stage) : graph_.is_heavy(stage);
        if (phase.margin != Size{} && is_dear) return false;
        // A window that cannot be a tile even in a kernel of its own is read directly, in place.
        return tiles_fit(stage, phase) || !tiles_fit(stage, Phase{.group = -1});
    }

    /// The phase that can compute the stage for itself and store it for the rest: that of the first
    /// kernel to read it, if nothing else in that kernel does.
    [[nodiscard]] std::optional<int> host_for(const Stage& stage,
                                              const std::set<int>& readers) const {
        const auto group_of = [&](int phase) { return fusion_.phases[phase].group; };
        const int first = std::ranges::max(readers, {}, group_of);
        const Phase& phase = fusion_.phases[first];
        const bool fits =
            (phase.kind == Phase::Kind::root || (phase.level > 0 && phase.stages.empty())) &&
            std::ranges::count(readers, group_of(first), group_of) == 1 &&
            fusion_.groups[group_of(first)].round == stage.round &&
            accepts(fusion_.phases[first], stage);
        return fits ? std::optional(first) : std::nullopt;
    }

    [[nodiscard]] bool has_finer_tile(const std::set<int>& readers) const {
        return std::ranges::any_of(readers, [&](int each) {
            const Phase& phase = fusion_.phases[each];
            return phase.level > 0 && is_made_as_level(phase.value());
        });
    }

    void store_from(int root, ValueId id) {
        const Value& value = graph_.values[id];
        Readers readers = readers_[id];
        readers.phases.erase(root);
        if (!value.resource && readers.phases.empty() && readers_[id].phases.contains(root)) return;
        // Converting before the store is done once; after the loads it is done at every tap.
        const bool converted = !value.resource && !value.is_written_anywhere() &&
                               value.texture == Texture::none && value.limit() != Limit::bytes &&
                               readers.spaces.size() == 1 &&
                               !changes_type(value.space, *readers.spaces.begin());
        if (converted) fusion_.stored_in[id] = *readers.spaces.begin();
        fusion_.phases[root].outputs.push_back(
            {id, converted ? *readers.spaces.begin() : value.space});
        for (const int phase : readers.phases) fusion_.phases[phase].loads.push_back(id);
    }

    void place(StageId id) {
        const Stage& stage = graph_.stages[id];
        std::vector<ValueId> outputs = stage.outputs;
        std::erase_if(outputs, [&](ValueId each) { return !graph_.values[each].live; });
        std::set<int> readers;
        bool kept = false;
        bool alone = graph_.block_of(stage).is_opaque() || stage.repeats;
        for (const ValueId output : outputs) {
            readers.insert(readers_[output].phases.begin(), readers_[output].phases.end());
            kept |= graph_.values[output].resource || readers_[output].phases.empty();
            alone |= graph_.values[output].is_written_anywhere() || graph_.values[output].cached;
        }
        const auto accepted = [&](int phase) { return accepts(fusion_.phases[phase], stage); };
        if (!kept && !alone && (readers.size() == 1 || is_cheap(stage)) &&
            std::ranges::all_of(readers, accepted)) {
            for (const int phase : readers) compute_in(phase, id);
            return;
        }
        const bool may_share =
            !alone && !readers.empty() && (kept || outputs.size() > 1 || has_finer_tile(readers));
        const std::optional<int> host = may_share ? host_for(stage, readers) : std::nullopt;
        const int root = host ? *host : start_group(stage.round);
        for (const ValueId output : outputs) store_from(root, output);
        compute_in(root, id);
    }

    [[nodiscard]] bool is_made_as_level(ValueId id) const {
        const Value& value = graph_.values[id];
        return request_.schedule.fuse && value.kind == Value::Kind::computed &&
               is_level(graph_.stages[value.stage]);
    }

    /// True if the input, a level finer or coarser than the parent, should be a tile. The small
    /// levels of a pyramid take less time to compute than to launch, so they are made in tiles, one
    /// from the other.
    [[nodiscard]] bool tiles_level(const Phase& parent, const Input& input) const {
        const bool finer = input.access == Access::under;
        const bool continues =
            parent.kind == Phase::Kind::root || (finer ? parent.level > 0 : parent.level < 0);
        const bool on_gpu = !request_.target.cpu && !request_.target.emulated;
        if ((!finer && input.access != Access::over) || !continues) return false;
        // Only a clamped position in the parent's margin is sure to lie in this tile.
        if (parent.border[0] == effect::Border::wrap || parent.border[0] == effect::Border::mirror)
            return false;
        const bool nests =
            is_made_as_level(input.value) && request_.schedule.tiles.value_or(on_gpu);
        const Extent& source = graph_.values[input.value].extent;
        if (!finer) {
            // Each work-group goes through every level, which only a small image can afford.
            return nests && (parent.level == 0 || source.downscale >> (1 - parent.level) >= 4);
        }
        // The largest levels cost more in margins than a launch does, and margins double with each
        // level. So a kernel ends at a half, at a quarter, and then at every third level.
        const int level = std::countr_zero(static_cast<unsigned>(source.downscale));
        if (nests) return level > 2 && level % 3 != 2;
        // Filters that halve read each pixel four times or more. A cache serves that well enough
        // for buffers, but each fetch from a texture has its price, and so has each sanitising step
        // in GLSL.
        const bool dear = request_.images || request_.target.gl;
        return input.apron != Size{} && parent.level == 0 &&
               request_.schedule.tiles.value_or(on_gpu && dear && source.downscale == 1);
    }

    void compute_in(int p, StageId id) {
        const Stage& stage = graph_.stages[id];
        const bool tiled = tiles_fit(stage, fusion_.phases[p]);
        fusion_.phases[p].stages.push_back(id);
        argument_bytes_[fusion_.phases[p].group] += argument_bytes(stage);
        for (const Input& input : stage.inputs) {
            const bool window = input.access == Access::window;
            const bool own_pixel =
                input.access == Access::point ||
                (window && !tiled && !graph_.block_of(stage).uses.at(input.binding).reads_others);
            int reader = p;
            if (!own_pixel) {
                const bool tile = window ? tiled : tiles_level(fusion_.phases[p], input);
                reader = add_phase(child_phase(fusion_.phases[p], stage, input, tile));
                fusion_.phases[p].children.push_back({id, input.binding, reader});
            }
            readers_[input.value].add(reader, input.space);
        }
    }

    [[nodiscard]] Phase child_phase(const Phase& parent, const Stage& stage, const Input& input,
                                    bool tiled) const {
        const effect::Border border = graph_.units[stage.step].binding(input.binding).border;
        const Extent& source = graph_.values[input.value].extent;
        Phase child{.kind = tiled ? Phase::Kind::tile : Phase::Kind::sampled,
                    .group = parent.group,
                    .outputs = {{input.value, input.space}},
                    .apron = input.apron,
                    .border = {border, border},
                    .shrinks = stage.extent.downscale > source.downscale &&
                               Extent{stage.extent.base} == Extent{source.base},
                    .fits_halves = fits_halves(input)};
        if (!tiled) return child;
        if (input.access != Access::window) {
            const bool finer = input.access == Access::under;
            const auto scaled = [&](int margin) { return finer ? 2 * margin : (margin + 1) / 2; };
            child.level = parent.level + (finer ? 1 : -1);
            child.margin = {scaled(parent.margin.width) + input.apron.width,
                            scaled(parent.margin.height) + input.apron.height};
            return child;
        }
        child.margin = {parent.margin.width + input.apron.width,
                        parent.margin.height + input.apron.height};
        if (input.apron.width == 0) child.border[0] = parent.border[0];
        if (input.apron.height == 0) child.border[1] = parent.border[1];
        return child;
    }

    const Graph& graph_;
    const PixelRequest& request_;
    Fusion fusion_;
    std::map<ValueId, Readers> readers_;
    std::vector<std::size_t> argument_bytes_;
};

}  // namespace

std::vector<int> Fusion::tiles_of(int phase) const {
    std::vector<int> tiles;
    for (const Phase::Child& child : phases[phase].children) {
        if (phases[child.phase].kind == Phase::Kind::tile) tiles.push_back(child.phase);
    }
    return tiles;
}

Fusion fuse(const Graph& graph, const PixelRequest& request, std::vector<Resource>& resources) {
    return Fuser(graph, request).run(resources);
}

}  // namespace baton::plan
