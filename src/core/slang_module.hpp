// The module that translates the Vulkan GLSL of RetroArch's shaders for OpenGL.
#pragma once

#include <string>
#include <vector>

#include "core/module.hpp"

namespace baton {

struct SlangStage {
    /// A member of a uniform block that the code reads.
    struct Uniform {
        std::string name;
        std::string type;
        int components = 1;
        std::string variable;  ///< What must be assigned before `bt_main` is called.
    };

    std::string log;  ///< If it is not empty, the text was refused.
    /// GLSL 4.50 with no `#version`. Before each loop, a `#line` names its line in the text that
    /// was given. The vertex inputs take the macro BT_CORNER, and the fragment output is
    /// `bt_result`.
    std::string code;
    std::vector<Uniform> uniforms;
};

struct SlangModule {
    static constexpr std::string_view module_name = "slang";

    /// Adds the names of the samplers that it reads; each has the texture unit of its index.
    SlangStage (*translate)(const std::string& text, bool is_vertex,
                            std::vector<std::string>& samplers);
};

}  // namespace baton
