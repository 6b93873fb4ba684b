#include "compiler/passes/intervals.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>

#include "compiler/lang/builtins.hpp"
#include "core/text.hpp"

namespace baton::passes {
namespace {

using lang::Op;
using lang::Scalar;

bool is_unbounded(const Interval& a) {
    return std::isinf(a.low) || std::isinf(a.high);
}

/// Allows for rounding, overflow and denormals that become zero. No end crosses zero.
Interval rounded(Interval a, Scalar scalar, double error = 3e-7) {
    if (!lang::is_real(scalar)) return a;
    if (std::isnan(a.low) || std::isnan(a.high)) return anything(scalar);
    const double most = scalar == Scalar::f32 ? FLT_MAX : DBL_MAX;
    a.low = std::min(a.low * (a.low < 0 ? 1 + error : 1 - error), most);
    a.high = std::max(a.high * (a.high > 0 ? 1 + error : 1 - error), -most);
    if (a.low < -most) a.low = -std::numeric_limits<double>::infinity();
    if (a.high > most) a.high = std::numeric_limits<double>::infinity();
    if (a.low > 0 && a.low < 2 * FLT_MIN) a.low = 0;
    if (a.high < 0 && a.high > -2 * FLT_MIN) a.high = 0;
    a.rough = true;
    return a;
}

template <class F>
Interval at_corners(const Interval& a, const Interval& b, F f) {
    const auto [low, high] = std::ranges::minmax(
        {f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)});
    return {low, high, a.nan || b.nan};
}

Interval product(const Interval& a, const Interval& b) {
    Interval result =
        at_corners(a, b, [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; });
    result.nan |= (a.has(0) && is_unbounded(b)) || (b.has(0) && is_unbounded(a));
    return result;
}

Interval reciprocal(const Interval& a) {
    if (a.has(0)) return {-INFINITY, INFINITY, a.nan};
    return {1 / a.high, 1 / a.low, a.nan};
}

Interval magnitude(const Interval& a) {
    const auto [low, high] = std::ranges::minmax({std::abs(a.low), std::abs(a.high)});
    return {a.has(0) ? 0 : low, high, a.nan, a.rough};
}

Interval compared(Op op, const Interval& a, const Interval& b) {
    if (op == Op::greater || op == Op::greater_equal)
        return compared(op == Op::greater ? Op::less : Op::less_equal, b, a);
    const bool apart = a.high < b.low || b.high < a.low;
    const bool same = a.low == b.high && a.high == b.low;
    const bool always = op == Op::less         ? a.high < b.low
                        : op == Op::less_equal ? a.high <= b.low
                        : op == Op::equal      ? same
                                               : apart;
    const bool never = op == Op::less         ? a.low >= b.high
                       : op == Op::less_equal ? a.low > b.high
                       : op == Op::equal      ? apart
                                              : same;
    const bool sure = !a.nan && !b.nan && !a.rough && !b.rough &&
                      std::max(magnitude(a).high, magnitude(b).high) < 0x1p53;
    return {sure && always ? 1.0 : 0.0, sure && never ? 0.0 : 1.0};
}

Interval on_integers(Op op, Scalar scalar, const Interval& a, const Interval& b) {
    switch (op) {
        case Op::invert:
            return lang::is_signed(scalar) ? Interval{-a.high - 1, -a.low - 1} : anything(scalar);
        case Op::divide:
            if (b.has(0)) return anything(scalar);
            return at_corners(a, b, [](double x, double y) { return std::trunc(x / y); });
        case Op::remainder: {
            const double most = std::max(magnitude(b).high - 1, 0.0);
            return {std::clamp(a.low, -most, 0.0), std::clamp(a.high, 0.0, most)};
        }
        case Op::shift_left:
        case Op::shift_right:
            if (!b.within(0, 63)) return {-INFINITY, INFINITY};
            return at_corners(a, b, [&](double x, double y) {
                return std::floor(x * std::exp2(op == Op::shift_left ? y : -y));
            });
        case Op::bit_and:
            if (a.low < 0 && b.low < 0) return anything(scalar);
            return {0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
        case Op::logical_not:
            return {1 - a.high, 1 - a.low};
        case Op::logical_and:
            return {std::min(a.low, b.low), std::min(a.high, b.high)};
        case Op::logical_or:
            return {std::max(a.low, b.low), std::max(a.high, b.high)};
        default:
            if (!joined(a, b).within(0, 0x1p31)) return anything(scalar);
            return {0, static_cast<double>(
                           std::bit_ceil(static_cast<std::uint64_t>(joined(a, b).high) + 1) - 1)};
    }
}

/// fmin and fmax pass over a NaN; min and max need not.
Interval extreme(bool least, bool skips_nan, const Interval& a, const Interval& b) {
    Interval result = least ? Interval{std::min(a.low, b.low), std::min(a.high, b.high)}
                            : Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
    if (a.nan) result = joined(result, {b.low, b.high});
    if (b.nan) result = joined(result, {a.low, a.high});
    result.nan = skips_nan ? a.nan && b.nan : a.nan || b.nan;
    result.rough = a.rough || b.rough || a.nan || b.nan;
    return result;
}

}  // namespace

Interval anything(Scalar scalar) {
    if (lang::is_real(scalar)) return {-INFINITY, INFINITY, true};
    if (scalar == Scalar::boolean) return {0, 1};
    const double count = std::exp2(8 * lang::bytes_of(scalar));
    return lang::is_signed(scalar) ? Interval{-count / 2, count / 2 - 1} : Interval{0, count - 1};
}

Range anything(const lang::Type& type) {
    return type.is_numeric() ? Range(type.count, anything(type.scalar)) : Range();
}

Interval joined(const Interval& a, const Interval& b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high), a.nan || b.nan, a.rough || b.rough};
}

Range joined(Range a, const Range& b) {
    if (a.empty()) return b;
    for (std::size_t lane = 0; lane < b.size(); ++lane) a[lane] = joined(a[lane], b[lane]);
    return a;
}

Interval operated(Op op, Scalar scalar, const Interval& a, const Interval& b) {
    if (lang::is_comparison(op)) return compared(op, a, b);
    Interval result;
    if (op == Op::negate) {
        result = {-a.high, -a.low, a.nan};
    } else if (op == Op::add || op == Op::subtract) {
        const Interval other = op == Op::add ? b : Interval{-b.high, -b.low};
        result = {
            a.low + other.low, a.high + other.high,
            a.nan || b.nan || std::isnan(a.low + other.high) || std::isnan(a.high + other.low)};
    } else if (op == Op::multiply) {
        result = product(a, b);
    } else if (lang::is_real(scalar)) {
        result = product(a, reciprocal(b));
    } else {
        result = on_integers(op, scalar, a, b);
    }
    result.rough = a.rough || b.rough;
    // Beyond this a double no longer holds every integer.
    const bool blurred = !lang::is_real(scalar) && std::max({magnitude(a).high, magnitude(b).high,
                                                             magnitude(result).high}) >= 0x1p53;
    return blurred ? Interval{-INFINITY, INFINITY} : rounded(result, scalar);
}

Interval converted(const Interval& a, Scalar from, Scalar to) {
    if (to == Scalar::boolean) return compared(Op::not_equal, a, {});
    if (lang::is_real(to)) return rounded(a, to);
    const Interval whole = anything(to);
    const Interval cut{std::trunc(a.low), std::trunc(a.high), a.nan,
                       a.rough || lang::is_real(from)};
    return cut.within(whole.low, whole.high) && magnitude(cut).high < 0x1p53 ? cut : whole;
}

Interval squared(const Interval& a, Scalar scalar) {
    const Interval size = magnitude(a);
    return rounded({size.low * size.low, size.high * size.high, a.nan, a.rough}, scalar);
}

std::optional<Interval> applied(const lang::Builtin& builtin, Scalar scalar, const Range& in) {
    const bool native = builtin.name.starts_with("native_");
    const std::string_view name = builtin.name.substr(native ? 7 : 0);
    const Interval& x = in[0];
    if (is_one_of(name, "min max fmin fmax"))
        return extreme(name.ends_with('n'), name[0] == 'f', x, in[1]);
    if (name == "clamp") return extreme(true, true, extreme(false, true, x, in[1]), in[2]);
    if (name == "fabs" || name == "abs") return magnitude(x);
    if (name == "select") return joined(x, in[1]);
    if (name == "copysign") return Interval{-magnitude(x).high, magnitude(x).high, x.nan, x.rough};
    if (name == "mad" || name == "fma")
        return operated(Op::add, scalar, operated(Op::multiply, scalar, x, in[1]), in[2]);
    if (name == "recip") return rounded(reciprocal(x), scalar, 1e-5);
    if (is_one_of(name, "sin cos sinpi cospi"))
        return rounded({-1, 1, x.nan || is_unbounded(x)}, scalar, 1e-3);
    if (is_one_of(name, "step sign above_floor smoothstep"))
        return Interval{name == "sign" ? -1.0 : 0.0, 1, name == "above_floor" && x.nan, true};
    const bool from_zero = is_one_of(name, "sqrt log log2 log10");
    if (!from_zero &&
        !is_one_of(name, "exp exp2 exp10 floor ceil rint round trunc tanh atan cbrt erf"))
        return std::nullopt;
    // The remaining functions are monotonic.
    const auto at = [&](double end) {
        return builtin.host(from_zero ? std::max(end, 0.0) : end, 0, 0);
    };
    return rounded({at(x.low), at(x.high), x.nan || (from_zero && x.low < 0)}, scalar, 1e-4);
}

}  // namespace baton::passes
