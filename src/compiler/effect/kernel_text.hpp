// The text of a kernel file, which is CUDA, OpenCL C or GLSL that baton does not parse.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

bool has_launch_line(std::string_view text);

/// The file with all lines emptied but its opening comment, baton's directives and plain macros.
std::string directives_of(const std::string& text);

/// What the back end's compiler gets: the file with its own includes written out, and with baton's
/// directives as comments. A CUDA file loses its host code, which NVRTC cannot compile.
KernelText kernel_text_of(const std::shared_ptr<const Source>& source, std::string_view backend,
                          const lang::Includer& includer, const std::set<std::string>& defines);

}  // namespace baton::effect
