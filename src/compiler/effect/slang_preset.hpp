// Reads a preset of RetroArch's (.slangp), with those that it refers to.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

/// Finds a file from the one that names it. Throws at that place if there is none, unless it is
/// optional.
using SlangFinder = std::function<std::shared_ptr<const Source>(
    std::string name, const Location& at, bool is_optional)>;

struct SlangPreset {
    struct Scale {
        enum class Of { unsaid, source, viewport, absolute, original };
        Of of = Of::unsaid;
        double factor = 1;
    };
    struct Pass {
        std::shared_ptr<const Source> file{};
        std::string alias{};
        Sampling sampling{.linear = false, .wrap = Sampling::Wrap::border};  ///< Of its `Source`.
        std::array<Scale, 2> scale{};
        int frame_count_modulus = 0;
        bool is_srgb = false;
        bool is_float = false;
    };
    struct Picture {
        std::string name;
        std::string file;
        Location at;
        Sampling sampling;
    };

    std::vector<Pass> passes{};
    std::vector<Picture> pictures{};
    std::map<std::string, double> numbers{};  ///< Every key that has a number, parameters too.
};

SlangPreset read_slang_preset(const std::shared_ptr<const Source>& source, const SlangFinder& find);

/// The number that the text starts with, as RetroArch reads one.
std::optional<double> leading_number(std::string_view text);
/// What stands between the first quotes, or else the first word.
std::string_view quoted_or_first_word(std::string_view text);

}  // namespace baton::effect
