// Which textures and buffers cross in each hand-over.
#include <algorithm>

#include "core/format.hpp"
#include "runtime/hosts/gl_host.hpp"

namespace baton::runtime {
namespace {

/// It follows from the settings alone, so that a renderer's shaders need not know the chain.
int attachment_of(const std::string& name, const std::map<std::string, InputLayer>& inputs) {
    constexpr std::array<std::string_view, 3> fixed{"depth", "normal", "motion"};
    const auto place = [&](std::string_view each) {
        return std::ranges::find(fixed, each) - fixed.begin();
    };
    if (!inputs.at(name).size.empty()) return -1;
    if (place(name) < 3) return 1 + static_cast<int>(place(name));
    const auto before = std::count_if(inputs.begin(), inputs.find(name), [&](const auto& other) {
        return place(other.first) == 3 && other.second.size.empty();
    });
    return before < 4 ? 4 + static_cast<int>(before) : -1;
}

interop::Share result_share(const ImageDescription& format, Size size) {
    if (fits_texture(format)) return {.to_gl = true, .format = format, .size = size};
    // GLSL writes a buffer in whole words.
    return {.to_gl = true, .size = size, .buffer_bytes = (byte_count(format, size) + 3) / 4 * 4};
}

}  // namespace

interop::RingShape ring_shape(const Build& build, const Jobs& jobs, Size size, Size result) {
    const Settings& settings = build.settings;
    const plan::Plan& plan = jobs[0]->plan();
    interop::RingShape shape{.choice = build.selection.choice,
                             .slots = settings.in_flight,
                             .z_buffer = settings.z_buffer && !settings.from_memory,
                             .padded = build.request.padded,
                             .borrows = plan.natives.empty()};
    std::vector<interop::Share>& shares = shape.shares;
    if (!settings.from_memory)
        shares.push_back(
            {.to_device = true, .to_gl = plan.in_place, .format = settings.format, .size = size});
    if (!plan.in_place) shares.push_back(result_share(settings.out_format, result));
    shape.result = shares.size() - 1;

    shape.first_input = shares.size();
    const std::map<std::string, InputLayer>& inputs = build.request.inputs;
    for (const plan::Resource& resource :
         settings.from_memory ? std::vector<plan::Resource>() : plan.inputs()) {
        const InputLayer& input = inputs.at(resource.name);
        const bool drawn = settings.inputs.contains(resource.name) || settings.has_depth;
        shares.push_back({.to_device = true,
                          .format = input.format,
                          .size = input.size.empty() ? size : input.size});
        shape.inputs.push_back({resource.name, input.format, !drawn,
                                drawn ? attachment_of(resource.name, inputs) : -1,
                                input.size.empty()});
    }

    shape.first_product = shares.size();
    for (const auto& producer : std::span(jobs).subspan(1)) {
        if (producer->plan().uses(plan::Resource::Role::vertices)) {
            shares.push_back(
                {.to_gl = true, .buffer_bytes = producer->size().area() * 9 * sizeof(float)});
        } else {
            shares.push_back({.to_gl = true, .format = Format::rgba16f, .size = producer->size()});
        }
    }
    return shape;
}

}  // namespace baton::runtime
