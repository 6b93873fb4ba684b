// One `#bind` line, and the values that users give to it.
#pragma once

#include <array>
#include <optional>

#include "baton/image.hpp"
#include "effect/preprocess.hpp"

namespace baton::effect {

enum class Border { clamp, wrap, mirror, constant };

struct Type {
    enum class Scalar { integer, single, real };  ///< `real` is `fpreal`.
    Scalar scalar = Scalar::single;
    int components = 1;
    bool array = false;

    [[nodiscard]] bool is_integer() const { return scalar == Scalar::integer; }
    /// As OpenCL C spells it: "float3".
    [[nodiscard]] std::string spelling(int precision = 32) const;
};

/// How far from its own pixel a stage reads along one axis.
struct Reach {
    int pixels = 0;
    std::string parameter{};  ///< If set, `pixels` is that parameter's maximum.
};

/// A parameter's components; a choice's index; or a ramp's keys, each a position and components.
using Numbers = std::vector<double>;

struct Binding {
    enum class Kind { layer, parm, ramp, point, bins, lut };

    Kind kind = Kind::parm;
    std::string name{};
    std::string source{};  ///< The layer or attribute that it binds: `name=`, else `name`.
    Location at{};
    std::string tooltip{};
    Type type{};
    bool readable = true;
    bool writable = false;
    bool optional = false;
    bool state = false;  ///< Starts each frame as the last one left it.

    Numbers initial{};
    std::optional<double> min{};
    std::optional<double> max{};
    std::string ui{};
    std::vector<std::string> choices{};

    Border border = Border::clamp;
    std::optional<std::array<Reach, 2>> radius{};
    int downscale = 1;
    Size size{};  ///< A layer's fixed size, or the count of bins as a width.

    /// True if a user can give it a value.
    [[nodiscard]] bool settable() const;
};

/// A word of a directive. Spaces inside braces and around `=` do not end one.
struct Word {
    std::string text;
    Location at;
};
std::vector<Word> directive_words(const Directive& directive);

Binding parse_binding(const Directive& directive);

/// Reads a value as it is spelt after `val=` or in `-e`. The error says what was expected.
Numbers parse_value(const Binding& binding, std::string_view text);
/// The shortest spelling that `parse_value` reads back as the same floats.
std::string spell_value(const Binding& binding, const Numbers& numbers);

}  // namespace baton::effect
