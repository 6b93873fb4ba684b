// A pass of somebody's fragment shader, as a kernel that the gl back end draws.
#include <algorithm>

#include "compiler/plan/pixel_kernel.hpp"

namespace baton::plan {

void add_drawing(const KernelContext& context) {
    const Phase& root = context.fusion.phases[context.group.root];
    const Stage& stage = context.graph.stages[root.stages[0]];
    const Unit& unit = context.graph.units[stage.step];
    const effect::Pass& pass = context.graph.block_of(stage).pass.value();
    Assembly& assembly = context.assembly;
    Kernel kernel{.name = stage.label,
                  .kind = Kernel::Kind::drawing,
                  .stages = {stage.label},
                  .grid = stage.extent,
                  .block = {1, 1}};
    Drawing drawing{unit.effect().shader, {}};
    for (const int binding : pass.samplers) {
        const ValueId value = stage.input(binding)->value;
        drawing.units.push_back({.kind = GlUnit::Kind::sampled,
                                 .index = static_cast<int>(kernel.arguments.size()),
                                 .mipmapped = unit.binding(binding).texture == Texture::mipmapped,
                                 .repeats = unit.binding(binding).border == effect::Border::wrap});
        kernel.arguments.push_back({context.fusion.resource_of.at(value), true, false});
    }
    Exprs uniforms = pass.uniforms;
    if (const std::vector<lang::Location>& loops = drawing.shader->loops; !loops.empty()) {
        uniforms.at(effect::Pass::first_loop) = lang::integer(assembly.add_guarded_loops(loops));
        drawing.units.push_back({GlUnit::Kind::storage});
        kernel.arguments.push_back({assembly.overrun_resource(), true, true});
    }
    drawing.units.push_back({GlUnit::Kind::target});
    kernel.arguments.push_back({root.outputs[0].resource, false, true});
    for (const Expr& uniform : uniforms) {
        assembly.add_field(
            kernel,
            bind_accesses(uniform, [&](const lang::Node& access, const Exprs& in, Builder&) {
                const Expr known = assembly.common(unit, access, in);
                return known ? known
                             : part(assembly.size(stage.extent), access.member == "xres" ? 0 : 1);
            }));
    }
    std::vector<Drawing>& shaders = assembly.plan.shaders;
    kernel.entry = static_cast<int>(std::ranges::find(shaders, drawing.shader, &Drawing::shader) -
                                    shaders.begin());
    if (kernel.entry == std::ssize(shaders)) shaders.push_back(std::move(drawing));
    assembly.plan.kernels.push_back(std::move(kernel));
}

}  // namespace baton::plan
