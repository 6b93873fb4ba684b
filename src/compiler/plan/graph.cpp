#include "compiler/plan/graph.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/passes/footprint.hpp"
#include "compiler/plan/given_values.hpp"
#include "compiler/plan/layer_ranges.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"

namespace baton::plan {
namespace {

using effect::Binding;
using effect::Edge;
using effect::error_at;
using passes::Range;
using Role = Resource::Role;

/// A layer of one or two components holds such things as positions or ids, and no colour.
bool holds_numbers(const Binding& layer) {
    return layer.type.components < 3 && !layer.format;
}

class GraphBuilder {
public:
    GraphBuilder(const PixelRequest& request, Assembly& assembly)
        : request_(request), assembly_(assembly) {}

    Graph run() {
        frame_ =
            request_.format
                ? given_.of({.role = Role::frame, .name = "frame", .format = *request_.format})
                : graph_.add(
                      {.kind = Value::Kind::constant, .label = "black", .range = Range(4, {0, 1})});
        for (const effect::Instance& node : request_.graph.nodes) {
            const ValueId before = start_from(node.inputs.at("src"));
            add_step(node);
            if (node.yields_data) graph_.values[graph_.result].space = Space::data;
            if (graph_.result != before) reframe(graph_.units.back());
            finished_[node.id] = {graph_.result, current_, framing_};
        }
        start_from(request_.graph.output);
        // The last stage is limited by the result's format, not by that of an intermediate.
        Value& result = graph_.values[graph_.result];
        if (result.kind == Value::Kind::computed && !result.resource &&
            !graph_.units[result.step].binding(result.binding).format)
            result.format =
                request_.out_format == Format::rgba16f ? Format::rgba16f : Format::rgba32f;
        assembly_.plan.region = framing_.region();
        mark(graph_.result);
        for (int v = 0; request_.keep_unused && v < graph_.values.size(); ++v) mark(ValueId{v});
        return std::move(graph_);
    }

private:
    std::optional<ValueId> value_of(const Edge& edge) {
        if (edge.kind == Edge::Kind::none) return std::nullopt;
        if (edge.kind == Edge::Kind::frame) return frame_;
        if (edge.kind == Edge::Kind::supplied) return given_.supplied(edge.name);
        const Finished& node = finished_.at(edge.node);
        return edge.layer < 0 ? node.result : node.layers.at(edge.layer);
    }

    /// Makes the edge's image the picture so far, with the framing that it has.
    ValueId start_from(const Edge& edge) {
        framing_ = edge.kind == Edge::Kind::node ? finished_.at(edge.node).framing : Framing{};
        return graph_.result = value_of(edge).value();
    }

    /// The value that a layer from outside the effect holds, if there is one.
    std::optional<ValueId> outside(const effect::Instance& node, const Binding& binding) {
        const Edge edge = node.input(binding);
        const std::optional<ValueId> value = value_of(edge);
        if (value || binding.optional || binding.writable) return value;
        throw lang::located_error(
            binding.at, fmt::format("{} needs the layer '{}'", node.effect->name, edge.name),
            {is_surface_layer(edge.name) ? Hint::Kind::give_camera_or_layer
                                         : Hint::Kind::give_layer,
             edge.name});
    }

    /// Of a layer as the step writes it. Without `size=` it follows the chain so far.
    Extent extent_of(const Unit& unit, int index, int depth = 0) {
        const Binding& binding = unit.binding(index);
        if (binding.finest >= 0)
            return extent_of(unit, binding.finest, depth).shrunk(1 << binding.level);
        if (!binding.size) return chain_.shrunk(binding.downscale);
        if (const auto known = extents_.find(index); known != extents_.end()) return known->second;
        if (depth > 32) error_at(binding.at, "the size of '{}' depends on itself", binding.name);
        std::vector<Extent> mentioned;
        const Expr size = on_host(unit, binding.size, depth, mentioned);
        for (const Extent& each : mentioned) {
            if (assembly_.size(each)->hash == size->hash) return extents_[index] = each;
        }
        return extents_[index] = assembly_.extent_of(size);
    }

    /// A `size=` or an `origin=`, as the host evaluates it. Adds the sizes that it uses.
    Expr on_host(const Unit& unit, const Expr& option, int depth, std::vector<Extent>& mentioned) {
        return bind_accesses(option, [&](const lang::Node& access, const Exprs& in, Builder&) {
            if (Expr known = assembly_.common(unit, access, in)) return known;
            const int other = access.picks[0];
            const bool is_own =
                other >= 0 && (unit.binding(other).writable || unit.absent.contains(other));
            mentioned.push_back(other < 0 ? chain_
                                : is_own  ? extent_of(unit, other, depth + 1)
                                          : seen_extent(other));
            const Expr whole = assembly_.size(mentioned.back());
            return access.member == "res" ? whole : part(whole, access.member == "xres" ? 0 : 1);
        });
    }

    /// The size that a layer has for the step in hand.
    [[nodiscard]] Extent seen_extent(int index) const {
        return views_.contains(index) ? views_.at(index).extent
                                      : graph_.values[current_.at(index)].extent;
    }

    /// Follows what the step has done to the picture's edges and size.
    void reframe(const Unit& unit) {
        const Extent& extent = graph_.values[graph_.result].extent;
        const Binding& result = unit.binding(unit.effect().result());
        if (!result.origin) return framing_.resize(extent);
        if (unit.instance->iterations > 1)
            error_at(result.at, "an effect with an origin cannot have iterations");
        framing_.crop(assembly_, origin_, extent);
    }

    /// Sets every layer of the step to what it holds before the first block.
    const Unit& begin_step(const effect::Instance& instance) {
        const int step = static_cast<int>(graph_.units.size());
        const std::vector<Binding>& bindings = instance.effect->bindings;
        std::set<int> absent;
        current_.clear();
        extents_.clear();
        views_.clear();
        for (int index = 0; index < std::ssize(bindings); ++index) {
            if (bindings[index].kind != Binding::Kind::layer || bindings[index].state) continue;
            const std::optional<ValueId> value = outside(instance, bindings[index]);
            if (value) current_[index] = *value;
            if (!value && !bindings[index].writable) absent.insert(index);
            if (!value || bindings[index].source == "src" || !bindings[index].file.empty())
                continue;
            if (const std::optional<LayerView> view = framing_.view_of(
                    assembly_, bindings[index].source, graph_.values[*value].extent))
                views_[index] = *view;
        }
        chain_ = graph_.values[graph_.result].extent;
        Unit& unit = graph_.units.emplace_back(make_unit(instance, step, absent, 32));
        unit.framing = framing_;
        for (int index = 0; index < std::ssize(bindings); ++index) {
            const Binding& binding = bindings[index];
            if (binding.kind != Binding::Kind::layer || current_.contains(index)) continue;
            const Extent extent = extent_of(unit, index);
            current_[index] = binding.state
                                  ? given_.of({.role = Role::state_before,
                                               .name = instance.identity + " " + binding.name,
                                               .format = binding.format.value_or(Format::rgba32f),
                                               .extent = extent,
                                               .step = step,
                                               .binding = index},
                                              true)
                                  : graph_.add({.kind = Value::Kind::constant,
                                                .label = binding.name,
                                                .extent = extent,
                                                .range = constant_range(binding),
                                                .step = step,
                                                .binding = index});
            graph_.values[current_[index]].space = space_;
            graph_.values[current_[index]].exact = holds_numbers(binding);
        }
        std::vector<Extent> mentioned;
        for (const Binding& binding : bindings) {
            if (binding.origin) origin_ = on_host(unit, binding.origin, 0, mentioned);
        }
        return unit;
    }

    [[nodiscard]] Size apron(const Unit& unit, const std::array<effect::Reach, 2>& radius) const {
        const auto pixels = [&](const effect::Reach& reach) {
            if (reach.parameter.empty() || !request_.schedule.bake_radius) return reach.pixels;
            const double value = unit.instance->values[unit.effect().find(reach.parameter)][0];
            return static_cast<int>(std::ceil(std::abs(value)));
        };
        return {pixels(radius[0]), pixels(radius[1])};
    }

    void add_inputs(const Unit& unit, Stage& stage) {
        for (const auto& [index, use] : unit.block(stage.block).uses) {
            const Binding& binding = unit.binding(index);
            // A pixel that the block does not set keeps its value, if the layer is readable.
            const bool kept = use.writes_own && binding.readable;
            if (!current_.contains(index)) continue;
            const Value& source = graph_.values[current_[index]];
            stage.sizes[index] = seen_extent(index);
            if (!use.reads() && !kept) continue;
            Input input{.binding = index, .value = current_[index]};
            const bool aligned = source.bins == 0 && source.extent == stage.extent;
            if (unit.block(stage.block).pass) {
                // The shader reads as it likes.
            } else if (views_.contains(index)) {
                input.access = Input::Access::free;
                input.view = views_.at(index);
            } else if (aligned && binding.radius) {
                input.apron = apron(unit, *binding.radius);
                if (use.reads_others || input.apron == Size{}) input.access = Input::Access::window;
            } else if (!aligned || use.reads_others) {
                const lang::FunctionPtr& code = unit.block(stage.block).function;
                const bool resamples = source.bins == 0 && !kept && !aligned;
                const bool halves = stage.extent == source.extent.shrunk(2);
                const std::optional<Size> reach = !resamples ? std::nullopt
                                                  : halves ? passes::reach_when_halving(code, index)
                                                  : source.extent == stage.extent.shrunk(2)
                                                      ? passes::reach_when_doubling(code, index)
                                                      : std::nullopt;
                input.access = !reach   ? Input::Access::free
                               : halves ? Input::Access::under
                                        : Input::Access::over;
                input.apron = reach.value_or(Size{});
            }
            stage.inputs.push_back(input);
        }
    }

    [[nodiscard]] Format format_of(const Binding& binding, const Extent& extent) const {
        if (binding.format) return *binding.format;
        if (binding.type.components == 1 && !binding.state) return Format::r32f;
        return binding.state || extent.is_fixed() || holds_numbers(binding)
                   ? Format::rgba32f
                   : intermediate_format(request_);
    }

    void add_block(const Unit& unit, int index, Round round) {
        const effect::Block& block = unit.block(index);
        Stage stage{.label = unit.stage_name(index),
                    .step = unit.step,
                    .block = index,
                    .round = round,
                    .space = space_};
        std::vector<int> written;
        for (const auto& [bound, use] : block.uses) {
            const Binding& binding = unit.binding(bound);
            if (binding.kind == Binding::Kind::bins && use.reads() && !current_.contains(bound))
                error_at(block.at, "'@{}' is read before a block has added to it", binding.name);
            if (!use.writes()) continue;
            if (!written.empty() && stage.extent != extent_of(unit, bound))
                error_at(block.at, "the layers that one block writes must have the same size");
            stage.extent = extent_of(unit, bound);
            written.push_back(bound);
        }
        if (written.empty()) return;
        add_inputs(unit, stage);
        auto [code, set] = assembly_.guarded(
            block.function,
            [&](const lang::Node& access) { return range_of(graph_, assembly_, stage, access); },
            limits::loop_iterations);
        stage.code = code;
        for (const int bound : written) {
            const Binding& binding = unit.binding(bound);
            const Input* kept = stage.input(bound);
            Range range = kept == nullptr ? Range{{}, {}, {}, {0, 1}}
                                          : graph_.values[kept->value].range_in(space_);
            if (block.pass || binding.scattered)
                range = stored_range(format_of(binding, stage.extent), true);
            if (set.contains(bound) && !binding.scattered)
                range = joined(range, pixel_range(set[bound]));
            stage.outputs.push_back(
                graph_.add({.label = stage.label,
                            .extent = stage.extent,
                            .space = space_,
                            .format = format_of(binding, stage.extent),
                            .range = range,
                            .step = unit.step,
                            .binding = bound,
                            .stage = StageId{graph_.stages.size()},
                            .bins = binding.bins,
                            .texture = binding.texture,
                            .scattered = binding.scattered,
                            .exact = holds_numbers(binding) || binding.format == Format::r32f}));
        }
        for (const ValueId output : stage.outputs) current_[graph_.values[output].binding] = output;
        graph_.stages.add(std::move(stage));
    }

    void add_round(const Unit& unit, Round round) {
        const int result = unit.effect().result();
        const ValueId before = result < 0 ? graph_.result : current_[result];
        for (int b = 0; b < std::ssize(*unit.code); ++b) add_block(unit, b, round);
        if (result < 0 || current_[result] == before) return;
        graph_.result = current_[result];
        if (unit.instance->iterations > 1 && graph_.values[graph_.result].extent != chain_)
            error_at(unit.binding(result).at,
                     "an effect that changes the size cannot have iterations");
        // The next iteration reads this one's result, unless the effect feeds itself.
        for (auto& [index, value] : current_) {
            const Binding& binding = unit.binding(index);
            if (binding.source == "src" && !binding.writable) value = graph_.result;
        }
    }

    /// What a round leaves goes through memory, in floats so that a thousand small changes add up.
    /// Its range must hold for any number of rounds.
    void carry(const Unit& unit, Round round, const std::map<int, ValueId>& before) {
        for (const auto& [index, id] : current_) {
            Value& value = graph_.values[id];
            if (value.kind != Value::Kind::computed || value.step != unit.step ||
                value.binding != index || value.is_written_anywhere() ||
                value.texture != Texture::none)
                continue;
            const bool middle = round.kind == Round::Kind::middle;
            const Format format = value.format == Format::rgba16f && !unit.binding(index).format
                                      ? Format::rgba32f
                                      : value.format;
            value.resource = {.role = Role::carried,
                              .name = fmt::format("{} {} {}", unit.binding(index).name, unit.step,
                                                  middle ? "b" : "a"),
                              .format = format,
                              .extent = value.extent,
                              .element_bytes = bytes_per_pixel(format)};
            value.range = Range(4, passes::anything(lang::Scalar::f32));
            if (!middle) continue;
            graph_.carried.emplace_back(before.at(index), id);
            follows_[before.at(index)] = id;
        }
    }

    void keep_state(const Unit& unit, const std::map<int, ValueId>& first) {
        for (const auto& [index, before] : first) {
            if (!unit.binding(index).state || current_[index] == before) continue;
            Resource after = graph_.values[before].resource.value();
            after.role = Role::state_after;
            graph_.values[current_[index]].resource = after;
            follows_[before] = current_[index];
        }
    }

    void add_step(const effect::Instance& instance) {
        if (instance.effect->shader && !request_.target.gl)
            throw Unsupported(Error::Kind::unavailable, only_under_gl(*instance.effect));
        space_ = instance.works_on_display_values() ? Space::display : Space::linear;
        const Unit& unit = begin_step(instance);
        const std::map<int, ValueId> first = current_;
        for (const Round::Kind kind : {Round::Kind::first, Round::Kind::middle}) {
            if (instance.iterations < (kind == Round::Kind::first ? 2 : 3)) break;
            const std::map<int, ValueId> before = current_;
            add_round(unit, {kind, unit.step});
            carry(unit, {kind, unit.step}, before);
        }
        add_round(unit, {});
        keep_state(unit, first);
    }

    void mark(ValueId id) {
        Value& value = graph_.values[id];
        if (std::exchange(value.live, true)) return;
        if (follows_.contains(id)) mark(follows_[id]);
        if (value.kind != Value::Kind::computed ||
            std::exchange(graph_.stages[value.stage].live, true))
            return;
        for (const Input& input : graph_.stages[value.stage].inputs) mark(input.value);
    }

    const PixelRequest& request_;
    Assembly& assembly_;
    Graph graph_;
    GivenValues given_{request_, assembly_, graph_};
    ValueId frame_{};
    /// What a node has left for later ones to read.
    struct Finished {
        ValueId result;
        std::map<int, ValueId> layers;
        Framing framing;
    };
    std::map<effect::NodeId, Finished> finished_;
    /// From a value to the one that takes its place in the next frame or iteration.
    std::map<ValueId, ValueId> follows_;
    Framing framing_;

    // The state of the step that is being added.
    std::map<int, ValueId> current_;  ///< From a binding to its latest value.
    std::map<int, Extent> extents_;
    std::map<int, LayerView> views_;
    Expr origin_;
    Extent chain_;
    Space space_ = Space::linear;
};

}  // namespace

const Input* Stage::input(int binding) const {
    const auto found = std::ranges::find(inputs, binding, &Input::binding);
    return found == inputs.end() ? nullptr : &*found;
}

ValueId Graph::add(Value value) {
    if (std::cmp_greater(values.size(), limits::chain_stages))
        bad_input("the chain has more than {} stages", limits::chain_stages);
    return values.add(std::move(value));
}

bool Graph::has_loop(const Stage& stage) const {
    bool found = false;
    for (const lang::FunctionPtr& each : functions_of(block_of(stage).function))
        visit(each->body,
              [&](const lang::Stmt& stmt) { found |= stmt.kind == lang::Stmt::Kind::loop; });
    return found;
}

Format intermediate_format(const PixelRequest& request) {
    const Format frame = request.format.value_or(request.out_format);
    const bool wide =
        frame == Format::rgba32f || frame == Format::gbrp32f || frame == Format::rgba16;
    return wide ? Format::rgba32f : Format::rgba16f;
}

Expr as_pixel(const Expr& value) {
    const int count = value->type.count;
    Exprs parts{count == 1 ? convert(lang::floats(3), value) : value};
    if (count == 2) parts.push_back(zero(lang::floats()));
    if (count < 4) parts.push_back(number(lang::floats(), 1));
    return compose(lang::floats(4), parts);
}

Graph build_graph(const PixelRequest& request, Assembly& assembly) {
    return GraphBuilder(request, assembly).run();
}

}  // namespace baton::plan
