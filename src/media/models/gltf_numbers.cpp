// A glTF file's accessors: plain, sparse, or compressed by Draco.
#include <draco/compression/decode.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/limits.hpp"
#include "media/models/gltf_file.hpp"

namespace baton::media {
namespace {

template <class T>
double load(const unsigned char* at, bool normalised) {
    T value{};
    std::memcpy(&value, at, sizeof value);
    return normalised ? std::max(static_cast<double>(value) / std::numeric_limits<T>::max(), -1.0)
                      : value;
}

}  // namespace

std::vector<double> GltfFile::numbers(int view_index, std::size_t offset, std::size_t count,
                                      int components, int type, bool normalised) const {
    const tinygltf::BufferView& view = at(parts.bufferViews, view_index);
    const std::vector<unsigned char>& bytes = at(parts.buffers, view.buffer).data;
    const std::size_t size = type <= TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE    ? 1
                             : type <= TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ? 2
                                                                              : 4;
    const std::size_t stride = view.byteStride != 0 ? view.byteStride : size * components;
    if (count > 8 * limits::mesh_points || view.byteOffset > bytes.size() ||
        offset > bytes.size() ||
        (count > 0 &&
         view.byteOffset + offset + (count - 1) * stride + size * components > bytes.size())) {
        reject("an accessor runs past the end of its buffer");
    }
    const auto read = type == TINYGLTF_COMPONENT_TYPE_BYTE             ? load<std::int8_t>
                      : type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE  ? load<std::uint8_t>
                      : type == TINYGLTF_COMPONENT_TYPE_SHORT          ? load<std::int16_t>
                      : type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ? load<std::uint16_t>
                      : type == TINYGLTF_COMPONENT_TYPE_FLOAT          ? load<float>
                                                                       : load<std::uint32_t>;
    std::vector<double> values(count * components);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] =
            read(&bytes[view.byteOffset + offset + i / components * stride + i % components * size],
                 normalised && size < 4);
        if (!std::isfinite(values[i])) reject("it holds a number that is not finite");
    }
    return values;
}

std::vector<double> GltfFile::stored(const tinygltf::Accessor& a, int components) const {
    // Such an accessor is all zeros, and could be of any size in a file of a few bytes.
    if (a.bufferView < 0 && a.count > limits::mesh_points / 4) reject("an accessor has no data");
    std::vector<double> all = a.bufferView < 0 ? std::vector<double>(a.count * components)
                                               : numbers(a.bufferView, a.byteOffset, a.count,
                                                         components, a.componentType, a.normalized);
    const auto& s = a.sparse;
    if (!s.isSparse) return all;
    const auto places = numbers(s.indices.bufferView, s.indices.byteOffset, s.count, 1,
                                s.indices.componentType, false);
    const auto values = numbers(s.values.bufferView, s.values.byteOffset, s.count, components,
                                a.componentType, a.normalized);
    for (std::size_t i = 0; i < places.size(); ++i) {
        if (places[i] < 0 || places[i] >= static_cast<double>(a.count))
            reject("a sparse index is out of range");
        std::copy_n(&values[i * components], components,
                    &all[static_cast<std::size_t>(places[i]) * components]);
    }
    return all;
}

std::vector<double> GltfFile::accessor(int index, int components) {
    const tinygltf::Accessor& a = at(parts.accessors, index);
    const int held = tinygltf::GetNumComponentsInType(a.type);
    if (held < components) reject("an attribute has too few components");
    if (held > (components == 1 ? 1 : std::max(components, 4)))
        reject("an attribute has too many components");
    // Accessors can share their bytes, so the file's length is no bound on their sum.
    numbers_read_ += a.count * held;
    if (a.count > limits::mesh_points * (components == 1 ? 8 : 1) ||
        numbers_read_ > 24 * limits::mesh_points)
        too_large();
    std::vector<double> all = unpacked_.contains(index) ? unpacked_[index] : stored(a, held);
    const std::size_t count = all.size() / held;
    for (std::size_t i = 0; i < count * components; ++i)
        all[i] = all[i / components * held + i % components];
    all.resize(count * components);
    return all;
}

void GltfFile::unpack(const tinygltf::Primitive& primitive) {
    unpacked_.clear();
    const auto found = primitive.extensions.find("KHR_draco_mesh_compression");
    if (found == primitive.extensions.end()) return;
    const tinygltf::Value& packed = found->second;
    if (!packed.Has("bufferView") || !packed.Has("attributes"))
        reject("its Draco data is incomplete");
    const tinygltf::BufferView& view =
        at(parts.bufferViews, packed.Get("bufferView").GetNumberAsInt());
    const std::vector<unsigned char>& bytes = at(parts.buffers, view.buffer).data;
    if (view.byteOffset > bytes.size() || view.byteLength > bytes.size() - view.byteOffset)
        reject("its Draco data runs past the end of its buffer");
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(bytes.data()) + view.byteOffset, view.byteLength);
    const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) reject("its Draco data is damaged: " + decoded.status().error_msg_string());
    const draco::Mesh& mesh = *decoded.value();
    numbers_read_ += mesh.num_faces();
    if (mesh.num_points() > limits::mesh_points || numbers_read_ > 24 * limits::mesh_points)
        too_large();

    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex& corner : mesh.face(face))
            unpacked_[primitive.indices].push_back(corner.value());
    }
    for (const auto& [semantic, index] : primitive.attributes) {
        if (!packed.Get("attributes").Has(semantic)) continue;
        const draco::PointAttribute* from =
            mesh.GetAttributeByUniqueId(packed.Get("attributes").Get(semantic).GetNumberAsInt());
        const tinygltf::Accessor& a = at(parts.accessors, index);
        const int held = tinygltf::GetNumComponentsInType(a.type);
        if (from == nullptr || held < 1 || held > 4) reject("its Draco data lacks " + semantic);
        // Draco scales only the integers that it was told are normalised.
        const bool is_signed = a.componentType == TINYGLTF_COMPONENT_TYPE_BYTE ||
                               a.componentType == TINYGLTF_COMPONENT_TYPE_SHORT;
        const bool scales =
            a.normalized && !from->normalized() && from->data_type() != draco::DT_FLOAT32;
        const double most =
            scales
                ? std::exp2(8 * draco::DataTypeLength(from->data_type()) - (is_signed ? 1 : 0)) - 1
                : 1;
        std::vector<double>& values = unpacked_[index];
        for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
            std::array<float, 4> value{};
            from->ConvertValue(from->mapped_index(point), 4, value.data());
            for (int c = 0; c < held; ++c)
                values.push_back(std::isfinite(value[c]) ? value[c] / most : 0);
        }
    }
}

}  // namespace baton::media
