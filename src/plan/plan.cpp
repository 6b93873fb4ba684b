#include "plan/plan.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "plan/pixel_kernel.hpp"

namespace baton::plan {

std::string Kernel::label() const {
    return stages.empty() ? "copy" : join(stages, " > ");
}

bool Plan::uses(Resource::Role role) const {
    return std::ranges::find(resources, role, &Resource::role) != resources.end();
}

Size size_of(const Extent& extent, Size frame) {
    if (!extent.fixed.empty()) return extent.fixed;
    const int scale = extent.downscale;
    return {(frame.width + scale - 1) / scale, (frame.height + scale - 1) / scale};
}

std::size_t bytes_moved(const Plan& plan, const Kernel& kernel, Size frame) {
    std::size_t bytes = 0;
    for (const Argument& argument : kernel.arguments) {
        const Resource& resource = plan.resources[argument.resource];
        const int directions = (argument.read ? 1 : 0) + (argument.written ? 1 : 0);
        bytes += size_of(resource.extent, frame).area() * resource.element_bytes * directions;
    }
    return bytes;
}

Plan plan_pixels(const PixelRequest& request) {
    const Graph graph = build_graph(request);
    Fusion fusion = fuse(graph, request);

    Plan plan;
    plan.for_cpu = request.target.cpu;
    plan.images = request.images;
    plan.in_place = fusion.in_place;
    plan.resources = fusion.resources;
    std::set<int> steps_used;
    for (const Phase& phase : fusion.phases) {
        for (const int stage : phase.stages) steps_used.insert(graph.values[stage].step);
    }
    Writer code;
    for (const int step : steps_used) code.add_helpers(graph.units[step]);
    for (const Group& group : fusion.groups) {
        plan.launches.push_back({.kernel = static_cast<int>(plan.kernels.size())});
        plan.kernels.push_back(write_pixel_kernel({request, graph, fusion, group}, plan, code));
    }
    plan.code = std::move(code.tokens);
    return plan;
}

}  // namespace baton::plan
