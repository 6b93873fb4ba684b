#include "compiler/effect/finder.hpp"

#include "compiler/effect/kernel_file.hpp"
#include "compiler/effect/plugin.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/native_step.hpp"
#include "core/text.hpp"

namespace baton::effect {

Path user_folder() {
    const Path folder = config_folder();
    return folder.empty() ? folder : folder / "effects";
}

std::shared_ptr<const Source> built_in(const std::string& path) {
    const auto text = find_embedded(path);
    return text ? std::make_shared<const Source>(Source{path, std::string(*text)}) : nullptr;
}

std::shared_ptr<const Source> Finder::read_source(const Path& path) {
    files_.watch(path);
    // Shaders for mpv and RetroArch can hold a whole neural network.
    const bool is_shader =
        is_one_of(lower_case(path.extension().string()), ".glsl .hook .slang .inc");
    return std::make_shared<const Source>(Source{
        path.string(), read_text(path, is_shader ? limits::shader_bytes : limits::text_bytes)});
}

std::shared_ptr<const Source> Finder::read_if_there(const Path& path) {
    files_.watch(path);
    return stamp_of(path) ? read_source(path) : nullptr;
}

std::shared_ptr<const Source> Finder::search(const std::string& file) {
    for (const Path& folder : places.folders) {
        if (folder.empty()) continue;
        if (auto source = read_if_there((folder / file).lexically_normal())) return source;
    }
    return nullptr;
}

static Origin native_origin(const std::string& name, const std::string& path,
                            std::shared_ptr<const NativeStep> step) {
    auto source = std::make_shared<const Source>(Source{path, normalise_text(step->declaration)});
    return {std::move(source), std::move(step), name};
}

std::optional<Origin> Finder::origin_of_name(const std::string& reference) {
    const std::string name = reference.substr(reference.starts_with('@') ? 1 : 0);
    for (const std::string_view extension : words(effect_extensions)) {
        const std::string file = reference + std::string(extension);
        if (!is_plugin(file)) {
            if (const auto source = search(file)) return Origin{source};
            continue;
        }
        for (const Path& folder : places.folders) {
            if (!folder.empty() && stamp_of(folder / file))
                return native_origin(name, folder / file, load_plugin(folder / file));
        }
    }
    for (const char* folder : {"cl/effects/", "cl/deformers/"}) {
        if (const auto source = built_in(folder + name + ".cl")) return Origin{source};
    }
    if (const auto shipped = shipped_plugins(); shipped.contains(name))
        return native_origin(name, shipped.at(name), load_plugin(shipped.at(name)));
    return stamp_of(reference) ? std::optional(Origin{read_source(reference)}) : std::nullopt;
}

std::optional<Origin> Finder::origin_of(const std::string& reference) {
    if (const auto given = places.callbacks.find(reference); given != places.callbacks.end())
        return native_origin(reference, reference, given->second);
    if (const auto given = places.sources.find(reference); given != places.sources.end()) {
        if (given->second.size() > limits::text_bytes)
            bad_input("{}: the limit for an effect is {} bytes", reference, limits::text_bytes);
        return Origin{
            std::make_shared<const Source>(Source{reference, normalise_text(given->second)})};
    }
    if (is_plugin(reference)) {
        const std::string name = reference.ends_with(".so")
                                     ? Path(reference).stem().string()
                                     : reference.substr(reference.rfind('#') + 1);
        return native_origin(name, reference, load_plugin(reference));
    }
    if (is_path(reference)) return Origin{read_source(reference)};
    return origin_of_name(reference);
}

std::vector<std::shared_ptr<const Source>> Finder::with_siblings(
    const std::shared_ptr<const Source>& file) {
    std::vector files{file};
    for (const KernelLanguage& language : kernel_languages) {
        const Path path = Path(file->path).replace_extension(language.extension);
        if (path == file->path) continue;
        std::shared_ptr<const Source> sibling;
        if (places.sources.contains(file->path)) {
            if (places.sources.contains(path)) sibling = origin_of(path)->source;
        } else if (files_.is_watched(file->path)) {
            sibling = read_if_there(path);
        } else {
            sibling = built_in(language.built_ins / path.filename());
        }
        if (sibling && is_kernel_file(*sibling)) files.push_back(sibling);
    }
    return files;
}

std::shared_ptr<const Source> Finder::included(const std::string& name, const Source& from) {
    // Only a file that was read from disk has neighbours there.
    const bool is_on_disk = files_.is_watched(from.path);
    std::shared_ptr<const Source> found =
        is_on_disk ? read_if_there((Path(from.path).parent_path() / name).lexically_normal())
                   : nullptr;
    // A built-in file keeps its own headers, whatever the folders hold.
    if (!found && (is_on_disk || places.sources.contains(from.path))) found = search(name);
    // What these of Houdini's hold is there without them.
    if (!found && is_one_of(name, "color.h random.h imx.h typedefines.h util.h"))
        return std::make_shared<const Source>(Source{name, ""});
    return found ? found : built_in("cl/include/" + name);
}

std::vector<Path> Finder::effect_files() const {
    std::vector<Path> files;
    for (const Path& folder : places.folders) {
        std::error_code no_folder;
        for (const auto& entry : std::filesystem::directory_iterator(folder, no_folder)) {
            if (!is_path(entry.path().stem().string()) &&
                is_one_of(entry.path().extension().string(), effect_extensions))
                files.push_back(entry.path());
        }
    }
    return files;
}

}  // namespace baton::effect
