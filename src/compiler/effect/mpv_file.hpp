// The blocks of one of mpv's user shaders, as its manual and libplacebo's define them.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

struct MpvFile {
    /// An expression in reverse Polish notation. It is empty if the line is missing.
    struct Formula {
        std::vector<std::string> words{};
        Location at{};
    };
    struct Hook {
        Location at{};
        std::vector<std::string> points{};
        std::vector<std::string> binds{};
        std::string save = "HOOKED";
        std::array<Formula, 2> size{};
        Formula when{};
        int components = 0;  ///< 0: as the hooked texture has.
        std::array<double, 2> offset{};
        bool aligns = false;
        Size block{};  ///< For a compute shader, its work-group's pixels and threads.
        Size threads{};
        Source code{};  ///< Empty lines stand for the rest of the file.
    };
    struct Picture {
        std::string name;
        std::shared_ptr<const Image> pixels;
        Sampling sampling;
    };
    struct Parameter {
        Binding binding;  ///< The names of an enumeration are its labels.
        std::string type;
        bool is_baked = false;  ///< The shader needs it as a constant.
    };

    std::shared_ptr<const Source> source{};
    std::string description{};
    std::vector<Hook> hooks{};
    std::vector<Picture> pictures{};
    std::vector<Parameter> parameters{};
};

/// Throws at the user's line.
MpvFile read_mpv_file(const std::shared_ptr<const Source>& source);

}  // namespace baton::effect
