#include "compiler/lang/builtins.hpp"

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "compiler/lang/build.hpp"
#include "core/assert.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

using enum Builtin::Family;
using std::numbers::pi;

/// Exact at the multiples of a half, as sin(pi * x) is not.
double sine_of_half_turns(double x) {
    const double turn = std::remainder(x, 2.0);
    return std::sin(pi * (std::abs(turn) > 0.5 ? std::copysign(1.0, turn) - turn : turn));
}
double cosine_of_half_turns(double x) {
    return sine_of_half_turns(0.5 - std::abs(std::remainder(x, 2.0)));
}
double log_gamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
}

// clang-format off
#define HOST(formula) \
    []([[maybe_unused]] double x, [[maybe_unused]] double y, [[maybe_unused]] double z) -> double { return formula; }
#define ONE(name) {#name, reals, "T:T", HOST(std::name(x))}
#define TWO(name) {#name, reals, "T:TT", HOST(std::name(x, y))}
#define NATIVE(name, formula) {"native_" name, singles, "T:T", HOST(formula)}
#define WHOLE(name, family, forms) {name, family, forms, nullptr, true}
#define HIDDEN(name, forms) {name, reals, forms, nullptr, false, true}
#define DEVICE(name, forms) {name, fixed, forms, nullptr, true, true, true}
#define WRITER(name, forms) {name, fixed, forms, nullptr, true, true, true, true}

constexpr Builtin table[] = {
    ONE(acos), ONE(acosh), ONE(asin), ONE(asinh), ONE(atan), ONE(atanh), ONE(cbrt), ONE(ceil),
    ONE(cos), ONE(cosh), ONE(erf), ONE(erfc), ONE(exp), ONE(exp2), ONE(expm1), ONE(fabs), ONE(floor),
    ONE(log), ONE(log10), ONE(log1p), ONE(log2), ONE(logb), ONE(rint), ONE(round), ONE(sin),
    ONE(sinh), ONE(sqrt), ONE(tan), ONE(tanh), ONE(tgamma), ONE(trunc),
    TWO(atan2), TWO(copysign), TWO(fdim), TWO(fmod), TWO(hypot), TWO(pow), TWO(remainder),
    {"cospi", reals, "T:T", HOST(cosine_of_half_turns(x))},
    {"sinpi", reals, "T:T", HOST(sine_of_half_turns(x))},
    {"exp10", reals, "T:T", HOST(std::pow(10.0, x))},
    {"lgamma", reals, "T:T", HOST(log_gamma(x))},
    {"rsqrt", reals, "T:T", HOST(1 / std::sqrt(x))},
    {"fmax", reals, "T:TT T:TS", HOST(x != x || y > x ? y : x)},
    {"fmin", reals, "T:TT T:TS", HOST(x != x || y < x ? y : x)},
    {"fma", reals, "T:TTT", HOST(std::fma(x, y, z))},
    {"ilogb", reals, "I:T", HOST(std::ilogb(x))},
    {"ldexp", reals, "T:TI T:T(int)", HOST(std::ldexp(x, static_cast<int>(y)))},
    {"acospi", reals, "T:T"}, {"asinpi", reals, "T:T"}, {"atanpi", reals, "T:T"},
    {"atan2pi", reals, "T:TT"}, {"tanpi", reals, "T:T"}, {"mad", reals, "T:TTT"},
    {"maxmag", reals, "T:TT"}, {"minmag", reals, "T:TT"}, {"nextafter", reals, "T:TT"},
    {"pown", reals, "T:TI"}, {"powr", reals, "T:TT"}, {"rootn", reals, "T:TI"},

    NATIVE("cos", std::cos(x)), NATIVE("sin", std::sin(x)), NATIVE("tan", std::tan(x)),
    NATIVE("exp", std::exp(x)), NATIVE("exp2", std::exp2(x)), NATIVE("exp10", std::pow(10.0, x)),
    NATIVE("log", std::log(x)), NATIVE("log2", std::log2(x)), NATIVE("log10", std::log10(x)),
    NATIVE("recip", 1 / x), NATIVE("rsqrt", 1 / std::sqrt(x)), NATIVE("sqrt", std::sqrt(x)),
    {"native_divide", singles, "T:TT"}, {"native_powr", singles, "T:TT"},

    {"clamp", numbers, "T:TTT T:TSS"}, {"max", numbers, "T:TT T:TS"}, {"min", numbers, "T:TT T:TS"},
    {"degrees", reals, "T:T"}, {"radians", reals, "T:T"}, {"sign", reals, "T:T"},
    {"mix", reals, "T:TTT T:TTS"}, {"step", reals, "T:TT T:ST"},
    {"smoothstep", reals, "T:TTT T:SST"},

    WHOLE("cross", reals, "T:TT"), WHOLE("dot", reals, "S:TT"), WHOLE("distance", reals, "S:TT"),
    WHOLE("length", reals, "S:T"), WHOLE("normalize", reals, "T:T"),
    WHOLE("fast_distance", reals, "S:TT"), WHOLE("fast_length", reals, "S:T"),
    WHOLE("fast_normalize", reals, "T:T"),

    {"abs", integers, "U:T"}, {"abs_diff", integers, "U:TT"}, {"add_sat", integers, "T:TT"},
    {"sub_sat", integers, "T:TT"}, {"clz", integers, "T:T"}, {"popcount", integers, "T:T"},
    {"hadd", integers, "T:TT"}, {"rhadd", integers, "T:TT"}, {"rotate", integers, "T:TT"},
    {"mul_hi", integers, "T:TT"}, {"mad_hi", integers, "T:TTT"},
    {"mul24", ints_only, "T:TT"}, {"mad24", ints_only, "T:TTT"},

    WHOLE("all", signed_integers, "(int):T"), WHOLE("any", signed_integers, "(int):T"),
    {"bitselect", numbers, "T:TTT"}, {"select", numbers, "T:TTM T:TTU"},
    {"isfinite", reals, "B:T"}, {"isinf", reals, "B:T"}, {"isnan", reals, "B:T"},
    {"isnormal", reals, "B:T"}, {"signbit", reals, "B:T"},

    // The checker makes operators of these, and a store and a value of those with a pointer.
    {"isequal", reals, "B:TT"}, {"isnotequal", reals, "B:TT"}, {"isgreater", reals, "B:TT"},
    {"isgreaterequal", reals, "B:TT"}, {"isless", reals, "B:TT"}, {"islessequal", reals, "B:TT"},
    {"fract", reals, "T:TP"}, {"modf", reals, "T:TP"}, {"sincos", reals, "T:TP"},
    {"frexp", reals, "T:TQ"},
    HIDDEN("above_floor", "T:T"), HIDDEN("beyond_whole", "T:T"), HIDDEN("exponent_of", "I:T"),

    WHOLE("srgb_encode", fixed, "(float3):(float3)"), WHOLE("srgb_decode", fixed, "(float3):(float3)"),

    DEVICE("item_number", "(int):"), DEVICE("group_x", "(int):"), DEVICE("group_y", "(int):"),
    DEVICE("barrier", "(void):"),
    WRITER("atomic_add", "(void):(uint)(uint)"), WRITER("atomic_max", "(void):(uint)(uint)"),
    // The format is the image's, and channels that it lacks are undefined.
    // Halves are made finite, as they are in buffers, unless read raw.
    DEVICE("read_image", "(float4):(float4)(int2)"), DEVICE("raw_image", "(float4):(float4)(int2)"),
    WRITER("write_image", "(void):(float4)(int2)(float4)"),
    DEVICE("read_int_image", "(int4):(float4)(int2)"), WRITER("write_int_image", "(void):(float4)(int2)(int4)"),
    // NaN becomes 0, and anything larger than a half the largest half; but not in the last two.
    DEVICE("in_half_range", "(float4):(float4)"), DEVICE("from_any_halves", "(float4):(uint2)"),
    DEVICE("to_halves", "(uint2):(float4)"), DEVICE("from_halves", "(float4):(uint2)"),
    DEVICE("round_to_halves", "(uint2):(float4)"),
    DEVICE("from_bytes", "(float4):(uint)"), DEVICE("to_bytes", "(uint):(float4)"),
    // Only in widened kernels. The first two are on bits. The others take an element of an array, and
    // which vector from there on; passes/lanes gives them their types.
    {"from_half", ints_only, "T:T", nullptr, false, true, true},
    {"to_half", ints_only, "T:T", nullptr, false, true, true},
    DEVICE("load_lanes", "(void):"), WRITER("store_lanes", "(void):"),
};

struct Constant {
    std::string_view name;
    Scalar scalar;
    double value;
};
#define NAMED(scalar, name) {#name, Scalar::scalar, static_cast<double>(name)}
constexpr Constant constants[] = {
    NAMED(f64, M_E), NAMED(f64, M_LOG2E), NAMED(f64, M_LOG10E), NAMED(f64, M_LN2),
    NAMED(f64, M_LN10), NAMED(f64, M_PI), NAMED(f64, M_PI_2), NAMED(f64, M_PI_4), NAMED(f64, M_1_PI),
    NAMED(f64, M_2_PI), NAMED(f64, M_2_SQRTPI), NAMED(f64, M_SQRT2), NAMED(f64, M_SQRT1_2),
    NAMED(f32, FLT_MAX), NAMED(f32, FLT_MIN), NAMED(f32, FLT_EPSILON), NAMED(f32, INFINITY),
    NAMED(f32, HUGE_VALF), NAMED(f32, NAN), {"MAXFLOAT", Scalar::f32, FLT_MAX},
    NAMED(f64, DBL_MAX), NAMED(f64, DBL_MIN), NAMED(f64, DBL_EPSILON), NAMED(f64, HUGE_VAL),
    NAMED(i32, FLT_DIG), NAMED(i32, FLT_MANT_DIG), NAMED(i32, FLT_MAX_EXP), NAMED(i32, FLT_MIN_EXP),
    NAMED(i32, FLT_MAX_10_EXP), NAMED(i32, FLT_MIN_10_EXP), NAMED(i32, FLT_RADIX),
    NAMED(i32, DBL_DIG), NAMED(i32, DBL_MANT_DIG), NAMED(i32, DBL_MAX_EXP), NAMED(i32, DBL_MIN_EXP),
    NAMED(i32, CHAR_BIT), NAMED(i32, SCHAR_MAX), NAMED(i32, SCHAR_MIN), NAMED(i32, UCHAR_MAX),
    {"CHAR_MAX", Scalar::i32, SCHAR_MAX}, {"CHAR_MIN", Scalar::i32, SCHAR_MIN},
    NAMED(i32, SHRT_MAX), NAMED(i32, SHRT_MIN), NAMED(i32, USHRT_MAX), NAMED(i32, INT_MAX),
    NAMED(i32, INT_MIN), NAMED(u32, UINT_MAX), NAMED(i64, LONG_MAX), NAMED(i64, LONG_MIN),
    NAMED(u64, ULONG_MAX), {"true", Scalar::i32, 1}, {"false", Scalar::i32, 0}, {"NULL", Scalar::i32, 0},
};
// clang-format on

Type type_for(char letter, const Type& generic) {
    const int bytes = bytes_of(generic.scalar);
    switch (letter) {
        case 'S':
            return generic.lane();
        case 'I':
            return generic.with(Scalar::i32);
        case 'U':
        case 'M':
            return generic.with(integer_of(bytes, letter == 'M'));
        case 'B':
            return generic.is_vector() ? generic.truth() : ints();
        case 'P':
        case 'Q':
            return pointer_to(letter == 'P' ? generic : generic.with(Scalar::i32));
        default:
            return generic;
    }
}

}  // namespace

bool Builtin::takes(Scalar scalar) const {
    switch (family) {
        case reals:
            return is_real(scalar);
        case integers:
            return is_integer(scalar);
        case signed_integers:
            return is_signed(scalar);
        case ints_only:
            return scalar == Scalar::i32 || scalar == Scalar::u32;
        case numbers:
            return scalar != Scalar::boolean;
        default:
            return scalar == Scalar::f32;
    }
}

std::vector<std::vector<Type>> Builtin::signatures(const Type& generic) const {
    std::vector<std::vector<Type>> all;
    for (const std::string_view form : words(forms)) {
        std::vector<Type>& types = all.emplace_back();
        for (std::size_t i = 0; i < form.size(); ++i) {
            if (form[i] == '(') {
                const std::size_t close = form.find(')', i);
                types.push_back(built_in_type(form.substr(i + 1, close - i - 1), 32).value());
                i = close;
            } else if (form[i] != ':') {
                types.push_back(type_for(form[i], generic));
            }
        }
    }
    return all;
}

Type Builtin::generic_of(const Exprs& operands) const {
    return family == fixed ? floats() : operands.at(0)->type;
}

Type Builtin::result_for(const Exprs& operands) const {
    const Type generic = generic_of(operands);
    const std::vector<Type> types = signatures(generic)[0];
    const auto fits = [](const Expr& operand, const Type& type) { return operand->type == type; };
    if (!takes(generic.scalar) || !std::ranges::equal(operands, std::span(types).subspan(1), fits))
        bug(fmt::format("{} was given the wrong types", name));
    return types[0];
}

std::span<const Builtin> builtins() {
    return table;
}

const Builtin* find_builtin(std::string_view name) {
    static const auto by_name = [] {
        std::unordered_map<std::string_view, const Builtin*> rows;
        for (const Builtin& row : table) rows[row.name] = &row;
        return rows;
    }();
    const auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : found->second;
}

Expr built_in_constant(std::string_view name, bool doubles) {
    const bool mathematical = name.starts_with("M_");
    if (mathematical && name.ends_with("_F")) {
        name.remove_suffix(2);
        doubles = false;
    }
    const auto* row = std::ranges::find(constants, name, &Constant::name);
    if (row == std::end(constants)) return {};
    return number(numeric(mathematical && !doubles ? Scalar::f32 : row->scalar), row->value);
}

std::vector<std::string> built_in_constant_names() {
    std::vector<std::string> names;
    for (const Constant& row : constants) names.emplace_back(row.name);
    return names;
}

}  // namespace baton::lang
