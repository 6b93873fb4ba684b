#include "compiler/plan/pixel_stages.hpp"

#include <algorithm>

#include "compiler/lang/rewrite.hpp"
#include "compiler/lang/runtime.hpp"
#include "compiler/plan/pixel_memory.hpp"
#include "compiler/plan/run_steps.hpp"
#include "compiler/plan/runs.hpp"

namespace baton::plan {
namespace {

using namespace lang;
using effect::Binding;

Expr offset(int x, int y) {
    return compose(ints(2), {integer(x), integer(y)});
}

/// The first components of a pixel, as many as `type` has.
Expr narrowed(const Expr& pixel, const Type& type) {
    const std::vector lanes{0, 1, 2, 3};
    return select(pixel, {lanes.begin(), lanes.begin() + type.count});
}

/// Between image positions that span the whole frame and those that span what is shown.
Expr across_overscan(std::string_view function, const Expr& position,
                     const KernelContext& context) {
    const Overscan& extra = context.request.overscan;
    if (extra == Overscan{}) return position;
    return runtime(function, {position, context.assembly.size({}), offset(extra.left, extra.bottom),
                              offset(extra.right, extra.top)});
}

/// Takes the halves of a pixel's position from a variable. GLSL's compilers cannot work out that
/// neighbours in a run have the same ones, and would repeat every tap of a coarser level.
class Pairing : public Rewriter {
public:
    Pairing(Expr pixel, Expr pair) : pixel_(std::move(pixel)), pair_(std::move(pair)) {}

private:
    Expr expression(const Expr& expr) override {
        const bool halves = (expr->op == Op::shift_right || expr->op == Op::bit_and) &&
                            expr->operands[0]->hash == pixel_->hash && is_all(expr->operands[1], 1);
        if (!halves) return parts_of(expr);
        return expr->op == Op::shift_right ? select(pair_, {0, 1}) : select(pair_, {2, 3});
    }

    Expr pixel_;
    Expr pair_;
};

}  // namespace

Expr pair_of(const Expr& at) {
    return compose(ints(4), {binary(Op::shift_right, at, 1), binary(Op::bit_and, at, 1)});
}

PhaseScope::PhaseScope(const KernelContext& context, KernelParts& parts, int phase)
    : pixel(per_item("pixel", ints(2))),
      pair(per_item("pair", ints(4))),
      context_(context),
      parts_(parts),
      phase_(phase) {
    for (const int tile : context.fusion.tiles_of(phase)) cursors[tile] = per_item("cell", ints());
    for (const Phase::Child& child : context.fusion.phases[phase].children) {
        if (context.graph.values[context.fusion.phases[child.phase].value()].bins == 0)
            readers_[{child.stage, child.binding}] = make_reader(child);
    }
}

Expr PhaseScope::cell(int tile, const Expr& reach) const {
    const int pitch = context_.fusion.phases[tile].pitch;
    const Expr stored =
        index(parts_.tiles, cursors.at(tile) + (part(reach, 1) * pitch + part(reach, 0)));
    return stored->type == floats(4) ? stored : builtin("from_halves", {stored});
}

std::set<int> PhaseScope::tiled_windows(StageId id) const {
    std::set<int> bindings;
    for (const Phase::Child& child : context_.fusion.phases[phase_].children) {
        const Phase& source = context_.fusion.phases[child.phase];
        if (child.stage == id && source.kind == Phase::Kind::tile && source.level == 0)
            bindings.insert(child.binding);
    }
    if (bindings.empty()) return {};
    const Runs runs = runs_of(context_.fusion, phase_);
    return runs.looped || runs.length == 1 ? std::set<int>() : bindings;
}

/// The functions behind `bufferIndex` and `bufferSample`.
PhaseScope::Reader PhaseScope::make_reader(const Phase::Child& child) {
    const Phase& source = context_.fusion.phases[child.phase];
    const Stage& stage = context_.graph.stages[child.stage];
    const Input& input = *stage.input(child.binding);
    const std::string& name = context_.graph.units[stage.step].binding(child.binding).name;
    const FunctionPtr stored =
        build_function(name + "_at", {{"at", ints(2)}}, [&](Builder& out, const Exprs& in) {
            const Expr& at = in[0];
            if (input.access == Input::Access::window || source.level != 0) {
                const Expr reach = out.let(
                    "reach",
                    source.level != 0
                        ? at
                        : runtime("reach_to",
                                  {at, pixel, offset(input.apron.width, input.apron.height)}));
                if (source.kind == Phase::Kind::tile) return cell(child.phase, reach);
                out.assign(at, pixel + reach);
            }
            const Expr size = context_.assembly.size(context_.graph.values[source.value()].extent);
            if (source.border[0] == effect::Border::constant)
                out.when(negation(runtime("inside", {at, size})),
                         [&] { out.finish(zero(pixel_type(source.outputs[0].space))); });
            const Expr inside = out.let("inside", bordered(source, at, size));
            return one_pixel(steps_of(context_, parts_, child.phase), out, {inside, {}})[0];
        });
    const FunctionPtr nearest = input.view ? through_view(source, *input.view, stored) : stored;
    const FunctionPtr between =
        build_function(name + "_between", {{"at", floats(2)}}, [&](Builder& out, const Exprs& in) {
            const Expr tame = out.let("tame", runtime("tamed", {in[0]}));
            if (input.space == Space::whole)
                return call(nearest,
                            {convert(ints(2), builtin("floor", {tame + number(floats(2), 0.5)}))});
            const Expr whole = out.let("whole", builtin("floor", {tame}));
            const Expr low = out.let("low", convert(ints(2), whole));
            return runtime("bilinear", {call(nearest, {low}), call(nearest, {low + offset(1, 0)}),
                                        call(nearest, {low + offset(0, 1)}),
                                        call(nearest, {low + 1}), tame - whole});
        });
    return {child.phase, nearest, between};
}

FunctionPtr PhaseScope::through_view(const Phase& source, const LayerView& view,
                                     const FunctionPtr& stored) const {
    const Expr seen = context_.assembly.size(view.extent);
    const Expr size = context_.assembly.size(context_.graph.values[source.value()].extent);
    const auto read = [&](Builder& out, const Exprs& in) {
        if (source.border[0] == effect::Border::constant)
            out.when(negation(runtime("inside", {in[0], seen})),
                     [&] { out.finish(zero(pixel_type(source.outputs[0].space))); });
        const Expr inside = bordered(source, in[0], seen);
        const Expr value = call(stored, {runtime("in_region", {inside, view.region, seen, size})});
        return view.holds_pixel_offsets && value->type.has_reals()
                   ? runtime("offset_in_view", {value, view.region, seen, size})
                   : value;
    };
    return build_function(stored->name + "_in_view", {{"at", ints(2)}}, read);
}

Expr PhaseScope::own_pixel(StageId id, int binding, BoundStage& bound) {
    const auto found = readers_.find({id, binding});
    if (found == readers_.end()) return {};
    if (bound.taps.contains(found->second.phase)) return bound.taps[found->second.phase].at({});
    const Stage& stage = context_.graph.stages[id];
    const Extent& source = stage.sizes.at(binding);
    if (source == stage.extent) return call(found->second.nearest, {pixel});
    const ValueId value = stage.input(binding)->value;
    const bool flat =
        context_.graph.values[value].kind == Value::Kind::constant &&
        context_.graph.units[stage.step].binding(binding).border != effect::Border::constant;
    if (source.is_single_pixel() || flat) return call(found->second.nearest, {offset(0, 0)});
    Assembly& assembly = context_.assembly;
    return call(found->second.between,
                {runtime("rescaled", {pixel, assembly.size(stage.extent), assembly.size(source)})});
}

Expr PhaseScope::position(const Stage& stage, const std::string& name) {
    using Kind = HostValue::Kind;
    if (name == "Iteration") {
        if (context_.graph.units[stage.step].instance->iterations == 1) return integer(0);
        const Kind kind = stage.round.kind == Round::Kind::first    ? Kind::first_iteration
                          : stage.round.kind == Round::Kind::middle ? Kind::iteration
                                                                    : Kind::last_iteration;
        return context_.assembly.input({.kind = kind, .step = stage.step}, "iteration");
    }
    if (name == "Repeats") return stage.repeats ? stage.repeats : integer(1);
    if (name == "Repeat")
        return stage.repeats ? context_.assembly.input({Kind::repeat}, "repeat") : integer(0);
    const Expr size = context_.assembly.size(stage.extent);
    if (name == "ixy" || name == "res") return name == "res" ? size : pixel;
    if (name == "ix" || name == "iy") return part(pixel, name[1] - 'x');
    if (name.ends_with("res")) return part(size, name[0] - 'x');
    if (name == "P.pixel") return convert(floats(2), pixel);
    if (name == "P.texture") return runtime("texture_position", {pixel, size});
    return across_overscan("inside_overscan", runtime("image_position", {pixel, size}), context_);
}

Expr PhaseScope::layer(StageId id, const Node& access, const Exprs& in, BoundStage& bound,
                       Builder& out) {
    const Stage& stage = context_.graph.stages[id];
    const int binding = access.picks[0];
    const std::string& member = access.member;
    if (member.empty()) return narrowed(bound.own.at(binding), access.type);
    if (member == "set") {
        out.assign(bound.own.at(binding), as_pixel(in[0]));
        return {};
    }
    const Expr size = context_.assembly.size(stage.sizes.at(binding));
    if (member == "scatter") {
        for (const Output& output : context_.fusion.phases[context_.group.root].outputs) {
            const Value& value = context_.graph.values[output.value];
            if (value.stage != id || value.binding != binding) continue;
            out.when(runtime("inside", {in[0], size}), [&] {
                const Expr given = as_pixel(in[1]);
                store_pixel(
                    context_, out, output.resource, in[0],
                    out.let("pixel",
                            value.space == Space::whole ? given : runtime("finite", {given})));
            });
        }
        return {};
    }
    if (member.ends_with("res")) return member == "res" ? size : part(size, member[0] - 'x');
    const Reader& reader = readers_.at({id, binding});
    if (member == "tap") {
        const Size apron = stage.input(binding)->apron;
        const auto within = [&](int axis, int most) {
            return std::clamp(static_cast<int>(number_in(in[0], axis)), -most, most);
        };
        return narrowed(
            bound.taps[reader.phase].at({within(0, apron.width), within(1, apron.height)}),
            access.type);
    }
    if (member == "bufferIndex") return narrowed(call(reader.nearest, in), access.type);
    const Expr at =
        member == "bufferSample" ? in[0]
        : member == "imageSample"
            ? runtime("image_to_buffer", {across_overscan("with_overscan", in[0], context_), size})
            : runtime("texture_to_buffer", {in[0], size});
    return narrowed(call(reader.between, {at}), access.type);
}

Expr PhaseScope::bins(const Stage& stage, const Node& access, const Exprs& in, Builder& out) {
    const int binding = access.picks[0];
    const Expr count = integer(context_.graph.units[stage.step].binding(binding).bins);
    if (access.member == "getAt") {
        const ValueId value = stage.input(binding)->value;
        const Resource resource =
            context_.assembly.plan.resources[context_.fusion.resource_of.at(value)];
        const Expr counts = context_.assembly.memory(resource, uints());
        return call(build_function("bin_at", {{"bin", ints()}},
                                   [&](Builder&, const Exprs& bin) {
                                       return choose(is_within(bin[0], count),
                                                     index(counts, bin[0]), zero(uints()));
                                   }),
                    in);
    }
    for (const ValueId output : stage.outputs) {
        if (context_.graph.values[output].binding != binding || !parts_.bins.contains(output))
            continue;
        out.run(call(build_function("add_to_bin", {{"bin", ints()}, {"weight", uints()}},
                                    [&](Builder& code, const Exprs& given) {
                                        code.when(is_within(given[0], count), [&] {
                                            code.run(builtin(
                                                "atomic_add",
                                                {index(parts_.bins[output], given[0]), given[1]}));
                                        });
                                        return Expr();
                                    }),
                     in));
    }
    return {};
}

BoundStage PhaseScope::bind(StageId id) {
    const Stage& stage = context_.graph.stages[id];
    const Unit& unit = context_.graph.units[stage.step];
    BoundStage bound;
    for (const auto& [index, use] : unit.block(stage.block).uses) {
        const Binding& binding = unit.binding(index);
        if (binding.kind == Binding::Kind::layer && (use.reads_own || use.writes_own))
            bound.own[index] = per_item(binding.name, binding.type.in_code().with(4));
    }
    FunctionPtr code = with_taps(stage, tiled_windows(id), unit, context_.assembly,
                                 context_.request.widest_radius);
    code = bind_accesses(code, [&](const Node& access, const Exprs& in, Builder& out) {
        if (Expr known = context_.assembly.common(unit, access, in)) return known;
        if (access.picks[0] < 0) return position(stage, access.member);
        return unit.binding(access.picks[0]).kind == Binding::Kind::layer
                   ? layer(id, access, in, bound, out)
                   : bins(stage, access, in, out);
    });
    if (!context_.request.target.cpu) code = Pairing(pixel, pair).function(code);
    bound.code = make_function(stage.label, {}, {}, code->body);
    parts_.stage_names.push_back(stage.label);
    parts_.last_block = context_.graph.units[stage.step].block(stage.block).at;
    return bound;
}

}  // namespace baton::plan
