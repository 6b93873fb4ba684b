// A `#launch` or a `#call`, as a kernel whose fields say how to make it; see `Native`.
#include "baton/native.hpp"
#include "compiler/plan/pixel_kernel.hpp"

#include <algorithm>

namespace baton::plan {

void add_native_kernel(const KernelContext& context) {
    const Graph& graph = context.graph;
    const Stage& stage = graph.stages[context.fusion.phases[context.group.root].stages[0]];
    const Unit& unit = graph.units[stage.step];
    const effect::Call& call = graph.block_of(stage).call.value();
    Assembly& assembly = context.assembly;
    Kernel kernel{.name = call.function.empty() ? stage.label : call.function,
                  .entry = static_cast<int>(assembly.plan.natives.size()),
                  .kind = Kernel::Kind::native,
                  .stages = {stage.label},
                  .grid = stage.extent,
                  .block = {1, 1}};
    const auto add_size = [&](const Extent& extent) {
        for (const int side : {0, 1}) assembly.add_field(kernel, part(assembly.size(extent), side));
    };
    const auto on_host = [&](const lang::Node& access, const Exprs& in, Builder&) {
        if (Expr known = assembly.common(unit, access, in)) return known;
        const Expr size =
            assembly.size(access.picks[0] < 0 ? stage.extent : stage.sizes.at(access.picks[0]));
        return access.member == "res" ? size : part(size, access.member == "xres" ? 0 : 1);
    };
    const auto add_numbers = [&](const Exprs& numbers) {
        for (const Expr& number : numbers)
            assembly.add_field(kernel, bind_accesses(number, on_host));
    };

    add_size(stage.extent);
    add_numbers(call.grid);
    add_numbers(call.block);
    if (call.shared) add_numbers({call.shared});
    for (const effect::Call::Argument& argument : call.arguments) {
        add_numbers(argument.numbers);
        if (argument.binding < 0) continue;
        if (unit.binding(argument.binding).kind == effect::Binding::Kind::buffer) {
            kernel.arguments.push_back(
                {assembly.table_resource(unit, argument.binding), true, false});
            continue;
        }
        const Input* input = stage.input(argument.binding);
        const auto output = std::ranges::find(stage.outputs, argument.binding,
                                              [&](ValueId id) { return graph.values[id].binding; });
        const bool is_written = output != stage.outputs.end();
        const ValueId value = is_written ? *output : input->value;
        kernel.arguments.push_back(
            {context.fusion.resource_of.at(value), input != nullptr, is_written});
        add_size(graph.values[value].extent);
    }
    const auto& callback = unit.effect().callback;
    assembly.plan.animated |= callback && callback->animated;
    assembly.plan.natives.push_back(
        {{unit.instance->effect, &unit.effect()}, call.index, unit.step});
    assembly.plan.kernels.push_back(std::move(kernel));
}

}  // namespace baton::plan
