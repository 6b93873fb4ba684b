#include "compiler/plan/add_step.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/passes/footprint.hpp"
#include "compiler/passes/unroll.hpp"
#include "compiler/plan/layer_ranges.hpp"
#include "compiler/plan/placement.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"

namespace baton::plan {
namespace {

using effect::Binding;
using effect::Edge;
using effect::error_at;
using passes::Range;
using Role = Resource::Role;

Resource carried(const Value& value, const ImageDescription& format, std::string name) {
    return {.role = Role::carried,
            .name = std::move(name),
            .format = format,
            .extent = value.extent,
            .element_bytes = PixelLayout(format).bytes()};
}

class StepAdder {
public:
    StepAdder(const GraphInProgress& progress, Framing& framing)
        : request_(progress.request),
          assembly_(progress.assembly),
          graph_(progress.graph),
          given_(progress.given),
          edges_(progress.edges),
          framing_(framing) {}

    AddedStep run(const effect::Instance& instance) {
        const bool is_decided = instance.effect->is_shader || !request_.backend.empty();
        const std::string reason =
            instance.effect->reason_against(request_.target.gl ? "gl" : request_.backend);
        if (is_decided && !reason.empty()) throw Unsupported(Error::Kind::unavailable, reason);
        space_ = instance.works_on_display_values() ? Space::display : Space::linear;
        const StageId first_stage{graph_.stages.size()};
        const Unit& unit = begin_step(instance);
        const std::map<int, ValueId> first = current_;
        for (const Round::Kind kind : {Round::Kind::first, Round::Kind::middle}) {
            if (instance.iterations < (kind == Round::Kind::first ? 2 : 3)) break;
            const std::map<int, ValueId> before = current_;
            add_round(unit, {kind, unit.step});
            carry(unit, {kind, unit.step}, before);
        }
        add_round(unit, {});
        std::vector<Extent> mentioned;
        for (const auto& [file, is_on] : unit.effect().switches)
            assembly_.plan.switches.push_back(
                {file, on_host(unit, is_on, chain_, 0, mentioned), unit.step});
        keep_state(unit, first);
        settle_caching(graph_, first_stage);
        return {current_, chain_, origin_};
    }

private:
    /// The value that a layer from outside the effect holds, if there is one.
    std::optional<ValueId> outside(const effect::Instance& node, const Binding& binding) {
        const Edge edge = node.input(binding);
        const std::optional<ValueId> value = edges_.value_of(edge);
        if (value || binding.optional || binding.writable || !node.meets(binding.when))
            return value;
        throw lang::located_error(
            binding.at, fmt::format("{} needs the layer '{}'", node.effect->name, edge.name),
            {is_surface_layer(edge.name) ? Hint::Kind::give_camera_or_layer
                                         : Hint::Kind::give_layer,
             edge.name});
    }

    /// Of a layer as the step writes it. Without `size=` it follows the chain so far.
    Extent extent_of(const Unit& unit, int index, int depth = 0) {
        const Binding& binding = unit.binding(index);
        if (!binding.writable && current_.contains(index)) return seen_extent(index);
        if (binding.finest >= 0)
            return extent_of(unit, binding.finest, depth).shrunk(1 << binding.level);
        if (!binding.size) return chain_.shrunk(binding.downscale);
        if (const auto known = extents_.find(index); known != extents_.end()) return known->second;
        if (depth > (unit.effect().is_shader ? 300 : 32))
            error_at(binding.at, "the size of '{}' depends on itself", binding.name);
        std::vector<Extent> mentioned;
        const Expr size = on_host(unit, binding.size, chain_, depth, mentioned);
        for (const Extent& each : mentioned) {
            if (assembly_.size(each)->hash == size->hash) return extents_[index] = each;
        }
        return extents_[index] = assembly_.extent_of(size);
    }

    /// A size, an origin or a count, as the host evaluates it. `own` is `@res`. Adds the sizes that
    /// it uses.
    Expr on_host(const Unit& unit, const Expr& option, const Extent& own, int depth,
                 std::vector<Extent>& mentioned) {
        return bind_accesses(option, [&](const lang::Node& access, const Exprs& in, Builder&) {
            if (Expr known = assembly_.common(unit, access, in)) return known;
            const int other = access.picks[0];
            const bool is_own =
                other >= 0 && (unit.binding(other).writable || unit.absent.contains(other));
            mentioned.push_back(other < 0 ? own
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

    void describe(ValueId id, const Binding& layer) {
        graph_.values[id].space = space_for(layer, space_);
        graph_.values[id].exact = is_exact(layer);
    }

    [[nodiscard]] Resource state_of(const Unit& unit, int index, const Extent& extent) const {
        const Binding& binding = unit.binding(index);
        const Format format = format_of(binding, extent, request_);
        const bool is_generated =
            !binding.scattered && std::ranges::none_of(*unit.code, &effect::Block::is_opaque);
        return {.role = Role::state_before,
                .name = unit.instance->identity + " " + binding.name,
                .format = format,
                .extent = extent,
                .step = unit.step,
                .binding = index,
                .texture = is_generated ? usual_texture(format, extent, request_) : Texture::none};
    }

    /// Sets every layer of the step to what it holds before the first block.
    const Unit& begin_step(const effect::Instance& instance) {
        const int step = static_cast<int>(graph_.units.size());
        const std::vector<Binding>& bindings = instance.effect->under(request_.backend).bindings;
        std::set<int> absent;
        for (int index = 0; index < std::ssize(bindings); ++index) {
            if (bindings[index].kind != Binding::Kind::layer || bindings[index].state) continue;
            const std::optional<ValueId> value = outside(instance, bindings[index]);
            if (value) current_[index] = *value;
            if (!value && !bindings[index].writable) absent.insert(index);
            if (!value || bindings[index].source == "src" || !bindings[index].file.empty() ||
                bindings[index].picture)
                continue;
            if (const std::optional<LayerView> view = framing_.view_of(
                    assembly_, bindings[index].source, graph_.values[*value].extent,
                    edges_.framing_of(instance.input(bindings[index]))))
                views_[index] = *view;
        }
        chain_ = graph_.values[graph_.result].extent;
        Unit& unit =
            graph_.units.emplace_back(make_unit(instance, step, absent, 32, request_.backend));
        unit.framing = framing_;
        for (int index = 0; index < std::ssize(bindings); ++index) {
            const Binding& binding = bindings[index];
            if (binding.kind != Binding::Kind::layer || current_.contains(index)) continue;
            const Extent extent = extent_of(unit, index);
            current_[index] = binding.state ? given_.of(state_of(unit, index, extent), true)
                                            : graph_.add({.kind = Value::Kind::constant,
                                                          .label = binding.name,
                                                          .extent = extent,
                                                          .range = constant_range(binding),
                                                          .step = step,
                                                          .binding = index});
            describe(current_[index], binding);
        }
        std::vector<Extent> mentioned;
        for (const Binding& binding : bindings) {
            if (binding.origin) origin_ = on_host(unit, binding.origin, chain_, 0, mentioned);
        }
        return unit;
    }

    [[nodiscard]] Size apron(const Unit& unit, const std::array<effect::Reach, 2>& radius) const {
        const auto pixels = [&](const effect::Reach& reach) {
            if (reach.parameter.empty()) return reach.pixels;
            if (!request_.schedule.bake_radius)
                return std::min(reach.pixels, request_.widest_radius);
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
            Input input{
                .binding = index, .value = current_[index], .space = space_for(binding, space_)};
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
                const bool resamples =
                    source.bins == 0 && !kept && !aligned && input.space != Space::whole;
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

    void add_block(const Unit& unit, int index, Round round) {
        const effect::Block& block = unit.block(index);
        Stage stage{
            .label = unit.stage_name(index), .step = unit.step, .block = index, .round = round};
        std::vector<int> written;
        for (const auto& [bound, use] : block.uses) {
            const Binding& binding = unit.binding(bound);
            if (binding.kind == Binding::Kind::bins && use.reads() && !current_.contains(bound))
                error_at(block.at, "'@{}' is read before a pass has added to it", binding.name);
            if (!use.writes()) continue;
            if (!written.empty() && stage.extent != extent_of(unit, bound))
                error_at(block.at, "the layers that one pass writes must have the same size");
            stage.extent = extent_of(unit, bound);
            written.push_back(bound);
        }
        if (written.empty()) return;
        add_inputs(unit, stage);
        std::vector<Extent> mentioned;
        if (block.repeats) {
            stage.repeats = lang::builtin(
                "max",
                {on_host(unit, block.repeats, stage.extent, 0, mentioned), lang::integer(0)});
        }
        for (const Expr& uniform : block.pass ? block.pass->uniforms : Exprs())
            stage.uniforms.push_back(on_host(unit, uniform, stage.extent, 0, mentioned));
        auto [code, set] = assembly_.guarded(
            block.function,
            [&](const lang::Node& access) { return range_of(graph_, assembly_, stage, access); },
            limits::loop_iterations);
        stage.code = code;
        stage.keeps_loop = passes::has_loop(code) &&
                           (request_.target.cpu || passes::has_loop(passes::unroll(code)));
        for (const int bound : written) {
            const Binding& binding = unit.binding(bound);
            const Format format = format_of(binding, stage.extent, request_);
            const Input* kept = stage.input(bound);
            Range range = kept == nullptr ? Range{{}, {}, {}, {0, 1}}
                                          : graph_.values[kept->value].range_in(space_);
            if (block.pass || binding.scattered || block.repeats)
                range = stored_range(format, !block.pass);
            if (set.contains(bound) && !binding.scattered)
                range = joined(range, pixel_range(set[bound]));
            stage.outputs.push_back(
                graph_.add({.label = stage.label,
                            .extent = stage.extent,
                            .format = format,
                            .range = range,
                            .step = unit.step,
                            .binding = bound,
                            .stage = StageId{graph_.stages.size()},
                            .bins = binding.bins,
                            .texture = binding.texture,
                            .top_row_first = binding.top_row_first && unit.effect().is_shader,
                            .scattered = binding.scattered,
                            .foreign = block.pass && !is_normalised(format)}));
            describe(stage.outputs.back(), binding);
            if (binding.cached) cache(stage.outputs.back(), binding);
        }
        const std::map<int, ValueId> twins = merge_into_state(graph_, stage);
        finish_stage(std::move(stage));
        for (const auto& [bound, state] : twins) current_[bound] = state;
    }

    void cache(ValueId id, const Binding& layer) {
        Value& value = graph_.values[id];
        value.cached = true;
        if (!value.resource) value.resource = own_memory(id, value, layer);
    }

    void finish_stage(Stage stage) {
        for (const ValueId output : stage.outputs) current_[graph_.values[output].binding] = output;
        graph_.stages.add(std::move(stage));
    }

    /// The layer's value in memory that a call can take. The copy that this may need fuses with
    /// whatever computes the value.
    ValueId staged(const Unit& unit, int index, Round round, bool is_written) {
        const Binding& layer = unit.binding(index);
        const ValueId id = current_[index];
        const Value& value = graph_.values[id];
        const Space space = space_for(layer, space_);
        if (value.resource && !views_.contains(index) && !converts(value.space, space) &&
            serves_as(*value.resource, layer, unit, request_) &&
            (!is_written || can_overwrite(graph_, id, unit.step, round)))
            return id;
        if (!layer.writable && staged_.contains(index)) return staged_[index];
        add_block(unit, unit.copy_of_layer(index), round);
        const ValueId copy = current_[index];
        graph_.values[copy].resource = own_memory(copy, graph_.values[copy], layer);
        if (layer.writable) return copy;
        // A picture is converted once, and not in each frame.
        const std::optional<Resource>& source = graph_.values[id].resource;
        graph_.values[copy].cached = source && source->role == Role::picture;
        current_[index] = id;
        return staged_[index] = copy;
    }

    void add_call(const Unit& unit, int index, Round round) {
        const effect::Block& block = unit.block(index);
        Stage stage{.label = unit.stage_name(index),
                    .step = unit.step,
                    .block = index,
                    .round = round,
                    .code = block.function};
        for (const auto& [bound, use] : block.uses) {
            if (unit.binding(bound).texture != Texture::none && unit.instance->iterations > 1)
                error_at(unit.binding(bound).at, "a step with memory=image cannot have iterations");
            if (use.reads())
                stage.inputs.push_back({bound, staged(unit, bound, round, use.writes()),
                                        space_for(unit.binding(bound), space_)});
        }
        for (int bound = 0; bound < std::ssize(unit.effect().bindings); ++bound) {
            if (current_.contains(bound)) stage.sizes[bound] = extent_of(unit, bound);
        }
        for (const auto& [bound, use] : block.uses) {
            if (!use.writes()) continue;
            const Binding& layer = unit.binding(bound);
            const Format format = layer.format.value();
            const ValueId id = graph_.add({.label = stage.label,
                                           .extent = stage.sizes.at(bound),
                                           .format = format,
                                           .range = stored_range(format, false),
                                           .step = unit.step,
                                           .binding = bound,
                                           .stage = StageId{graph_.stages.size()},
                                           .texture = layer.texture,
                                           .foreign = !is_normalised(format),
                                           .cached = layer.cached});
            describe(stage.outputs.emplace_back(id), layer);
            const Input* before = stage.input(bound);
            graph_.values[id].resource = before != nullptr
                                             ? graph_.values[before->value].resource
                                             : own_memory(id, graph_.values[id], layer);
        }
        stage.extent = stage.sizes.at(unit.effect().result());
        finish_stage(std::move(stage));
    }

    /// Each layer that the block writes has two buffers. A copy fills the second, and before each
    /// repeat they change places; so the second has the outcome of any number of repeats, even
    /// none.
    void add_repeats(const Unit& unit, int index, Round round) {
        add_block(unit, unit.copy_of(index), round);
        std::map<int, std::pair<ValueId, ValueId>> first;  // The copy, and what a repeat reads.
        bool lasts = round.step >= 0;
        for (const auto& [bound, use] : unit.block(unit.copy_of(index)).uses) {
            const Binding& binding = unit.binding(bound);
            const ValueId copy = current_[bound];
            Resource buffer =
                carried(graph_.values[copy], graph_.values[copy].format,
                        fmt::format("{} {} repeated", binding.name, graph_.stages.size()));
            graph_.values[copy].resource = buffer;
            buffer.name += " before";
            current_[bound] = given_.of(buffer, true);
            describe(current_[bound], binding);
            first[bound] = {copy, current_[bound]};
            lasts |= binding.state;
        }
        add_block(unit, index, round);
        for (const auto& [bound, values] : first) {
            const auto [copy, before] = values;
            const ValueId after = current_[bound];
            graph_.values[after].resource = graph_.values[copy].resource;
            graph_.stages[graph_.values[after].stage].swaps.emplace_back(before, after);
            graph_.follows[before] = after;
            graph_.follows[after] = copy;
        }
        // State, and what an iteration leaves, have memory of their own.
        if (lasts) add_block(unit, unit.copy_of(index), round);
    }

    void add_round(const Unit& unit, Round round) {
        const int result = unit.effect().result();
        const ValueId before = result < 0 ? graph_.result : current_[result];
        staged_.clear();
        for (int b = 0; b < std::ssize(*unit.code); ++b) {
            const effect::Block& block = unit.block(b);
            block.call      ? add_call(unit, b, round)
            : block.repeats ? add_repeats(unit, b, round)
                            : add_block(unit, b, round);
        }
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
            const bool is_native = graph_.block_of(graph_.stages[value.stage]).call.has_value();
            graph_.relocate(
                id,
                carried(value, is_native ? unit.binding(index).storage() : ImageDescription(format),
                        fmt::format("{} {} {}", unit.binding(index).name, unit.step,
                                    middle ? "b" : "a")));
            value.range = Range(4, passes::anything(lang::Scalar::f32));
            if (!middle) continue;
            graph_.carried.emplace_back(before.at(index), id);
            graph_.follows[before.at(index)] = id;
        }
    }

    void keep_state(const Unit& unit, const std::map<int, ValueId>& first) {
        for (const auto& [index, before] : first) {
            if (!unit.binding(index).state || current_[index] == before) continue;
            Resource after = graph_.values[before].resource.value();
            after.role = Role::state_after;
            graph_.relocate(current_[index], after);
            graph_.follows[before] = current_[index];
        }
    }

    const PixelRequest& request_;
    Assembly& assembly_;
    Graph& graph_;
    GivenValues& given_;
    const Edges& edges_;
    Framing& framing_;

    std::map<int, ValueId> current_;  ///< From a binding to its latest value.
    std::map<int, ValueId> staged_;   ///< This round's copies of the layers that calls only read.
    std::map<int, Extent> extents_;
    std::map<int, LayerView> views_;
    Expr origin_;
    Extent chain_;
    Space space_ = Space::linear;
};

}  // namespace

AddedStep add_step(const GraphInProgress& progress, const effect::Instance& instance,
                   Framing& framing) {
    return StepAdder(progress, framing).run(instance);
}

}  // namespace baton::plan
