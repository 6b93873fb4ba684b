// Reads one of RetroArch's shaders (.slang), and translates its two stages for OpenGL.
#pragma once

#include "compiler/effect/slang_preset.hpp"
#include "core/slang_module.hpp"

namespace baton::effect {

struct SlangShader {
    std::string name{};    ///< From `#pragma name`.
    std::string format{};  ///< From `#pragma format`.
    Location format_at{};
    std::vector<Binding> parameters{};
    std::array<SlangStage, 2> stages{};  ///< The vertex stage first. Their loops are guarded.
    std::vector<std::string> samplers{};
    std::vector<Location> loops{};
};

/// Throws at the user's line, in whichever file that is.
SlangShader read_slang_shader(const std::shared_ptr<const Source>& source, const SlangFinder& find);

}  // namespace baton::effect
