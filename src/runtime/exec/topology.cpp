#include "runtime/exec/topology.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/limits.hpp"

namespace baton::runtime {
namespace {

template <class T>
std::vector<std::byte> bytes_of(const std::vector<T>& values) {
    const auto bytes = std::as_bytes(std::span(values));
    return {bytes.begin(), bytes.end()};
}

/// For each corner at a point: the face's next point, then its previous one.
std::vector<std::int32_t> corners_of(const Mesh& mesh) {
    const std::size_t points = mesh.point_count();
    std::vector<std::int32_t> array(points + 1 + 2 * mesh.indices.size());
    array[0] = static_cast<std::int32_t>(points) + 1;
    for (const std::uint32_t point : mesh.indices) array[point + 1] += 2;
    const std::span offsets = std::span(array).first(points + 1);
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

    std::vector<std::int32_t> next(offsets.begin(), offsets.end());
    const auto sides = static_cast<std::size_t>(mesh.face_size);
    for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
        const std::size_t face = i - i % sides;
        for (const std::size_t step : {std::size_t{1}, sides - 1}) {
            array[next[mesh.indices[i]]++] =
                static_cast<std::int32_t>(mesh.indices[face + (i + step) % sides]);
        }
    }
    return array;
}

/// The points that share an edge with each point, in rising order.
std::vector<std::int32_t> neighbours_of(const Mesh& mesh) {
    std::vector<std::int32_t> corners = corners_of(mesh);
    const std::size_t points = mesh.point_count();
    std::vector<std::int32_t> array(points + 1);
    for (std::size_t point = 0; point < points; ++point) {
        array[point] = static_cast<std::int32_t>(array.size());
        const auto first = corners.begin() + corners[point];
        const auto last = corners.begin() + corners[point + 1];
        std::sort(first, last);
        array.insert(array.end(), first, std::unique(first, last));
    }
    array[points] = static_cast<std::int32_t>(array.size());
    return array;
}

}  // namespace

void check_mesh(const Mesh& mesh) {
    const std::size_t points = mesh.point_count();
    if (points == 0 || mesh.attributes.at("P").components != 3)
        bad_input("the mesh has no points in 'P'");
    if (points > limits::mesh_points || mesh.indices.size() > 8 * limits::mesh_points) {
        bad_input("the mesh is too large; the limit is {} points", limits::mesh_points);
    }
    for (const auto& [name, attribute] : mesh.attributes) {
        if (attribute.components < 1 || attribute.components > 4 ||
            attribute.values.size() != points * attribute.components) {
            bad_input("the mesh's '{}' must have 1 to 4 values for each of its {} points", name,
                      points);
        }
    }
    if ((mesh.face_size != 3 && mesh.face_size != 4) || mesh.indices.size() % mesh.face_size != 0 ||
        std::ranges::any_of(mesh.indices, [&](std::uint32_t index) { return index >= points; })) {
        bad_input("the mesh's indices must be whole triangles or quads of its own points");
    }
}

std::vector<std::byte> rest_attribute(const Mesh& mesh, const plan::Resource& resource) {
    if (resource.name == plan::corners_name) return bytes_of(corners_of(mesh));
    if (resource.name == plan::neighbours_name) return bytes_of(neighbours_of(mesh));
    const Attribute& attribute = mesh.attributes.at(resource.name);
    if (resource.element_bytes == attribute.components * sizeof(double))
        return bytes_of(attribute.values);
    return bytes_of(std::vector<float>(attribute.values.begin(), attribute.values.end()));
}

}  // namespace baton::runtime
