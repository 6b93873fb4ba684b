#include "plan/fusion.hpp"

#include <algorithm>

#include "plan/layout.hpp"

namespace baton::plan {
namespace {

using Access = Input::Access;

/// OpenCL promises 1024 bytes of arguments, which the fields share with the pointers.
constexpr std::size_t argument_budget = 768;

/// Walks the graph backwards, so that all of a value's readers are placed before it is.
class Fuser {
public:
    Fuser(const Graph& graph, const PixelRequest& request)
        : graph_(graph), request_(request), readers_(graph.values.size()) {}

    Fusion run() {
        for (const Value& value : graph_.values) fusion_.spaces.push_back(value.space);
        const Space out = space_of(request_.out_format);
        readers_[graph_.result].add(start_group(graph_.result, out), out);

        for (int v = static_cast<int>(graph_.values.size()) - 1; v >= 0; --v) {
            if (graph_.values[v].live) place(v);
        }
        for (Phase& phase : fusion_.phases) std::ranges::reverse(phase.stages);
        std::ranges::reverse(fusion_.groups);
        for (Phase& phase : fusion_.phases) {
            phase.group = static_cast<int>(fusion_.groups.size()) - 1 - phase.group;
        }
        for (Group& group : fusion_.groups) choose_shape(fusion_, group, graph_, request_);
        assign_memory(fusion_, graph_, request_);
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

    int start_group(int value, Space space) {
        const int group = static_cast<int>(fusion_.groups.size());
        fusion_.groups.push_back(
            {.root = add_phase({.group = group, .value = value, .space = space})});
        argument_bytes_.push_back(0);
        return fusion_.groups.back().root;
    }

    /// True if computing the stage again costs less than a trip through memory.
    [[nodiscard]] bool is_cheap(const Value& stage) const {
        const effect::Tokens& body = graph_.block_of(stage).body;
        const auto slow = [&](const effect::Token& token) {
            return token.is_any("for while") ||
                   graph_.units[stage.step].code.globals.contains(token.text);
        };
        const auto local = [&](const Input& input) {
            return input.access == Access::point ||
                   graph_.values[input.value].extent.is_single_pixel();
        };
        return body.size() <= 48 && std::ranges::none_of(body, slow) &&
               std::ranges::all_of(stage.inputs, local);
    }

    [[nodiscard]] std::size_t argument_bytes(const Value& stage) const {
        std::size_t bytes = 0;
        for (const auto& [index, use] : graph_.block_of(stage).uses) {
            const effect::Binding& binding = graph_.units[stage.step].binding(index);
            bytes += binding.kind == effect::Binding::Kind::parm ? 4 * binding.type.components : 8;
        }
        return bytes;
    }

    /// True if the stage's windows can all be tiles under the phase.
    [[nodiscard]] bool tiles_fit(const Value& stage, const Phase& phase) const {
        std::vector<Size> margins;
        for (const Input& input : stage.inputs) {
            if (input.access != Access::window) continue;
            // Along one axis only one of two nested windows may reach out. That makes the inner
            // tile right for every border, and it is the case that saves work: separable filters.
            if ((input.apron.width > 0 && phase.margin.width > 0) ||
                (input.apron.height > 0 && phase.margin.height > 0)) {
                return false;
            }
            margins.push_back(
                {phase.margin.width + input.apron.width, phase.margin.height + input.apron.height});
        }
        if (margins.empty()) return true;
        // A CPU gains only where a tile saves converting and addressing the same pixel many times.
        const bool pays = !request_.target.cpu || std::ranges::count(margins, phase.margin) == 0;
        if (!request_.schedule.tiles.value_or(pays) || phase.kind == Phase::Kind::sampled)
            return false;
        const bool shares = phase.margin != Size{};
        for (const Phase& other : fusion_.phases) {
            const bool leaf = std::ranges::none_of(other.children, [&](const Phase::Child& child) {
                return fusion_.phases[child.phase].kind == Phase::Kind::tile;
            });
            // A tile overwrites those that it was made from, so only the innermost take room.
            if (other.group == phase.group && other.kind == Phase::Kind::tile && leaf &&
                &other != &phase) {
                margins.push_back(other.margin);
            }
        }
        return fits_in_shared(margins, shares, request_);
    }

    [[nodiscard]] bool accepts(const Phase& phase, int value) const {
        const Value& stage = graph_.values[value];
        if (phase.kind == Phase::Kind::root && phase.value == value) return true;
        if (!request_.schedule.fuse ||
            argument_bytes_[phase.group] + argument_bytes(stage) > argument_budget) {
            return false;
        }
        if (phase.kind == Phase::Kind::sampled) {
            return phase.shrinks && is_cheap(stage) && phase.stages.size() < 3;
        }
        // A margin is computed twice, which a CPU can afford less than a trip through memory.
        const bool filters = std::ranges::count(stage.inputs, Access::window, &Input::access) > 0;
        if (request_.target.cpu && phase.margin != Size{} && !filters && !is_cheap(stage))
            return false;
        // A window that cannot be a tile even in a kernel of its own is read directly, in place.
        return tiles_fit(stage, phase) || !tiles_fit(stage, Phase{.group = -1});
    }

    void place(int v) {
        const Value& value = graph_.values[v];
        const Readers readers = readers_[v];
        const bool is_stage = value.kind == Value::Kind::stage;
        const bool inlined =
            is_stage && !value.resource && value.bins == 0 && !readers.phases.empty() &&
            (readers.phases.size() == 1 || is_cheap(value)) &&
            std::ranges::all_of(readers.phases,
                                [&](int p) { return accepts(fusion_.phases[p], v); });
        for (const int phase : readers.phases) {
            if (inlined) {
                compute_in(phase, v);
            } else {
                fusion_.phases[phase].loads.push_back(v);
            }
        }
        if (inlined || !is_stage) return;
        // Converting before the store is done once; after the loads it is done at every tap.
        if (!value.resource && readers.spaces.size() == 1)
            fusion_.spaces[v] = *readers.spaces.begin();
        compute_in(start_group(v, fusion_.spaces[v]), v);
    }

    void compute_in(int p, int v) {
        const Value& stage = graph_.values[v];
        const bool tiled = tiles_fit(stage, fusion_.phases[p]);
        fusion_.phases[p].stages.push_back(v);
        argument_bytes_[fusion_.phases[p].group] += argument_bytes(stage);
        for (const Input& input : stage.inputs) {
            const bool window = input.access == Access::window;
            const bool own_pixel =
                input.access == Access::point ||
                (window && !tiled && !graph_.block_of(stage).uses.at(input.binding).reads_others);
            int reader = p;
            if (!own_pixel) {
                reader = add_phase(child_phase(fusion_.phases[p], stage, input, window && tiled));
                fusion_.phases[p].children.push_back({v, input.binding, reader});
            }
            readers_[input.value].add(reader, input.space);
        }
    }

    [[nodiscard]] Phase child_phase(const Phase& parent, const Value& stage, const Input& input,
                                    bool tiled) const {
        const effect::Border border = graph_.units[stage.step].binding(input.binding).border;
        Phase child{
            .kind = tiled ? Phase::Kind::tile : Phase::Kind::sampled,
            .group = parent.group,
            .value = input.value,
            .space = input.space,
            .apron = input.apron,
            .border = {border, border},
            .shrinks = stage.extent.downscale > graph_.values[input.value].extent.downscale};
        if (!tiled) return child;
        child.margin = {parent.margin.width + input.apron.width,
                        parent.margin.height + input.apron.height};
        if (input.apron.width == 0) child.border[0] = parent.border[0];
        if (input.apron.height == 0) child.border[1] = parent.border[1];
        return child;
    }

    const Graph& graph_;
    const PixelRequest& request_;
    Fusion fusion_;
    std::vector<Readers> readers_;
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

Fusion fuse(const Graph& graph, const PixelRequest& request) {
    return Fuser(graph, request).run();
}

}  // namespace baton::plan
