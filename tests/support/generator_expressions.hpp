// Random expressions of any type, for tests/support/generator.cpp.
//
// Nothing here is undefined or rounds in a way that a compiler may choose: signed operands are made
// small first, and floats are multiplied only as small quarters, whose products are exact.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>
#include <utility>
#include <vector>

#include "core/text.hpp"

namespace baton::test::generation {

constexpr std::array<std::string_view, 10> scalars{"char", "uchar", "short", "ushort", "int",
                                                   "uint", "long",  "ulong", "float",  "double"};
constexpr int int_index = 4;
constexpr int long_index = 6;
constexpr int float_index = 8;
constexpr int double_index = 9;

struct Type {
    int scalar = int_index;
    int lanes = 1;

    [[nodiscard]] bool is_float() const { return scalar >= float_index; }
    [[nodiscard]] bool is_signed() const { return scalar % 2 == 0; }
    [[nodiscard]] Type mask() const {
        return {scalar == double_index ? long_index
                : is_float()           ? int_index
                                       : scalar / 2 * 2,
                lanes};
    }
    [[nodiscard]] int bytes() const { return lanes << mask().scalar / 2; }
    [[nodiscard]] std::string name() const {
        return std::string(scalars.at(scalar)) + (lanes > 1 ? std::to_string(lanes) : "");
    }
};

// In a form, @ is the type's name, and $ and a letter a new expression; see `Expressions::hole`.
// clang-format off
constexpr std::string_view any_forms =
    "min($T, $T);max($T, $S);select($T, $T, $M);$M ? $T : $T;$I ? $T : $T;clamp($T, (@)(1), (@)(99));"
    "$P;$P;$W;$W;$C;$C;$H;$H;$H;$K";
constexpr std::string_view integer_forms =
    "$t + $t;$t - $t;$t * $t;-$t;$T / (($T & (@)(7)) + (@)(1));$T % (($T & (@)(7)) + (@)(1));"
    "$T & $T;$T | $S;$S ^ $T;~$T;$T << $T;$T >> $T;$T >> $I;as_@(abs_diff($t, $t));as_@(abs($t));"
    "add_sat($T, $T);sub_sat($T, $T);hadd($T, $T);rhadd($T, $T);clz($T);popcount($T);"
    "mul_hi($T, $T);bitselect($T, $T, $T);rotate($T, $T);mad_hi($t, $t, $t);$B;$B";
constexpr std::string_view mask_forms = "$T < $T;$T == $S;!$T;$T && $T;$T || $T;as_@($U) >= $T;$U > $U";
constexpr std::string_view scalar_forms =
    "$X < $X;$X != $X;$X && $X;$X || $X;!$X;$N & $N;$N >> $N;$N ? $N : $N;$N % 100 + $N % 50u;"
    "($X, $N);(bool)$X;any($A);all($A);sizeof($X + 1);$E;$E;mul24($I & 0xfff, $I % 0100);mad24($I & 'z', 3, $I % 9);"
    "isless($F, $F);isgreaterequal($F, $F);isnotequal($F, $F);isfinite($F);min($I, SHRT_MAX) + UCHAR_MAX";
constexpr std::string_view float_forms =
    "$T + $T;$T - $S;$t * $t;$t * 3;-$T;$t / 4.0f;fabs($T);floor($T);ceil($T);rint($T);round($T);"
    "trunc($T);sign($T);fmin($T, $S);fmax($T, $T);step($S, $T);mix($t, $t, (@)(0.25f));mad($t, $t, $T);"
    "fma($t, $t, $T);fmod($t, (@)(3.0f));fdim($T, $T);(@)($D);copysign($T, $t + 0.125f);maxmag($t, (@)(2.125f));"
    "ldexp($t, 2);(@)(cross($V, $V).y)";
// clang-format on

class Expressions {
protected:
    explicit Expressions(unsigned seed) : seed_(seed), random_(seed) {}

    struct Place {
        std::string text;
        Type type;
    };
    struct Helper {
        std::string name;
        Type result;
        std::vector<Type> parameters;
    };

    int below(std::size_t count) { return static_cast<int>(random_() % count); }
    template <class List>
    typename List::value_type pick(const List& list) {
        return list[below(list.size())];
    }
    int any_lanes() { return pick(std::array{1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 4, 8, 16}); }
    int any_scalar() { return below(14) == 0 ? double_index : std::min(below(11), float_index); }
    Type any_type() { return {any_scalar(), any_lanes()}; }
    std::string new_name() { return fmt::format("n{}_{}", seed_, names_++); }

    std::string converted(const std::string& value, Type from, Type to) {
        if (from.scalar == to.scalar) return value;
        std::string suffix;
        if (!to.is_float() && (from.is_float() || below(3) == 0)) suffix = "_sat";
        if (!to.is_float() && from.is_float())
            suffix += pick(std::array{"", "_rte", "_rtp", "_rtn"});
        // Drivers differ on whether a float that is just beyond the range saturates.
        const std::string held =
            from.is_float()
                ? fmt::format("clamp({0}, ({1})(-1e9f), ({1})(1e9f))", value, from.name())
                : value;
        return fmt::format("convert_{}{}({})", to.name(), suffix, held);
    }

    std::string swizzled(const std::string& value, Type from, int lanes) {
        if (from.lanes == 1)
            return fmt::format("(({})({}))", Type{from.scalar, lanes}.name(), value);
        if (from.lanes == 2 * lanes && below(2) == 0)
            return value + pick(std::array{".lo", ".hi", ".even", ".odd"});
        const bool letters = from.lanes <= 4 && lanes <= 4 && below(2) == 0;
        std::string text = value + (letters ? "." : ".s");
        for (int i = 0; i < lanes; ++i)
            text += std::string_view(letters ? "xyzw" : "0123456789abcdef")[below(from.lanes)];
        return text;
    }

    std::string leaf(Type type) {
        if (below(5) == 0) {
            const int number = pick(std::array{0, 1, -1, 2, 7, -100, 127, 255, 40000, -70000});
            const std::string_view suffix = type.is_float() ? ".25f" : "";
            return fmt::format("(({})(({}){}{}))", type.name(), scalars.at(type.scalar), number,
                               suffix);
        }
        const Place place = pick(places_);
        return converted(swizzled(place.text, place.type, type.lanes),
                         {place.type.scalar, type.lanes}, type);
    }

    std::string pieces(Type type, int depth) {
        std::vector<std::string> parts;
        for (int left = type.lanes; left > 0;) {
            int lanes = any_lanes();
            while (lanes > left || (lanes == 1 && left > 4)) lanes = any_lanes();
            parts.push_back(expression({type.scalar, lanes}, type.lanes > 4 ? 0 : depth));
            left -= lanes;
        }
        return fmt::format("({})({})", type.name(), join(parts, ", "));
    }

    /// Safe to add, multiply or negate.
    std::string tame(Type type, int depth) {
        std::string value = expression(type, depth);
        if (type.is_float())
            return fmt::format("(rint(clamp({0}, ({1})(-64), ({1})(64)) * 4.0f) * 0.25f)", value,
                               type.name());
        if (!type.is_signed() && (type.lanes > 1 || type.scalar > int_index)) return value;
        return fmt::format("(({0})({1} % ({0})(11)))", type.name(), value);
    }

    /// Of constants, and in the program itself of `w`, which is the same for every pixel.
    std::string per_frame(Type type) {
        const Place given{in_helper_ ? "((float4)(1, -2, 3.5f, 4))" : "w", {float_index, 4}};
        const std::vector<Place> all = std::exchange(places_, {given});
        std::string text = leaf(type);
        places_ = all;
        return text;
    }

    /// A call of a function that has no effects, or of a macro that stands for one.
    std::string function_call(Type type, int depth) {
        if (functions_.empty()) return leaf(type);
        const Helper function = pick(functions_);
        std::vector<std::string> arguments;
        for (const Type& parameter : function.parameters)
            arguments.push_back(below(2) == 0 ? per_frame(parameter)
                                              : expression(parameter, depth));
        const std::string value = fmt::format("{}({})", function.name, join(arguments, ", "));
        return converted(swizzled(value, function.result, type.lanes),
                         {function.result.scalar, type.lanes}, type);
    }

    /// An element of a new constant table.
    std::string table_entry(Type type, int depth) {
        // The oracle may be NVIDIA's OpenCL, which lays out tables of three lanes wrongly.
        const std::string lanes = type.lanes == 3 ? ".xyz" : "";
        if (type.lanes == 3) type.lanes = 4;
        const std::string name = new_name();
        std::vector<std::string> rows(4);
        for (std::string& row : rows) row = fmt::format("({})({})", type.name(), below(120));
        top_ += fmt::format("constant {} {}[2][2] = {{{{{}, {}}}, {{{}, {}}}}};\n", type.name(),
                            name, rows[0], rows[1], rows[2], rows[3]);
        return name + filled("[$I & 1][$I & 1]", {}, depth) + lanes;
    }

    /// A member of a new enum, or a macro that conditions and pasting choose.
    std::string named_number() {
        const std::string name = new_name();
        top_ += fmt::format(
            fmt::runtime(below(2) == 0 ? "typedef enum {{ {0}a = {1}, {0}b, {0}c = {0}b << 2 }} "
                                         "{0}e;\n#define {0} (({0}e){0}c)\n"
                                       : "#define {0}j(a, b) a ## b\n#if defined({0}j) && {1} % "
                                         "2\n#define {0} {0}j(0x, {1})\n"
                                         "#elif {1} > 50\n#define {0} (-{1})\n#else\n#define {0} "
                                         "{0}j({1}, u)\n#endif\n"),
            name, 1 + below(99));
        return name;
    }

    /// The bits of integers of another width.
    std::string same_bits(Type type, int depth) {
        for (int tries = 0; tries < 20 && type.lanes != 3; ++tries) {
            const Type from{below(float_index), any_lanes()};
            if (from.lanes != 3 && from.bytes() == type.bytes())
                return fmt::format("as_{}({})", type.name(), expression(from, depth));
        }
        return leaf(type);
    }

    std::string hole(char letter, Type type, int depth) {
        switch (letter) {
            case 'T':
                return expression(type, depth);
            case 't':
                return tame(type, depth);
            case 'S':
                return expression({type.scalar, 1}, depth);
            case 'M':
                return expression(type.mask(), depth);
            case 'U':
                return expression({type.mask().scalar + 1, type.lanes}, depth);
            case 'I':
                return expression({}, depth);
            case 'N':
                return expression({below(float_index), 1}, depth);
            case 'X':
                return expression({any_scalar(), 1}, depth);
            case 'A':
                return expression({2 * below(4), 2 + below(3)}, depth);
            case 'F':
                return expression({float_index, 1}, depth);
            case 'V':
                return tame({float_index, 3}, depth);
            case 'H':
                return function_call(type, depth);
            case 'K':
                return table_entry(type, depth);
            case 'E':
                return named_number();
            case 'B':
                return same_bits(type, depth);
            case 'P':
                return pieces(type, depth);
            case 'D':
                return filled("dot($t, $t)", {float_index, 2 + below(3)}, depth);
            case 'W': {
                const Type from{type.scalar, any_lanes()};
                return swizzled(expression(from, depth), from, type.lanes);
            }
            default: {
                const Type from{any_scalar(), type.lanes};
                return converted(expression(from, depth), from, type);
            }
        }
    }

    std::string filled(std::string_view form, Type type, int depth) {
        std::string text;
        for (std::size_t i = 0; i < form.size(); ++i) {
            text += form[i] == '$'   ? hole(form[++i], type, depth)
                    : form[i] == '@' ? type.name()
                                     : std::string(1, form[i]);
        }
        return text;
    }

    std::string expression(Type type, int depth) {
        if (depth == 0 || below(6) == 0) return leaf(type);
        std::string_view forms = type.is_float() ? float_forms : integer_forms;
        if (!type.is_float() && below(3) == 0)
            forms = type.lanes == 1 ? scalar_forms : type.is_signed() ? mask_forms : forms;
        if (below(3) == 0) forms = any_forms;
        const std::string text = filled(pick(split(forms, ';')), type, depth - 1);
        return type.lanes == 1 ? fmt::format("(({})({}))", type.name(), text) : "(" + text + ")";
    }

    unsigned seed_;
    std::mt19937 random_;
    int names_ = 0;
    std::vector<Helper> functions_;
    std::vector<Place> places_;
    bool in_helper_ = false;
    std::string top_;  ///< Types and helpers.
};

}  // namespace baton::test::generation
