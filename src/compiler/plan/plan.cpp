#include "compiler/plan/plan.hpp"

#include <algorithm>

#include "compiler/plan/pixel_kernel.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::plan {
namespace {

/// The kernels of a step's middle round are launched again for each further iteration.
std::vector<Launch> launches_of(const Graph& graph, const Fusion& fusion,
                                std::vector<Resource>& resources) {
    std::vector<Launch> launches;
    for (int first = 0, end = 0; first < std::ssize(fusion.groups); first = end) {
        const Round round = fusion.groups[first].round;
        while (end < std::ssize(fusion.groups) && fusion.groups[end].round == round) ++end;
        Swaps swaps;
        const bool repeats = round.kind == Round::Kind::middle;
        for (const auto& [before, after] : graph.carried) {
            if (!repeats || !graph.values[before].live || graph.values[before].step != round.step)
                continue;
            swaps.emplace_back(add_resource(resources, graph.values[before].resource.value()),
                               add_resource(resources, graph.values[after].resource.value()));
        }
        const int passes = repeats ? graph.units[round.step].instance->iterations - 2 : 1;
        for (int iteration = 1; iteration <= passes; ++iteration) {
            for (int kernel = first; kernel < end; ++kernel) {
                launches.push_back({kernel, iteration});
                if (kernel == first && iteration > 1) launches.back().swaps = swaps;
            }
        }
    }
    return launches;
}

/// Says when the group's kernel is skipped, and how it is repeated.
void add_control(Kernel& kernel, const KernelContext& context) {
    const Graph& graph = context.graph;
    const Phase& root = context.fusion.phases[context.group.root];
    const Value& made = graph.values[root.value()];
    kernel.gates = made.gates;
    if (made.cached && !root.outputs[0].is_result) kernel.caches = made.step;
    for (const Phase& phase : context.fusion.phases) {
        for (const Output& output : phase.outputs) {
            if (phase.group != root.group || output.resource < 0) continue;
            const Gates& own = graph.values[output.value].gates;
            std::erase_if(kernel.gates, [&](const Gate& gate) { return !own.contains(gate); });
        }
    }
    if (root.stages.empty() || !graph.stages[root.stages[0]].repeats) return;
    const Stage& stage = graph.stages[root.stages[0]];
    Kernel::Repeats repeats{stage.repeats,
                            limits::iterations / graph.units[stage.step].instance->iterations,
                            graph.block_of(stage).at};
    for (const auto& [before, after] : stage.swaps) {
        if (graph.values[before].live)
            repeats.swaps.emplace_back(context.fusion.resource_of.at(before),
                                       context.fusion.resource_of.at(after));
    }
    kernel.repeats = std::move(repeats);
}

}  // namespace

std::string Kernel::label() const {
    return stages.empty() ? "copy" : join(stages, " > ");
}

std::vector<Resource> Plan::inputs() const {
    std::vector<Resource> found = resources;
    std::erase_if(found, [](const Resource& each) { return each.role != Resource::Role::input; });
    return found;
}

bool Plan::uses(Resource::Role role) const {
    return std::ranges::find(resources, role, &Resource::role) != resources.end();
}

Plan plan_pixels(const PixelRequest& request) {
    Assembly assembly(request.target, request.schedule.bake_radius);
    Plan& plan = assembly.plan;
    const Graph graph = build_graph(request, assembly);
    const Fusion fusion = fuse(graph, request, plan.resources);
    plan.images = request.images;
    plan.in_place = fusion.in_place;
    plan.result = graph.values[graph.result].extent;
    for (const Group& group : fusion.groups) {
        const std::vector<StageId>& stages = fusion.phases[group.root].stages;
        const effect::Block* first =
            stages.empty() ? nullptr : &graph.block_of(graph.stages[stages[0]]);
        const KernelContext context{request, graph, fusion, group, assembly};
        if (first != nullptr && first->is_opaque()) {
            (first->pass ? add_drawing : add_native_kernel)(context);
        } else {
            add_pixel_kernel(context);
        }
        add_control(plan.kernels.back(), context);
    }
    plan.launches = launches_of(graph, fusion, plan.resources);
    return std::move(plan);
}

}  // namespace baton::plan
