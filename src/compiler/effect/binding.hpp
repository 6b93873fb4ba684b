// One `#bind` line, and the values that users give to it.
#pragma once

#include <array>
#include <optional>

#include "baton/image.hpp"
#include "compiler/effect/camera.hpp"
#include "compiler/lang/check.hpp"
#include "compiler/lang/preprocess.hpp"
#include "core/units.hpp"

namespace baton::effect {

using lang::error_at;
using lang::Location;
using lang::Source;

enum class Border { clamp, wrap, mirror, constant };

struct Type {
    enum class Scalar { integer, single, real };  ///< `real` is `fpreal`.
    Scalar scalar = Scalar::single;
    int components = 1;
    bool array = false;
    int rows = 0;  ///< The rows of a square matrix; 0 for other types.

    [[nodiscard]] bool is_integer() const { return scalar == Scalar::integer; }
    /// As code sees it. `precision` is the bits of fpreal.
    [[nodiscard]] lang::Type in_code(int precision = 32) const;
    /// Such as "float3" or "mat4".
    [[nodiscard]] std::string name() const;
};

/// How far from its own pixel a stage reads along one axis.
struct Reach {
    int pixels = 0;
    std::string parameter{};  ///< If set, `pixels` is that parameter's maximum.
};

/// A parameter's components; a choice's index; a ramp's keys, each a position and components; or
/// the components of each element of a buffer.
using Numbers = std::vector<double>;

/// It holds while a parameter has one of these named choices, or always if `parameter` is -1.
struct Condition {
    int parameter = -1;
    std::vector<int> choices{};
};

struct Binding {
    enum class Kind { layer, parm, ramp, point, bins, lut, buffer };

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
    std::string ui{};  ///< "hidden" is for a parameter that baton sets.
    std::vector<std::string> choices{};

    std::map<int, std::string> labels{};  ///< What some of an integer's values are called.
    bool has_value = false;               ///< The file gives `initial`.

    Border border = Border::clamp;
    Texture texture = Texture::none;  ///< How a fragment shader or native code reads or writes it.
    bool scattered = false;           ///< A layer that starts as zero, and is written anywhere.
    std::string file{};               ///< The picture that a layer holds, if the effect names one.
    std::shared_ptr<const Image> picture{};  ///< Or that it has in its own text.
    bool file_is_raw = false;                ///< That picture holds data.
    Condition when{};  ///< While it does not hold, a layer is absent, and a parameter is hidden.
    std::optional<std::array<Reach, 2>> radius{};
    int downscale = 1;
    lang::Expr size{};    ///< An int2 of constants and accesses, if it has `size=`.
    lang::Expr origin{};  ///< From `origin=`: the pixel of `src` under the layer's first.
    std::optional<Format> format{};
    bool cached = false;  ///< It is written again only when what it follows from has changed.
    // How native code finds a layer in memory, besides its format and `texture`.
    Packing packing{};
    bool top_row_first = false;
    bool encoded = false;  ///< It holds sRGB-encoded colour, whatever the effect's space.
    int bins = 0;
    const CameraPart* camera = nullptr;  ///< What a parameter holds in place of a user's value.
    bool is_radius = false;              ///< Some layer's `radius=` names it.
    bool is_size = false;                ///< Some layer's `size=` names it.

    /// A pyramid's other levels are bindings that follow all those of the file.
    std::vector<int> levels{};  ///< Each level's binding; none unless this is the finest.
    int finest = -1;            ///< For a level of a pyramid, the binding of its finest level.
    int level = 0;              ///< How many halvings below the finest level.

    /// Of a layer that has a format.
    [[nodiscard]] ImageDescription storage() const;
    /// True if a user can give it a value.
    [[nodiscard]] bool settable() const;
};

/// Reads the constant expressions in directives.
class Constants {
public:
    Constants(const lang::SyntaxTree& code, lang::Setting setting)
        : code_(code), setting_(std::move(setting)) {}

    /// The word's value as `parse_value` takes it. With `reals`, 1/3 is refused as ambiguous.
    std::string as_text(const lang::Tokens& value, bool reals);
    int whole_number(const lang::Tokens& value, int low, int high);
    lang::Exprs scalars(const lang::Tokens& value);

private:
    const lang::SyntaxTree& code_;
    lang::Setting setting_;
    std::optional<lang::OptionChecker> checker_;
};

/// Runs `read`, and puts any error at the word.
void in_option(const lang::Word& word, const std::function<void()>& read);

/// All but what refers to other bindings, which is left in `later`: `radius=`, `origin=`,
/// `when=` and a layer's `size=`.
Binding parse_binding(const lang::Directive& directive, Constants& constants,
                      std::vector<lang::Word>& later);

/// Throws unless the number can be one of the binding's components. It allocates nothing otherwise.
void check_component(const Binding& binding, double number);
/// Throws unless a buffer can hold that many numbers.
void check_length(const Binding& buffer, std::size_t numbers);
/// Reads a value as it is written after `val=` or in `-e`. The error says what was expected.
Numbers parse_value(const Binding& binding, std::string_view text);
/// The shortest text that `parse_value` reads back as the same floats.
std::string spell_value(const Binding& binding, const Numbers& numbers);

}  // namespace baton::effect
