// A library that is loaded at run time, so that baton starts on machines that lack it.
#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

#include "core/error.hpp"

/// Declares a member that holds the symbol of the same name, from a member `library` before it.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator.
#define BATON_IMPORT(symbol) decltype(&::symbol) symbol = library.find<decltype(::symbol)>(#symbol)

namespace baton {

class SharedLibrary {
public:
    /// Loads the first of `names` that exists. Drivers do not survive unloading, so it stays.
    explicit SharedLibrary(const std::vector<std::string>& names) : name_(names.front()) {
        for (const std::string& name : names) {
            library_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
            if (library_ != nullptr) return;
        }
        unavailable("{} is not installed", name_);
    }

    template <class Function>
    Function* find(const char* symbol) const {
        void* address = dlsym(library_, symbol);
        if (address == nullptr) unavailable("{} is too old: it has no {}", name_, symbol);
        return reinterpret_cast<Function*>(address);
    }

private:
    std::string name_;
    void* library_ = nullptr;
};

}  // namespace baton
