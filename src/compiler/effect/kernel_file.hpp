// Native effects: kernel files, callbacks and plug-ins.
#pragma once

#include "baton/native.hpp"
#include "compiler/effect/effect.hpp"

namespace baton::effect {

/// A kind of kernel file.
struct KernelLanguage {
    std::string_view extension;
    std::string_view backend;
    std::string_view built_ins;  ///< The folder of those that ship with baton.
};
constexpr std::array<KernelLanguage, 3> kernel_languages{{{".cu", "cuda", "cuda/effects"},
                                                          {".cl", "opencl", "cl/effects"},
                                                          {".comp", "gl", "shaders/effects"}}};

/// True if it has one of those extensions, and a `#launch` line.
bool is_kernel_file(const Source& source);
/// True if a step with this effect would run native code from a path, and not by a name.
bool names_native_file(const std::string& effect);

/// `files` has one kernel file for each of its back ends. Throws if their bindings differ.
Effect parse_kernel_files(const std::string& name,
                          const std::vector<std::shared_ptr<const Source>>& files,
                          const lang::Includer& includer, const std::set<std::string>& defines);
/// Throws, with the way forward, if this is a kernel that lacks a `#launch` line.
void refuse_bare_kernel(const Source& source);

/// `declaration` holds the step's own.
Effect parse_callback(const std::string& name, const std::shared_ptr<const Source>& declaration,
                      std::shared_ptr<const NativeStep> step, const lang::Includer& includer,
                      const std::set<std::string>& defines);

}  // namespace baton::effect
