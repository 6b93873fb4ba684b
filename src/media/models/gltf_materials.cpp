// A glTF file's materials and their textures.
#include <algorithm>
#include <cmath>

#include "baton/pictures.hpp"
#include "core/error.hpp"
#include "media/models/gltf_file.hpp"

namespace baton::media {
namespace {

const tinygltf::Value& extension(const tinygltf::ExtensionMap& all, const char* name) {
    static const tinygltf::Value none;
    const auto found = all.find(name);
    return found == all.end() ? none : found->second;
}

/// A member that is a number, or one of a member that is a list of them.
double number_in(const tinygltf::Value& object, const char* key, double otherwise, int index = 0) {
    if (!object.Has(key)) return otherwise;
    const tinygltf::Value& member = object.Get(key);
    const tinygltf::Value& value = member.IsArray() ? member.Get(index) : member;
    return value.IsNumber() ? value.GetNumberAsDouble() : otherwise;
}

class MaterialReader {
public:
    MaterialReader(GltfFile& file, Model& model, KnownTextures& known)
        : file_(file), model_(model), known_(known) {}

    Material read(const tinygltf::Material& from) {
        const tinygltf::PbrMetallicRoughness& pbr = from.pbrMetallicRoughness;
        Material to{
            .metallic = static_cast<float>(pbr.metallicFactor),
            .roughness = static_cast<float>(pbr.roughnessFactor),
            .cutoff = from.alphaMode == "MASK" ? static_cast<float>(from.alphaCutoff) : 0,
            .bumpiness = static_cast<float>(from.normalTexture.scale),
            .occlusion_strength = static_cast<float>(from.occlusionTexture.strength),
            .blended = from.alphaMode == "BLEND",
            .double_sided = from.doubleSided,
            .unlit = from.extensions.contains("KHR_materials_unlit"),
            .maps = {map(pbr.baseColorTexture, true), map(pbr.metallicRoughnessTexture, false),
                     map(from.emissiveTexture, true), map(from.normalTexture, false),
                     map(from.occlusionTexture, false)}};
        if (pbr.baseColorFactor.size() == 4)
            std::copy_n(pbr.baseColorFactor.begin(), 4, to.colour.begin());
        const double strength = number_in(
            extension(from.extensions, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
        for (std::size_t c = 0; from.emissiveFactor.size() == 3 && c < 3; ++c)
            to.emission[c] = static_cast<float>(from.emissiveFactor[c] * strength);
        return to;
    }

private:
    int texture(int index, bool srgb) {
        const tinygltf::Texture& source = file_.at(file_.parts.textures, index);
        const int image =
            source.source >= 0
                ? source.source
                : static_cast<int>(std::clamp(
                      number_in(extension(source.extensions, "EXT_texture_webp"), "source", -1),
                      -1.0, 1e9));
        if (image < 0) return -1;
        const auto [known, fresh] =
            known_.try_emplace({index, srgb}, static_cast<int>(model_.textures.size()));
        if (!fresh) return known->second;
        const tinygltf::Image& stored = file_.at(file_.parts.images, image);
        const std::string label =
            fmt::format("{}: image {} {}", file_.name, image, stored.uri.substr(0, 80));
        if (stored.image.empty()) bad_input("{}: it is missing or unreadable", label);
        const tinygltf::Sampler sampler = source.sampler < 0
                                              ? tinygltf::Sampler()
                                              : file_.at(file_.parts.samplers, source.sampler);
        model_.textures.push_back(
            {.image = decode_texture({stored.image.begin(), stored.image.end()}, label),
             .srgb = srgb,
             .nearest = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST,
             .wrap = {sampler.wrapS, sampler.wrapT}});
        return known->second;
    }

    template <class Info>
    Map map(const Info& info, bool srgb) {
        if (info.index < 0) return {};
        const tinygltf::Value& moved = extension(info.extensions, "KHR_texture_transform");
        const double set = number_in(moved, "texCoord", info.texCoord);
        if (set != 0 && set != 1)
            file_.warn("UV sets after the second are left out, and the first is used for them");
        const auto part = [&](const char* key, double otherwise, int index) {
            return static_cast<float>(number_in(moved, key, otherwise, index));
        };
        const float cosine = std::cos(part("rotation", 0, 0));
        const float sine = std::sin(part("rotation", 0, 0));
        const float x = part("scale", 1, 0);
        const float y = part("scale", 1, 1);
        return {texture(info.index, srgb),
                set == 1 ? 1 : 0,
                {x * cosine, -x * sine, y * sine, y * cosine, part("offset", 0, 0),
                 part("offset", 0, 1)}};
    }

    GltfFile& file_;
    Model& model_;
    KnownTextures& known_;
};

}  // namespace

Material read_material(GltfFile& file, int index, Model& model, KnownTextures& known) {
    return index < 0
               ? Material{}
               : MaterialReader(file, model, known).read(file.at(file.parts.materials, index));
}

}  // namespace baton::media
