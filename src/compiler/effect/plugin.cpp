#include "compiler/effect/plugin.hpp"

#include <dlfcn.h>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/module.hpp"
#include "core/native_step.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

/// The file, and the name of a step or nothing.
std::pair<std::string_view, std::string_view> plugin_parts(std::string_view reference) {
    const std::size_t mark = reference.rfind(".so#");
    if (reference.ends_with(".so") || mark == reference.npos) return {reference, ""};
    return {reference.substr(0, mark + 3), reference.substr(mark + 4)};
}

}  // namespace

bool is_plugin(std::string_view reference) {
    return plugin_parts(reference).first.ends_with(".so");
}

std::shared_ptr<const NativeStep> load_plugin(const std::string& reference) {
    const auto [file, wanted] = plugin_parts(reference);
    // A bare name would be looked for among the system's libraries.
    const Path path = std::filesystem::absolute(file);
    if (!stamp_of(path)) bad_input("{}: there is no such file", file);
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) bad_input("{} cannot be loaded: {}", file, dlerror());
    const auto list =
        reinterpret_cast<decltype(&baton_plugin_steps)>(dlsym(library, "baton_plugin_steps"));
    if (list == nullptr) bad_input("{} is no plug-in: it does not export baton_plugin_steps", file);

    std::vector<std::string> names;
    std::shared_ptr<const NativeStep> found;
    for (const baton_step* const* each = list(); each != nullptr && *each != nullptr; ++each) {
        if ((*each)->struct_size < sizeof(baton_step))
            bad_input("{}: a step's struct_size is not its sizeof", file);
        const std::shared_ptr<const NativeStep> step = native_step_of(**each);
        if (names.emplace_back((*each)->name) == wanted || wanted.empty()) found = step;
    }
    if (names.empty()) bad_input("{} exports no step", file);
    if (wanted.empty() && names.size() > 1)
        bad_input("{0} has the steps {1}; name one, as in {0}#{2}", file, join(names, ", "),
                  names[0]);
    if (!found) bad_input("{} has no step '{}'{}", file, wanted, suggestion(wanted, names));
    return found;
}

std::map<std::string, std::string> shipped_plugins() {
    constexpr std::string_view prefix = "libbaton_effect_";
    std::map<std::string, std::string> found;
    for (const Path& folder : module_folders()) {
        std::error_code no_folder;
        for (const auto& entry : std::filesystem::directory_iterator(folder, no_folder)) {
            const std::string stem = entry.path().stem();
            if (stem.starts_with(prefix) && entry.path().extension() == ".so")
                found.emplace(stem.substr(prefix.size()), entry.path());
        }
    }
    return found;
}

}  // namespace baton::effect
