#include "compiler/plan/pixel_steps.hpp"

#include <algorithm>
#include <deque>

#include "compiler/lang/runtime.hpp"
#include "compiler/passes/unroll.hpp"
#include "compiler/plan/pixel_memory.hpp"
#include "core/limits.hpp"

namespace baton::plan {
namespace {

using namespace lang;

/// No sum of products is finite unless all its factors are, so each product tests two channels.
void add_to_sums(Builder& out, const RangeSums& sums, const Expr& pixel, Limit limit,
                 const std::vector<int>& channels) {
    const bool squares = limit == Limit::halves;
    const Expr& sum = squares ? sums.squares : sums.products;
    for (std::size_t i = 0; i < channels.size(); i += squares ? 1 : 2) {
        const std::size_t other = squares ? i : std::min(i + 1, channels.size() - 1);
        out.assign(sum, part(pixel, channels[i]) * part(pixel, channels[other]) + sum);
    }
}

/// The first two of a short block's own branches that depend on no pixel.
Exprs uniform_tests(const Function& code) {
    Exprs tests;
    for (const Stmt& stmt : code.body) {
        if (stmt.kind == Stmt::Kind::branch && stmt.value->closed && tests.size() < 2 &&
            code.weight < 600)
            tests.push_back(stmt.value);
    }
    return tests;
}

FunctionPtr decided(const Function& code, const Exprs& tests, unsigned outcomes) {
    Builder out;
    for (Stmt stmt : code.body) {
        const auto test = std::ranges::find(tests, stmt.value);
        if (stmt.kind == Stmt::Kind::branch && test != tests.end())
            stmt.value = number(boolean(), outcomes >> (test - tests.begin()) & 1U);
        out.add(std::move(stmt));
    }
    return make_function(code.name, {}, {}, std::move(out.block));
}

/// What kernels wrote, in this frame or the last, is already free of NaN and infinity.
bool is_trusted(const Value& value) {
    if (value.kind == Value::Kind::computed) return !value.foreign;
    return value.kind == Value::Kind::given && value.resource &&
           (value.resource->role == Resource::Role::state_before ||
            value.resource->role == Resource::Role::carried);
}

bool is_raw_halves(const Value& value) {
    return value.kind == Value::Kind::given && value.format == Format::rgba16f &&
           !is_trusted(value);
}

class StepBuilder {
public:
    StepBuilder(const KernelContext& context, KernelParts& parts, int phase)
        : context_(context),
          graph_(context.graph),
          phase_(context.fusion.phases[phase]),
          sums_(parts.sums),
          scope_(std::make_shared<PhaseScope>(context, parts, phase)) {
        for (const ValueId id : phase_.loads) load(id);
        for (const StageId id : phase_.stages) stage(id);
        for (const Output& output : phase_.outputs)
            steps.results.push_back(
                graph_.values[output.value].is_written_anywhere() ? -1 : result(output));
    }

    Steps steps;

private:
    struct Slot {
        int number;
        Space space;
        passes::Range range;
        Limit limit;
        bool is_sanitised;
    };

    Slot& add_slot(ValueId id, Space space, passes::Range range, Limit limit, bool is_sanitised) {
        steps.types.push_back(pixel_type(space));
        return slots_[id].emplace_back(Slot{static_cast<int>(steps.types.size()) - 1, space,
                                            std::move(range), limit,
                                            is_sanitised || space == Space::whole});
    }

    /// A value is sanitised only when it is first used, because a store may do that anyway.
    int sanitised_slot(Slot& slot) {
        if (std::exchange(slot.is_sanitised, true)) return slot.number;
        const std::vector<int> channels = channels_to_sanitise(slot.range, slot.limit);
        Step step{.kind = Step::Kind::sanitise,
                  .inputs = {slot.number},
                  .limit = slot.limit,
                  .channels = channels};
        if (sums_ && slot.limit != Limit::bytes) {
            step.kind = Step::Kind::per_pixel;
            step.work = [sums = *sums_, limit = slot.limit, channels](Builder& out, const Here&,
                                                                      const Exprs& in) {
                add_to_sums(out, sums, in[0], limit, channels);
                return Exprs();
            };
        }
        if (!channels.empty()) steps.steps.push_back(std::move(step));
        slot.range = sanitised(slot.range, slot.limit);
        return slot.number;
    }

    /// A float is rounded; but 8 or 16 bits of data, such as a picture of ids, give what they
    /// store.
    Slot& in_other_type(ValueId id, Space space) {
        const Value& value = graph_.values[id];
        const bool rounds = space == Space::whole;
        const int from = sanitised_slot(rounds ? in_space(id, Space::linear) : slots_.at(id)[0]);
        const bool is_stored = value.kind == Value::Kind::given && value.space == Space::data &&
                               is_normalised(value.format);
        const int scale = !is_stored                                    ? 1
                          : channel_of(value.format) == Channel::unorm8 ? 255
                                                                        : 65535;
        const auto work = [rounds, scale](Builder&, const Here&, const Exprs& in) {
            return Exprs{rounds ? runtime("to_whole", {in[0] * scale}) : convert(floats(4), in[0])};
        };
        Slot& slot = add_slot(id, space, value.range_in(space), Limit::finite, true);
        steps.steps.push_back({.inputs = {from}, .outputs = {slot.number}, .work = work});
        return slot;
    }

    /// The phase converts each value once. With `raw`, its NaN may still be there.
    Slot& in_space(ValueId id, Space space, bool raw = false) {
        std::deque<Slot>& known = slots_.at(id);
        if (const auto found = std::ranges::find(known, space, &Slot::space); found != known.end())
            return *found;
        if (changes_type(known[0].space, space)) return in_other_type(id, space);
        if (!converts(known[0].space, space)) return known[0];
        const int from = raw ? known[0].number : sanitised_slot(known[0]);
        Slot& slot = add_slot(id, space, converted(known[0].range, known[0].space, space),
                              limit_in(space, known[0].limit), false);
        steps.steps.push_back({space == Space::display ? Step::Kind::encode : Step::Kind::decode,
                               {from},
                               {slot.number}});
        return slot;
    }

    void load(ValueId id) {
        const Value& value = graph_.values[id];
        const auto stored = context_.fusion.stored_in.find(id);
        const Space space =
            stored == context_.fusion.stored_in.end() ? value.space : stored->second;
        const bool trusted = is_trusted(value);
        const KernelContext& context = context_;
        // GLSL has no cheap way to sanitise halves, as PTX has. So one test serves a whole run.
        const bool raw_halves = is_raw_halves(value) && context.request.target.gl;
        const bool summed = raw_halves && sums_;
        const bool sanitised_later = raw_halves && !sums_ && phase_.kind == Phase::Kind::tile;
        const Slot& slot = add_slot(id, space, trusted ? value.range_in(space) : value.range,
                                    value.limit(), trusted);
        const auto work = [&context, &value, id, as_it_is = trusted || summed || sanitised_later,
                           summed,
                           sums = sums_](Builder& out, const Here& here, const Exprs&) -> Exprs {
            if (value.kind != Value::Kind::constant) {
                const Expr pixel =
                    load_pixel(context, context.fusion.resource_of.at(id), here.position, as_it_is);
                if (!summed) return {pixel};
                const Expr raw = out.let("raw", pixel);
                add_to_sums(out, *sums, raw, Limit::finite, {0, 1, 2, 3});
                return {raw};
            }
            if (value.step < 0) return {as_pixel(zero(floats()))};
            return {
                as_pixel(context.assembly.value(context.graph.units[value.step], value.binding))};
        };
        steps.steps.push_back({.outputs = {slot.number}, .work = work});
        if (sanitised_later)
            steps.steps.push_back({.kind = Step::Kind::sanitise,
                                   .inputs = {slot.number},
                                   .limit = Limit::halves,
                                   .channels = {0, 1, 2, 3}});
    }

    void stage(StageId id) {
        const Stage& stage = graph_.stages[id];
        const Unit& unit = graph_.units[stage.step];
        BoundStage bound = scope_->bind(id);
        Step step;
        Exprs from_slots;                           // The variables that take the step's inputs,
        std::vector<std::pair<Expr, Expr>> others;  // and the rest, with their values.
        for (const auto& [binding, variable] : bound.own) {
            const Input* input = stage.input(binding);
            const bool known =
                input != nullptr && (unit.block(stage.block).uses.at(binding).reads_own ||
                                     unit.binding(binding).readable);
            if (!known) {
                // One component comes back from memory as an opaque grey.
                const Type type =
                    variable->type.with(unit.binding(binding).type.components == 1 ? 1 : 4);
                others.emplace_back(variable, as_pixel(zero(type)));
            } else if (const Expr read = scope_->own_pixel(id, binding, bound)) {
                others.emplace_back(variable, read);
            } else {
                step.inputs.push_back(sanitised_slot(in_space(input->value, input->space)));
                from_slots.push_back(variable);
            }
        }
        Exprs results;
        for (const ValueId output : stage.outputs) {
            const Value& value = graph_.values[output];
            if (!value.live || value.is_written_anywhere()) continue;
            step.outputs.push_back(
                add_slot(output, value.space, value.range, value.limit(), false).number);
            results.push_back(bound.own.at(value.binding));
        }
        const Expr size = context_.assembly.size(stage.extent);
        const Expr iterations = builtin(
            "max", {integer(limits::loop_iterations),
                    integer(limits::shared_loop_iterations) / (part(size, 0) * part(size, 1))});
        const auto running = [&](const FunctionPtr& code) -> Step::Work {
            return [=, taps = bound.taps, scope = scope_, &assembly = context_.assembly](
                       Builder& out, const Here& here, const Exprs& in) {
                out.assign(scope->pixel, here.position);
                if (code->read.contains(scope->pair->variable.get()))
                    out.assign(scope->pair, here.pair ? here.pair : pair_of(here.position));
                for (const auto& [tile, cursor] : scope->cursors)
                    out.assign(cursor, here.cells.at(tile));
                for (const auto& each : taps) {
                    each.second.load(out, here.slide, [&](Size reach) {
                        return scope->cell(each.first, compose(ints(2), {integer(reach.width),
                                                                         integer(reach.height)}));
                    });
                }
                for (std::size_t i = 0; i < in.size(); ++i) out.assign(from_slots[i], in[i]);
                for (const auto& [variable, value] : others) out.assign(variable, value);
                assembly.run_block(out, code, iterations);
                return results;
            };
        };
        step.work = running(bound.code);
        if (sums_) step.tests = uniform_tests(*bound.code);
        for (unsigned i = 0; !step.tests.empty() && i < 1U << step.tests.size(); ++i)
            step.variants.push_back(running(decided(*bound.code, step.tests, i)));
        steps.steps.push_back(std::move(step));
    }

    /// Storing as integers or as halves sanitises too.
    int result(const Output& output) {
        const Limit own = slots_.at(output.value)[0].limit;
        const Format format =
            output.resource >= 0 ? context_.assembly.plan.resources[output.resource].format.storage
            : phase_.kind == Phase::Kind::tile && context_.group.half_tiles ? Format::rgba16f
                                                                            : Format::rgba32f;
        const bool clips = is_normalised(format) && (own != Limit::bytes || !output.is_result);
        Slot& slot = in_space(output.value, output.space, clips && phase_.outputs.size() == 1);
        const Value& value = graph_.values[output.value];
        const bool is_tile = format == Format::rgba16f && output.resource < 0;
        steps.fills_with_halves |=
            is_tile && value.kind == Value::Kind::given &&
            (is_normalised(value.format) ||
             (value.format == Format::rgba16f && value.space == output.space));
        // Under GLSL one test for a run is cheaper than what a tile's store would do.
        if (is_tile && slot.limit == Limit::halves && context_.request.target.gl) {
            steps.fills_with_halves = true;
            return sanitised_slot(slot);
        }
        return clips || (format == Format::rgba16f && slot.limit != Limit::bytes)
                   ? slot.number
                   : sanitised_slot(slot);
    }

    const KernelContext& context_;
    const Graph& graph_;
    const Phase& phase_;
    std::optional<RangeSums> sums_;
    std::shared_ptr<PhaseScope> scope_;
    std::map<ValueId, std::deque<Slot>> slots_;  ///< As it was made, then in other spaces.
};

}  // namespace

Steps steps_of(const KernelContext& context, KernelParts& parts, int phase) {
    return StepBuilder(context, parts, phase).steps;
}

bool can_defer_sanitising(const KernelContext& context, int index) {
    const Phase& phase = context.fusion.phases[index];
    if (phase.kind == Phase::Kind::tile) return true;
    bool safe = std::ranges::all_of(phase.outputs, [&](const Output& output) {
        return !context.graph.values[output.value].is_written_anywhere();
    });
    for (const StageId id : phase.stages) {
        const Stage& stage = context.graph.stages[id];
        // A NaN could keep a loop from ending. An unrolled loop is safe, but deferring emits the
        // stage's code twice, which pays only for a resampling filter.
        safe &= !passes::has_loop(stage.code) || resamples_raw_halves(context, index);
        for (const FunctionPtr& each : functions_of(stage.code)) {
            visit_expressions(each->body, [&](const Expr& expr) {
                safe &=
                    expr->op != Op::remainder && (expr->op != Op::divide || expr->type.has_reals());
            });
        }
    }
    return safe && std::ranges::all_of(phase.children, [&](const Phase::Child& child) {
               const bool bins =
                   context.graph.values[context.fusion.phases[child.phase].value()].bins > 0;
               return bins || can_defer_sanitising(context, child.phase);
           });
}

bool resamples_raw_halves(const KernelContext& context, int index) {
    const Phase& phase = context.fusion.phases[index];
    const Target& target = context.request.target;
    if (!target.gl || target.emulated || phase.children.size() != 1 || phase.stages.size() != 1)
        return false;
    const Phase& source = context.fusion.phases[phase.children[0].phase];
    const Value& value = context.graph.values[source.value()];
    return source.kind == Phase::Kind::sampled && is_raw_halves(value) &&
           !converts(value.space, source.outputs[0].space) &&
           !context.graph.stages[phase.stages[0]].keeps_loop;
}

}  // namespace baton::plan
