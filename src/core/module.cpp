#include "core/module.hpp"

#include <dlfcn.h>
#include <link.h>

#include "core/error.hpp"
#include "core/files.hpp"

namespace baton {

std::vector<Path> module_folders() {
    // This code may be in the program, in a library or in the injected library.
    Dl_info own{};
    link_map* object = nullptr;
    dladdr1(reinterpret_cast<void*>(&module_folders), &own, reinterpret_cast<void**>(&object),
            RTLD_DL_LINKMAP);
    const Path here =
        std::filesystem::canonical(*object->l_name == '\0' ? "/proc/self/exe" : object->l_name)
            .parent_path();
    return {here, here / "baton", here / BATON_MODULE_FOLDER};
}

const void* load_module(std::string_view name) {
    const std::string file = fmt::format("libbaton_{}.so", name);
    const std::vector<Path> folders = module_folders();
    for (const Path& folder : folders) {
        if (!stamp_of(folder / file)) continue;
        void* library = dlopen((folder / file).c_str(), RTLD_NOW | RTLD_LOCAL);
        if (library == nullptr) unavailable("{} cannot be loaded: {}", file, dlerror());
        return dlsym(library, "baton_module");
    }
    unavailable("{} is missing from {}", file, folders.back().lexically_normal().string());
}

}  // namespace baton
