#include "compiler/plan/given_values.hpp"

#include "compiler/plan/layer_ranges.hpp"

namespace baton::plan {

ValueId GivenValues::of(Resource resource, bool trusted, bool as_data) {
    const bool data = as_data || channel_count(resource.format) < 3 ||
                      is_surface_layer(resource.name) || resource.format.space == data_space;
    const Space own = working_space(resource.format);
    const Space space = data && own != Space::whole ? Space::data : own;
    const std::tuple key{resource.role, resource.name, space};
    if (const auto known = given_.find(key); known != given_.end()) return known->second;
    resource.element_bytes = PixelLayout(resource.format).bytes();
    return given_[key] = graph_.add({.kind = Value::Kind::given,
                                     .label = resource.name,
                                     .extent = resource.extent,
                                     .space = space,
                                     .format = resource.format,
                                     .range = stored_range(resource.format, trusted),
                                     .resource = resource});
}

std::optional<ValueId> GivenValues::supplied(const effect::Edge& edge) {
    const std::string& name = edge.name;
    if (const auto picture = request_.pictures.find(name); picture != request_.pictures.end()) {
        Extent extent;
        if (!picture->second.frame_sized) {
            extent.base =
                compose(lang::ints(2),
                        {assembly_.input({HostValue::Kind::width, name}, name + "_width"),
                         assembly_.input({HostValue::Kind::height, name}, name + "_height")});
        }
        return of({.role = Resource::Role::picture,
                   .name = name,
                   .format = picture->second.format,
                   .extent = extent},
                  false, edge.as_data);
    }
    if (const auto input = request_.inputs.find(name); input != request_.inputs.end()) {
        const auto& [format, size] = input->second;
        return of({.role = Resource::Role::input,
                   .name = name,
                   .format = format,
                   .extent = size.empty() ? Extent{} : Extent::fixed(size)},
                  false, edge.as_data);
    }
    return name == blue_noise_name ? std::optional(blue_noise()) : std::nullopt;
}

ValueId GivenValues::blue_noise() {
    const ValueId noise = of({.role = Resource::Role::picture,
                              .name = std::string(blue_noise_name),
                              .format = Format::r32f,
                              .extent = Extent::fixed({blue_noise_side, blue_noise_side})});
    graph_.values[noise].range = stored_range(Format::rgba8, true);
    return noise;
}

}  // namespace baton::plan
