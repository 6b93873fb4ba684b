// Loading a glTF file, with those beside it.
#include "media/models/gltf_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/assert.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "media/pictures/bytes.hpp"

namespace baton::media {
namespace {

constexpr std::string_view supported_extensions =
    "KHR_draco_mesh_compression KHR_materials_emissive_strength KHR_materials_unlit "
    "KHR_mesh_quantization KHR_texture_transform EXT_texture_webp";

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

/// tinygltf refuses indices that have no buffer view, as Draco's have not. They are lent the first
/// one, which is never read through them.
void lend_buffer_views(std::string& bytes) {
    const bool binary = bytes.starts_with("glTF");
    const std::size_t start = std::min<std::size_t>(binary ? 20 : 0, bytes.size());
    const std::string text =
        bytes.substr(start, binary ? number_at(bytes, 12, 4) : std::string::npos);
    if (text.find("KHR_draco_mesh_compression") == std::string::npos) return;
    using Json = nlohmann::json;
    try {
        Json json =
            Json::parse(text, [](int depth, auto, const auto&) { return depth < limits::nesting; });
        for (const Json& mesh : json.at("meshes")) {
            for (const Json& primitive : mesh.at("primitives")) {
                if (primitive.contains("indices") &&
                    primitive.contains("/extensions/KHR_draco_mesh_compression"_json_pointer))
                    json.at("accessors")
                        .at(primitive["indices"].get<std::size_t>())
                        .emplace("bufferView", 0);
            }
        }
        std::string lent = json.dump();
        lent.resize((lent.size() + 3) / 4 * 4, ' ');
        bytes.replace(start, text.size(), lent);
        if (binary) put_number(bytes, 8, 4, number_at(bytes, 8, 4) + lent.size() - text.size());
        if (binary) put_number(bytes, 12, 4, lent.size());
    } catch (const Json::exception&) {
        // tinygltf will say what is wrong with it.
        return;
    }
}

}  // namespace

GltfFile::GltfFile(const Path& path) : name(path.string()) {
    std::string bytes = read_file(path, limits::file_bytes);
    if (!bytes.starts_with("glTF")) bytes = normalise_text(bytes);
    lend_buffer_views(bytes);
    tinygltf::TinyGLTF loader;
    loader.SetImageLoader(keep_encoded, nullptr);
    SideFiles beside{std::filesystem::absolute(path).parent_path()};
    use_side_files<tinygltf::FsCallbacks>(loader, beside);
    std::string error;
    std::string warning;
    const std::string folder(own_folder);
    const bool loaded =
        bytes.starts_with("glTF")
            ? loader.LoadBinaryFromMemory(&parts, &error, &warning,
                                          reinterpret_cast<const unsigned char*>(bytes.data()),
                                          bytes.size(), folder)
            : loader.LoadASCIIFromString(&parts, &error, &warning, bytes.data(), bytes.size(),
                                         folder);
    for (const std::string& extension : parts.extensionsRequired) {
        // Without these the model only looks plainer.
        const bool cosmetic =
            extension.starts_with("KHR_materials_") || extension.starts_with("KHR_lights_");
        if (!is_one_of(extension, supported_extensions) && !cosmetic)
            bad_input("{}: it needs the glTF extension {}, which baton does not support", name,
                      extension);
    }
    if (!loaded)
        bad_input("{}: the glTF is cut short, damaged or lacks a file: {}", name,
                  trim(error).substr(0, 300));
    if (parts.scenes.empty()) bad_input("{}: the glTF has no scene", name);
    for (const auto* list : {&parts.extensionsRequired, &parts.extensionsUsed}) {
        for (const std::string& extension : *list) {
            if (!is_one_of(extension, supported_extensions))
                warn(fmt::format("the glTF extension {} is not supported, and is ignored",
                                 extension));
        }
    }
    side_files = std::move(beside.read);
}

void GltfFile::reject(std::string_view why) const {
    bad_input("{}: cannot use this model: {}", name, why);
}

void GltfFile::too_large() const {
    reject(fmt::format("it is too large; the limit is {} points", limits::mesh_points));
}

void GltfFile::warn(std::string_view what) {
    const std::string text = fmt::format("warning: {}: {}", name, what);
    if (warnings.size() < 64 && std::ranges::count(warnings, text) == 0) warnings.push_back(text);
}

}  // namespace baton::media
