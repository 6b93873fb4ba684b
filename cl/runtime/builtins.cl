// What the built-ins mean, for the host and for each target that lacks one.
//
// FAMILY_name is the built-in `name`; the family is a scalar type, `real`, `integer` or `any`. T is
// the scalar that it is called on, or the vector if it takes vectors whole, and S is one lane of T.
// U and M are unsigned and signed integers of T's size. A literal with a point is a double here.

#define BITS ((int)sizeof(T) * 8)
#define SIGNED ((T)(-1) < (T)0)
#define HIGHEST ((T)((U)(-1) >> (SIGNED ? 1 : 0)))
#define LOWEST ((T)~HIGHEST)
#define SIGN_BIT ((U)((U)1 << (BITS - 1)))
#define SIZE_BITS(x) (as_U(x) & ~SIGN_BIT)

// ---- Maths

T real_acospi(T x) { return acos(x) * (T)M_1_PI; }
T real_asinpi(T x) { return asin(x) * (T)M_1_PI; }
T real_atanpi(T x) { return atan(x) * (T)M_1_PI; }
T real_atan2pi(T y, T x) { return atan2(y, x) * (T)M_1_PI; }
T real_tanpi(T x) { return sinpi(x) / cospi(x); }
T real_mad(T a, T b, T c) { return a * b + c; }
T real_maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
T real_minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }
T real_pown(T x, int n) { return pow(x, (T)n); }
T real_powr(T x, T y) {
    const bool undefined = x < 0 || isnan(x) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
    return undefined ? (T)NAN : pow(fabs(x), y);
}
T real_rootn(T x, int n) {
    return n == 0 || (x < 0 && (n & 1) == 0) ? (T)NAN : copysign(pow(fabs(x), 1 / (T)n), x);
}
T real_nextafter(T x, T y) {
    if (isnan(x) || isnan(y)) return (T)NAN;
    if (x == y) return y;
    if (x == 0) return copysign(as_T((U)1), y);
    return as_T((x < y) == (x > 0) ? as_U(x) + 1 : as_U(x) - 1);
}
T float_native_divide(T x, T y) { return x * native_recip(y); }
T float_native_powr(T x, T y) { return native_exp2(y * native_log2(x)); }

// The values of fract, modf and frexp.
T real_above_floor(T x) {
    return isnan(x) ? x : isinf(x) ? (T)0 : fmin(x - floor(x), as_T(as_U((T)1) - 1));
}
T real_beyond_whole(T x) { return copysign(isinf(x) ? (T)0 : x - trunc(x), x); }
int real_exponent_of(T x) { return isnormal(x) ? ilogb(x) + 1 : 0; }

// ---- Common functions

T real_min(T a, T b) { return fmin(a, b); }
T real_max(T a, T b) { return fmax(a, b); }
T integer_min(T a, T b) { return b < a ? b : a; }
T integer_max(T a, T b) { return a < b ? b : a; }
T any_clamp(T x, T low, T high) { return min(max(x, low), high); }
T real_degrees(T x) { return x * (T)(180 / M_PI); }
T real_radians(T x) { return x * (T)(M_PI / 180); }
T real_mix(T a, T b, T t) { return a + (b - a) * t; }
T real_step(T edge, T x) { return x < edge ? (T)0 : (T)1; }
T real_sign(T x) { return x > 0 ? (T)1 : x < 0 ? (T)(-1) : isnan(x) ? (T)0 : x; }
T real_smoothstep(T low, T high, T x) {
    const T t = clamp((x - low) / (high - low), (T)0, (T)1);
    return t * t * (3 - 2 * t);
}

// ---- Geometry. `dot`, `any` and `all` have as many terms as lanes, so runtime.cpp builds them.

T real_cross(T a, T b) {
    T result = 0;
    result.xyz = a.yzx * b.zxy - a.zxy * b.yzx;
    return result;
}

// A power of two that keeps the squares of v from overflowing or vanishing.
S safe_scale(T v) {
    const S square = dot(v, v);
    return square > (S)0x1p100 ? (S)0x1p-66 : square < (S)0x1p-100 ? (S)0x1p86 : (S)1;
}
S real_length(T v) {
    const S scale = safe_scale(v);
    return scale == 1 ? sqrt(dot(v, v)) : sqrt(dot(v * scale, v * scale)) / scale;
}
T real_fast_normalize(T v) { return dot(v, v) == 0 ? v : v * rsqrt(dot(v, v)); }
T real_normalize(T v) { return fast_normalize(v * safe_scale(v)); }
S float_fast_length(T v) { return native_sqrt(dot(v, v)); }
S double_fast_length(T v) { return sqrt(dot(v, v)); }
S real_distance(T a, T b) { return length(a - b); }
S real_fast_distance(T a, T b) { return fast_length(a - b); }

// ---- Integers

U integer_abs(T x) { return x < (T)0 ? (U)0 - (U)x : (U)x; }
U integer_abs_diff(T a, T b) { return (U)max(a, b) - (U)min(a, b); }
T integer_add_sat(T a, T b) {
    return (b > (T)0 ? min(a, (T)(HIGHEST - b)) : max(a, (T)(LOWEST - b))) + b;
}
T integer_sub_sat(T a, T b) {
    return (b > (T)0 ? max(a, (T)(LOWEST + b)) : min(a, (T)(HIGHEST + b))) - b;
}
T integer_hadd(T a, T b) { return (a >> 1) + (b >> 1) + (a & b & 1); }
T integer_rhadd(T a, T b) { return (a >> 1) + (b >> 1) + ((a | b) & 1); }
T integer_mul24(T a, T b) { return (U)a * (U)b; }
T integer_mad24(T a, T b, T c) { return (U)a * (U)b + (U)c; }
T integer_mad_hi(T a, T b, T c) { return (U)mul_hi(a, b) + (U)c; }
T integer_rotate(T x, T by) {
    const int n = (int)by & (BITS - 1);
    return (U)x << n | (U)x >> ((BITS - n) & (BITS - 1));
}
T integer_popcount(T x) {
    int count = 0;
    for (U rest = x; rest != 0; rest &= rest - 1) ++count;
    return count;
}
T integer_clz(T x) {
    int count = BITS;
    for (U rest = x; rest != 0; rest >>= 1) --count;
    return count;
}
// From the products of the halves. A negative factor counts as 2^BITS too much.
T integer_mul_hi(T a, T b) {
    const int half_bits = BITS / 2;
    const U mask = ((U)1 << half_bits) - 1;
    const U a0 = (U)a & mask, a1 = (U)a >> half_bits, b0 = (U)b & mask, b1 = (U)b >> half_bits;
    const U middle = a1 * b0 + (a0 * b0 >> half_bits);
    const U high = a1 * b1 + (middle >> half_bits) + ((a0 * b1 + (middle & mask)) >> half_bits);
    return high - (a < (T)0 ? (U)b : (U)0) - (b < (T)0 ? (U)a : (U)0);
}

// ---- Tests. They look at bits, which no compiler takes to be those of a finite number.

T any_select(T no, T yes, M test) { return test != 0 ? yes : no; }
T any_bitselect(T a, T b, T c) { return as_T((U)((as_U(a) & ~as_U(c)) | (as_U(b) & as_U(c)))); }
int real_isnan(T x) { return SIZE_BITS(x) > as_U((T)INFINITY); }
int real_isinf(T x) { return SIZE_BITS(x) == as_U((T)INFINITY); }
int real_isfinite(T x) { return SIZE_BITS(x) < as_U((T)INFINITY); }
int real_isnormal(T x) { return isfinite(x) && (as_U(x) & as_U((T)INFINITY)) != 0; }
int real_signbit(T x) { return as_M(x) < 0; }

// ---- Colour

float3 float_srgb_encode(float3 c) {
    const float3 curve = 1.055f * native_exp2(native_log2(c) * (1.0f / 2.4f)) - 0.055f;
    return select(12.92f * c, curve, c > 0.0031308f);
}

float3 float_srgb_decode(float3 c) {
    const float3 curve = native_exp2(native_log2(c * (1.0f / 1.055f) + 0.055f / 1.055f) * 2.4f);
    return select(c * (1.0f / 12.92f), curve, c > 0.04045f);
}
