// A pass of somebody else's shader, as a kernel of the gl back end.
#include <algorithm>

#include "compiler/plan/pixel_kernel.hpp"

namespace baton::plan {

void add_drawing(const KernelContext& context) {
    const Phase& root = context.fusion.phases[context.group.root];
    const Stage& stage = context.graph.stages[root.stages[0]];
    const effect::Pass& pass = context.graph.block_of(stage).pass.value();
    Assembly& assembly = context.assembly;
    const bool is_drawn = pass.shader->block.empty();
    Kernel kernel{.name = stage.label,
                  .kind = Kernel::Kind::drawing,
                  .stages = {stage.label},
                  .grid = stage.extent,
                  .block = is_drawn ? Size{1, 1} : pass.shader->block};
    Drawing drawing{pass.shader, {}};
    for (const auto& [binding, sampling] : pass.samplers) {
        drawing.units.push_back({.kind = GlUnit::Kind::sampled,
                                 .index = static_cast<int>(kernel.arguments.size()),
                                 .sampling = sampling});
        kernel.arguments.push_back(
            {context.fusion.resource_of.at(stage.input(binding)->value), true, false});
    }
    Exprs uniforms = stage.uniforms;
    if (const std::vector<lang::Location>& loops = drawing.shader->loops; !loops.empty()) {
        uniforms.at(effect::Pass::first_loop) = lang::integer(assembly.add_guarded_loops(loops));
        drawing.units.push_back({GlUnit::Kind::storage});
        kernel.arguments.push_back({assembly.overrun_resource(), true, true});
    }
    drawing.units.push_back(
        is_drawn ? GlUnit{GlUnit::Kind::target}
                 : GlUnit{GlUnit::Kind::image, 0, context.graph.values[root.value()].format});
    kernel.arguments.push_back({root.outputs[0].resource, false, true});
    for (const Expr& uniform : uniforms) assembly.add_field(kernel, uniform);
    std::vector<Drawing>& shaders = assembly.plan.shaders;
    kernel.entry = static_cast<int>(std::ranges::find(shaders, drawing) - shaders.begin());
    if (kernel.entry == std::ssize(shaders)) shaders.push_back(std::move(drawing));
    assembly.plan.kernels.push_back(std::move(kernel));
}

}  // namespace baton::plan
