// glTF and GLB, flattened into one mesh. tinygltf checks few indices, so every one is checked here.
#include <tiny_gltf.h>

#include <algorithm>
#include <cstring>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numeric>

#include "core/assert.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "io/model.hpp"
#include "io/picture.hpp"

namespace baton::io {
namespace {

constexpr std::string_view supported_extensions =
    "KHR_materials_emissive_strength KHR_mesh_quantization";

template <class T>
double load(const unsigned char* at, bool normalised) {
    T value{};
    std::memcpy(&value, at, sizeof value);
    return normalised ? std::max(static_cast<double>(value) / std::numeric_limits<T>::max(), -1.0)
                      : value;
}

class Flattener {
public:
    Flattener(const tinygltf::Model& file, std::string name) : file_(file), name_(std::move(name)) {
        for (const char* attribute : {"P", "N", "Cd"}) model.mesh.attributes[attribute];
        model.mesh.attributes["uv"].components = 2;
    }

    void add_node(int index, const glm::dmat4& parent, int depth) {
        if (depth > limits::nesting || ++nodes_ > limits::mesh_points / 16)
            reject("its nodes form a loop, or are too many");
        const tinygltf::Node& node = at(file_.nodes, index);
        glm::dmat4 world =
            node.matrix.size() == 16 ? parent * glm::make_mat4(node.matrix.data()) : parent;
        if (node.translation.size() == 3)
            world = glm::translate(world, glm::make_vec3(node.translation.data()));
        if (const auto& q = node.rotation; q.size() == 4)
            world *= glm::mat4_cast(glm::dquat(q[3], q[0], q[1], q[2]));
        if (node.scale.size() == 3) world = glm::scale(world, glm::make_vec3(node.scale.data()));
        if (node.mesh >= 0) {
            for (const tinygltf::Primitive& primitive : at(file_.meshes, node.mesh).primitives)
                add_primitive(primitive, world);
        }
        for (const int child : node.children) add_node(child, world, depth + 1);
    }

    template <class T>
    [[nodiscard]] const T& at(const std::vector<T>& list, int index) const {
        if (index < 0 || index >= std::ssize(list))
            reject("it refers to something that it does not have");
        return list[index];
    }

    Model model;

private:
    [[noreturn]] void reject(std::string_view why) const {
        bad_input("{}: cannot use this model: {}", name_, why);
    }

    [[nodiscard]] std::vector<double> numbers(int view_index, std::size_t offset, std::size_t count,
                                              int components, int type, bool normalised) const {
        const tinygltf::BufferView& view = at(file_.bufferViews, view_index);
        const std::vector<unsigned char>& bytes = at(file_.buffers, view.buffer).data;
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
            values[i] = read(
                &bytes[view.byteOffset + offset + i / components * stride + i % components * size],
                normalised && size < 4);
            if (!std::isfinite(values[i])) reject("it holds a number that is not finite");
        }
        return values;
    }

    /// The first `components` of each element.
    [[nodiscard]] std::vector<double> accessor(int index, int components) const {
        const tinygltf::Accessor& a = at(file_.accessors, index);
        const int stored = tinygltf::GetNumComponentsInType(a.type);
        if (stored < components) reject("an attribute has too few components");
        if (stored > (components == 1 ? 1 : 4)) reject("an attribute has too many components");
        // Such an accessor is all zeros, and could be of any size in a file of a few bytes.
        if (a.bufferView < 0 && (!a.sparse.isSparse || a.count > limits::mesh_points / 4))
            reject("an accessor has no data");
        if (a.count > limits::mesh_points * (components == 1 ? 8 : 1)) too_large();
        std::vector<double> all = a.bufferView < 0 ? std::vector<double>(a.count * stored)
                                                   : numbers(a.bufferView, a.byteOffset, a.count,
                                                             stored, a.componentType, a.normalized);
        if (const auto& s = a.sparse; s.isSparse) {
            const auto places = numbers(s.indices.bufferView, s.indices.byteOffset, s.count, 1,
                                        s.indices.componentType, false);
            const auto values = numbers(s.values.bufferView, s.values.byteOffset, s.count, stored,
                                        a.componentType, a.normalized);
            for (std::size_t i = 0; i < places.size(); ++i) {
                if (places[i] < 0 || places[i] >= static_cast<double>(a.count))
                    reject("a sparse index is out of range");
                std::copy_n(&values[i * stored], stored,
                            &all[static_cast<std::size_t>(places[i]) * stored]);
            }
        }
        for (std::size_t i = 0; i < a.count * components; ++i)
            all[i] = all[i / components * stored + i % components];
        all.resize(a.count * components);
        return all;
    }

    [[noreturn]] void too_large() const {
        reject(fmt::format("it is too large; the limit is {} points", limits::mesh_points));
    }

    [[nodiscard]] std::vector<std::uint32_t> triangles(const tinygltf::Primitive& primitive,
                                                       std::size_t points) const {
        std::vector<double> order(points);
        std::iota(order.begin(), order.end(), 0);
        if (primitive.indices >= 0) order = accessor(primitive.indices, 1);
        std::vector<std::uint32_t> corners;
        const bool list = primitive.mode == TINYGLTF_MODE_TRIANGLES;
        for (std::size_t i = 0; i + 2 < order.size(); i += list ? 3 : 1) {
            const bool odd = primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2 == 1;
            for (const std::size_t k : {primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i,
                                        i + (odd ? 2 : 1), i + (odd ? 1 : 2)}) {
                if (order[k] < 0 || order[k] >= static_cast<double>(points))
                    reject("an index names no point");
                corners.push_back(static_cast<std::uint32_t>(order[k]));
            }
        }
        return corners;
    }

    int texture(int index) {
        if (index < 0 || at(file_.textures, index).source < 0) return -1;
        const auto [known, fresh] =
            textures_.try_emplace(index, static_cast<int>(model.textures.size()));
        if (!fresh) return known->second;
        const tinygltf::Texture& source = file_.textures[index];
        const tinygltf::Image& stored = at(file_.images, source.source);
        const std::string label =
            fmt::format("{}: image {} {}", name_, source.source, stored.uri.substr(0, 80));
        if (stored.image.empty()) bad_input("{}: it is missing or unreadable", label);
        Image image = convert(
            decode_picture({stored.image.begin(), stored.image.end()}, label).image, Format::rgba8);
        flip_rows(image);
        const tinygltf::Sampler sampler =
            source.sampler < 0 ? tinygltf::Sampler() : at(file_.samplers, source.sampler);
        model.textures.push_back({std::move(image), {sampler.wrapS, sampler.wrapT}});
        return known->second;
    }

    Material material(int index) {
        if (index < 0) return {};
        const tinygltf::Material& from = at(file_.materials, index);
        const tinygltf::PbrMetallicRoughness& pbr = from.pbrMetallicRoughness;
        Material to{.metallic = static_cast<float>(pbr.metallicFactor),
                    .roughness = static_cast<float>(pbr.roughnessFactor),
                    .cutoff = from.alphaMode == "OPAQUE" ? 0 : static_cast<float>(from.alphaCutoff),
                    .colour_texture = texture(pbr.baseColorTexture.index),
                    .metal_rough_texture = texture(pbr.metallicRoughnessTexture.index),
                    .emission_texture = texture(from.emissiveTexture.index),
                    .normal_texture = texture(from.normalTexture.index)};
        if (pbr.baseColorFactor.size() == 4)
            std::copy_n(pbr.baseColorFactor.begin(), 4, to.colour.begin());
        const auto boost = from.extensions.find("KHR_materials_emissive_strength");
        const bool boosted =
            boost != from.extensions.end() && boost->second.Has("emissiveStrength");
        for (std::size_t c = 0; from.emissiveFactor.size() == 3 && c < 3; ++c) {
            to.emission[c] = static_cast<float>(
                from.emissiveFactor[c] *
                (boosted ? boost->second.Get("emissiveStrength").GetNumberAsDouble() : 1));
        }
        return to;
    }

    void add_primitive(const tinygltf::Primitive& primitive, const glm::dmat4& world) {
        if (primitive.mode < TINYGLTF_MODE_TRIANGLES ||
            !primitive.attributes.contains("POSITION")) {
            if (!std::exchange(skipped_, true))
                model.warnings.push_back(name_ + ": points and lines are not drawn");
            return;
        }
        std::vector<double> positions = accessor(primitive.attributes.at("POSITION"), 3);
        const std::size_t points = positions.size() / 3;
        const std::size_t base = model.mesh.point_count();
        if (base + points > limits::mesh_points ||
            model.mesh.indices.size() > 8 * limits::mesh_points)
            too_large();
        const auto attribute = [&](const char* name, int components, double otherwise) {
            const auto found = primitive.attributes.find(name);
            if (found == primitive.attributes.end())
                return std::vector<double>(points * components, otherwise);
            std::vector<double> values = accessor(found->second, components);
            if (values.size() != points * components) reject("its attributes differ in length");
            return values;
        };
        // A normal of zero asks for flat shading.
        std::vector<double> normals = attribute("NORMAL", 3, 0);
        const glm::dmat3 turn = glm::transpose(glm::inverse(glm::dmat3(world)));
        for (std::size_t i = 0; i < positions.size(); i += 3) {
            const glm::dvec4 p = world * glm::dvec4(glm::make_vec3(&positions[i]), 1);
            const glm::dvec3 n = turn * glm::make_vec3(&normals[i]);
            std::copy_n(&p.x, 3, &positions[i]);
            const glm::dvec3 unit = glm::length(n) > 0 ? glm::normalize(n) : glm::dvec3(0);
            std::copy_n(&unit.x, 3, &normals[i]);
        }
        const auto append = [&](const char* name, const std::vector<double>& values) {
            std::vector<double>& all = model.mesh.attributes[name].values;
            all.insert(all.end(), values.begin(), values.end());
        };
        append("P", positions);
        append("N", normals);
        append("Cd", attribute("COLOR_0", 3, 1));
        append("uv", attribute("TEXCOORD_0", 2, 0));

        std::vector<std::uint32_t> corners = triangles(primitive, points);
        for (std::size_t i = 0; glm::determinant(world) < 0 && i < corners.size(); i += 3)
            std::swap(corners[i], corners[i + 1]);
        model.parts.push_back(
            {model.mesh.indices.size(), corners.size(), material(primitive.material)});
        for (const std::uint32_t corner : corners)
            model.mesh.indices.push_back(static_cast<std::uint32_t>(base) + corner);
    }

    const tinygltf::Model& file_;
    std::string name_;
    std::map<int, int> textures_;
    std::size_t nodes_ = 0;
    bool skipped_ = false;
};

/// Keeps an image's bytes as they are, so that it goes through the same checks as any picture.
bool keep_encoded(tinygltf::Image* image, int, std::string*, std::string*, int, int,
                  const unsigned char* bytes, int size, void*) {
    image->image.assign(bytes, bytes + size);
    return true;
}

/// tinygltf looks for a model's files under the folder that it is given, and then under ".". This
/// stands for the model's folder, so that the second try can be told apart and refused.
constexpr std::string_view own_folder = "model/";

struct SideFiles {
    Path folder;
    std::vector<Path> read{};
};

/// tinygltf has turned each + of the URI into a space, as if it came from a web form.
std::string find_beside(const std::string& asked, void* files) {
    if (!asked.starts_with(own_folder)) return "";
    const auto blurred = [](std::string name) {
        std::ranges::replace(name, '+', ' ');
        return name;
    };
    Path path = static_cast<const SideFiles*>(files)->folder;
    std::error_code missing;
    for (const Path& part : Path(asked.substr(own_folder.size())).relative_path()) {
        path /= part;
        if (std::filesystem::exists(path, missing)) continue;
        for (const auto& entry : std::filesystem::directory_iterator(path.parent_path(), missing)) {
            if (blurred(entry.path().filename()) == blurred(part)) path = entry.path();
        }
    }
    return path;
}

/// It does not throw, because an image matters only if a material uses it.
bool read_within_limit(std::vector<unsigned char>* to, std::string* why, const std::string& path,
                       void* files) {
    try {
        static_cast<SideFiles*>(files)->read.emplace_back(path);
        const std::string bytes = read_file(path, limits::file_bytes);
        to->assign(bytes.begin(), bytes.end());
        return true;
    } catch (const Error& error) {
        *why = error.what();
        return false;
    }
}

/// A template, because the members of `Callbacks` depend on tinygltf's version. Newer ones keep
/// their own callbacks, and with them neither limit nor folder, if any of these is null.
template <class Callbacks, class Loader>
void use_side_files(Loader& loader, SideFiles& files) {
    Callbacks callbacks{};
    callbacks.FileExists = tinygltf::FileExists;
    callbacks.ExpandFilePath = find_beside;
    callbacks.ReadWholeFile = read_within_limit;
    callbacks.WriteWholeFile = tinygltf::WriteWholeFile;
    callbacks.user_data = &files;
    if constexpr (requires { callbacks.GetFileSizeInBytes; }) {
        // The size is checked by `read_within_limit`, whose message names the limit.
        callbacks.GetFileSizeInBytes = [](std::size_t* size, std::string*, const std::string&,
                                          void*) {
            *size = 0;
            return true;
        };
    }
    if constexpr (std::is_void_v<decltype(loader.SetFsCallbacks(callbacks))>) {
        loader.SetFsCallbacks(callbacks);
    } else if (!loader.SetFsCallbacks(callbacks)) {
        bug("tinygltf refused the callbacks");
    }
}

}  // namespace

Model read_model(const Path& path) {
    const std::string bytes = read_file(path, limits::file_bytes);
    const std::string name = path.string();
    tinygltf::TinyGLTF loader;
    loader.SetImageLoader(keep_encoded, nullptr);
    SideFiles side_files{std::filesystem::absolute(path).parent_path()};
    use_side_files<tinygltf::FsCallbacks>(loader, side_files);
    tinygltf::Model file;
    std::string error;
    std::string warning;
    const std::string folder(own_folder);
    const bool loaded =
        bytes.starts_with("glTF")
            ? loader.LoadBinaryFromMemory(&file, &error, &warning,
                                          reinterpret_cast<const unsigned char*>(bytes.data()),
                                          bytes.size(), folder)
            : loader.LoadASCIIFromString(&file, &error, &warning, bytes.data(), bytes.size(),
                                         folder);
    for (const std::string& extension : file.extensionsRequired) {
        if (!is_one_of(extension, supported_extensions))
            bad_input("{}: it needs the glTF extension {}, which baton does not support", name,
                      extension);
    }
    if (!loaded)
        bad_input("{}: the glTF is cut short, damaged or lacks a file: {}", name,
                  trim(error).substr(0, 300));
    if (file.scenes.empty()) bad_input("{}: the glTF has no scene", name);

    Flattener flattener(file, name);
    for (const int root : flattener.at(file.scenes, std::max(file.defaultScene, 0)).nodes)
        flattener.add_node(root, glm::dmat4(1), 0);
    if (flattener.model.mesh.indices.empty()) bad_input("{}: the glTF has no triangles", name);
    for (const std::string& extension : file.extensionsUsed) {
        if (is_one_of(extension, supported_extensions)) continue;
        flattener.model.warnings.push_back(fmt::format(
            "{}: the glTF extension {} is not supported, and is ignored", name, extension));
    }
    flattener.model.side_files = std::move(side_files.read);
    return std::move(flattener.model);
}

}  // namespace baton::io
