// The maths library, for a target that lacks it. GLSL promises no accuracy for sin and atan, leaves
// pow undefined for negative numbers, and has almost nothing for doubles.
//
// Names and types are as in builtins.cl. `volatile` keeps a compiler from regrouping a value's terms.
// Each series is Taylor's, in a loop that drivers unroll. Every loop counts its iterations in an int, since
// a GL driver may let NaN pass `x < end` for ever.

#define WIDE (sizeof(T) == 8)
#define FRACTION_BITS (WIDE ? 52 : 23)
#define BIAS (WIDE ? 1023 : 127)
#define SIGN_BIT ((U)1 << (WIDE ? 63 : 31))
#define HALF ((T)0.5)

// ---- The parts of a number

T real_copysign(T x, T y) { return as_T(as_U(x) ^ ((as_U(x) ^ as_U(y)) & SIGN_BIT)); }

int real_ilogb(T x) {
    const int biased = (int)((as_U(x) & ~SIGN_BIT) >> FRACTION_BITS);
    return biased == 0 ? INT_MIN : biased == 2 * BIAS + 1 ? INT_MAX : biased - BIAS;
}
T real_logb(T x) { return isnormal(x) ? (T)ilogb(x) : isfinite(x) ? (T)(-INFINITY) : fabs(x); }

T two_to(int n) { return as_T((U)(n + BIAS) << FRACTION_BITS); }
T real_ldexp(T x, int n) {
    const int all = clamp(n, 9 - 3 * BIAS, 3 * BIAS - 9), third = all / 3;
    volatile T scaled = x * two_to(third) * two_to(third) * two_to(all - 2 * third);
    return scaled;
}

T real_round(T x) { return fabs(x - trunc(x)) >= HALF ? trunc(x) + copysign((T)1, x) : trunc(x); }
T real_fdim(T x, T y) { return x <= y ? (T)0 : x - y; }

// Long division, in which every step is exact.
T real_fmod(T x, T y) {
    if (!isfinite(x) || !(isnormal(y) || isinf(y))) return (T)NAN;
    if (fabs(x) < fabs(y)) return x;
    int n = min(ilogb(x) - ilogb(y), 2 * BIAS);
    T rest = fabs(x);
    for (T part = ldexp(fabs(y), n); n >= 0; --n, part *= HALF) rest -= rest >= part ? part : (T)0;
    return copysign(rest, x);
}
T real_remainder(T x, T y) {
    const T step = fabs(y), within_two = fmod(fabs(x), 2 * step);
    const bool odd = within_two >= step;
    volatile T rest = odd ? within_two - step : within_two;
    if (2 * rest > step || (2 * rest == step && odd)) rest -= step;
    return signbit(x) ? -rest : rest;
}

// ---- Exponentials

// e^x - 1, for x up to 0.35 in size.
T small_expm1(T x) {
    T sum = 0;
    for (int n = WIDE ? 13 : 7; n > 0; --n) sum = (1 + sum) * x * (1 / (T)n);
    return sum;
}
T double_exp2(T x) {
    const T held = clamp(x, -2000.0, 2000.0), n = rint(held);
    return isnan(x) ? x : ldexp(1 + small_expm1((held - n) * M_LN2), (int)n);
}
T double_exp(T x) {
    const T held = clamp(x, -1000.0, 1000.0), n = rint(held * M_LOG2E);
    volatile T rest = held - n * 0x1.62ep-1 - n * 0x1.0bfbe8e7bcd5ep-15;
    return isnan(x) ? x : ldexp(1 + small_expm1(rest), (int)n);
}
T real_exp10(T x) { return pow((T)10, x); }
T float_native_exp10(T x) { return native_exp2(x * (T)(M_LN10 / M_LN2)); }
T real_expm1(T x) { return fabs(x) < (T)0.35 ? small_expm1(x) : exp(x) - 1; }

T real_cosh(T x) { return HALF * (exp(x) + exp(-x)); }
T real_sinh(T x) { return HALF * (expm1(x) - expm1(-x)); }
T real_tanh(T x) {
    const T grown = expm1(2 * x);
    return fabs(x) > 19 ? copysign((T)1, x) : grown / (grown + 2);
}

// ---- Logarithms

// The sum of x z^n / (2n + 1): atanh(x) if z is x^2, and atan(x) if it is -x^2.
T odd_series(T x, T z, int terms) {
    T sum = 0;
    for (int n = terms; n > 0; --n) sum = (sum + 1 / (T)(2 * n + 1)) * z;
    return x + x * sum;
}
// For 1 + x between the square roots of a half and of two.
T small_log1p(T x) {
    const T s = x / (2 + x);
    return 2 * odd_series(s, s * s, WIDE ? 10 : 4);
}
T logarithm(T x, T of_two, T of_e) {
    if (!isnormal(x) || x < 0) return fabs(x) < (T)FLT_MIN && !isnormal(x) ? (T)(-INFINITY) : x > 0 ? x : (T)NAN;
    const T fraction = as_T((as_U(x) & (((U)1 << FRACTION_BITS) - 1)) | as_U((T)1));
    const bool high = fraction > (T)M_SQRT2;
    volatile T above_one = (high ? HALF * fraction : fraction) - 1;
    return (T)(ilogb(x) + high) * of_two + small_log1p(above_one) * of_e;
}
T real_log(T x) { return logarithm(x, (T)M_LN2, 1); }
T real_log2(T x) { return logarithm(x, 1, (T)M_LOG2E); }
T real_log10(T x) { return logarithm(x, (T)(M_LN2 / M_LN10), (T)M_LOG10E); }
T float_native_log10(T x) { return native_log2(x) * (T)(M_LN2 / M_LN10); }
T real_log1p(T x) { return fabs(x) < (T)0.29 ? small_log1p(x) : log(1 + x); }

T real_asinh(T x) {
    const T a = fabs(x);
    return copysign(a > (T)1e9 ? log(a) + (T)M_LN2 : log1p(a + a * a / (1 + sqrt(1 + a * a))), x);
}
T real_acosh(T x) {
    return x < 1 ? (T)NAN : x > (T)1e9 ? log(x) + (T)M_LN2 : log1p(x - 1 + sqrt((x - 1) * (x + 1)));
}
T real_atanh(T x) { return HALF * (log1p(x) - log1p(-x)); }

// ---- Powers

T real_pow(T x, T y) {
    const bool whole = y == trunc(y);
    if (whole && fabs(y) <= 16) {
        T product = 1, square = x;
        for (int bit = 0; bit < 5; ++bit, square *= square) product *= ((int)fabs(y) >> bit & 1) != 0 ? square : (T)1;
        return y < 0 ? 1 / product : product;
    }
    const T size = fabs(x) == 1 ? (T)1 : exp2(y * log2(fabs(x)));
    if (!whole) return x < 0 && isfinite(x) ? (T)NAN : size;
    return HALF * y == trunc(HALF * y) ? size : copysign(size, x);
}
T real_cbrt(T x) {
    const T guess = copysign(exp2(log2(fabs(x)) * (T)(1.0 / 3)), x);
    return isnormal(x) ? guess + (x / (guess * guess) - guess) * (T)(1.0 / 3) : x;
}
T real_hypot(T x, T y) {
    if (isinf(x) || isinf(y)) return (T)INFINITY;
    const int shift = clamp(ilogb(fmax(fabs(x), fabs(y))), 1 - BIAS, BIAS - 1);
    volatile T a = x * two_to(-shift), b = y * two_to(-shift);
    return sqrt(a * a + b * b) * two_to(shift);
}

// ---- Angles

// The sine of x plus some right angles, for x up to half of one in size.
T small_sine(T x, int quarters) {
    T sine = 1, cosine = 1;
    for (int n = WIDE ? 16 : 8; n > 0; n -= 2) {
        sine = 1 - x * x * (1 / (T)(n * (n + 1))) * sine;
        cosine = 1 - x * x * (1 / (T)(n * (n - 1))) * cosine;
    }
    const T value = (quarters & 1) != 0 ? cosine : x * sine;
    return (quarters & 2) != 0 ? -value : value;
}
int last_two_bits(T whole) { return (int)(whole - 4 * floor(whole * (T)0.25)); }

// The bits of 1 / 2 pi, from 32 places before the point.
constant uint turns_per_radian[] = {0, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410};
uint turn_bits(int from) {
    return turns_per_radian[from >> 5] << (from & 31) | turns_per_radian[(from >> 5) + 1] >> 1 >> (31 - (from & 31));
}

// A right angle is taken away in three parts, the first two short enough for exact products. Larger
// numbers are multiplied as integers by the bits that give a fraction of a turn (Payne and Hanek).
float sine_of_float(float x, int quarters) {
    const float n = rint(x * M_2_PI_F);
    volatile float rest = x - n * 0x1.92p0f - n * 0x1.fb4p-12f - n * 0x1.4442d2p-24f;
    int turned = (int)n;
    if (!(fabs(x) < 8192.0f)) {
        const uint digits = (as_uint(x) & 0x7fffff) | 0x800000;
        const int from = (int)(as_uint(x) >> 23 & 255) - 118;
        const uint low = turn_bits(from + 32), turn = digits * turn_bits(from) + mul_hi(digits, low);
        turned = (turn + (1u << 29)) >> 30;
        rest = ((float)(int)(turn - ((uint)turned << 30)) + (float)(digits * low) * 0x1p-32f) * (M_PI_F * 0x1p-31f);
        if (x < 0) rest = -rest, turned = -turned;
        if (!isfinite(x)) rest = NAN;
    }
    return small_sine(rest, turned + quarters);
}
// Beyond 10^8 this loses a digit for each that x gains.
double sine_of_double(double x, int quarters) {
    const double n = rint(x * M_2_PI);
    volatile double rest = x - n * 0x1.921fb5p0 - n * 0x1.110b46p-26 - n * 0x1.1a62633145c06p-54;
    return isfinite(x) ? small_sine(clamp(rest, -1.0, 1.0), last_two_bits(n) + quarters) : (double)NAN;
}
T float_sin(T x) { return sine_of_float(x, 0); }
T float_cos(T x) { return sine_of_float(x, 1); }
T double_sin(T x) { return sine_of_double(x, 0); }
T double_cos(T x) { return sine_of_double(x, 1); }
T real_tan(T x) { return sin(x) / cos(x); }

T sine_of_half_turns(T x, int quarters) {
    volatile T rest = x - HALF * rint(2 * x);
    return small_sine(rest * (T)M_PI, last_two_bits(rint(2 * x)) + quarters);
}
T real_sinpi(T x) { return sine_of_half_turns(x, 0); }
T real_cospi(T x) { return sine_of_half_turns(x, 1); }

T real_atan2(T y, T x) {
    if (isnan(x) || isnan(y)) return (T)NAN;
    const bool steep = fabs(y) > fabs(x);
    const T rise = steep ? fabs(x) : fabs(y), run = steep ? fabs(y) : fabs(x);
    const T slope = rise != run ? rise / run : run == 0 ? (T)0 : (T)1;
    const bool high = slope > (T)(M_SQRT2 - 1);
    const T t = high ? (slope - 1) / (slope + 1) : slope;
    T angle = odd_series(t, -t * t, WIDE ? 20 : 8) + (high ? (T)M_PI_4 : (T)0);
    if (steep) angle = (T)M_PI_2 - angle;
    return copysign(signbit(x) ? (T)M_PI - angle : angle, y);
}
T real_atan(T x) { return atan2(x, (T)1); }
T other_side(T x) {
    volatile T square = (1 - x) * (1 + x);
    return square < 0 ? (T)NAN : sqrt(square);
}
T real_asin(T x) { return atan2(x, other_side(x)); }
T real_acos(T x) { return atan2(other_side(x), x); }

// ---- Special functions

T small_erf(T x) {
    T sum = 1;
    for (int n = WIDE ? 28 : 16; n > 0; --n) sum = 1 + sum * x * x * (2 / (T)(2 * n + 1));
    return (T)M_2_SQRTPI * x * exp(-x * x) * sum;
}
// Laplace's continued fraction, for x from 1.5.
T large_erfc(T x) {
    T fraction = x;
    for (int n = WIDE ? 110 : 24; n > 0; --n) fraction = x + HALF * (T)n / fraction;
    return (T)(M_2_SQRTPI / 2) * exp(-x * x) / fraction;
}
T real_erf(T x) { return fabs(x) < (T)1.5 ? small_erf(x) : copysign(1 - large_erfc(fabs(x)), x); }
T real_erfc(T x) { return x < (T)1.5 ? 1 - erf(x) : large_erfc(x); }

// Stirling's series, after a positive x has been raised to where that is accurate.
T log_gamma(T x) {
    T product = 1;
    for (int n = 0; n < (WIDE ? 12 : 4) && x < (WIDE ? 12 : 4); ++n, x += 1) product *= x;
    const T z = 1 / (x * x);
    const T series = (T)(1.0 / 12) - z * ((T)(1.0 / 360) - z * ((T)(1.0 / 1260) - z * ((T)(1.0 / 1680) -
                     z * ((T)(1.0 / 1188) - z * (T)(691.0 / 360360)))));
    return isinf(x) ? x : (x - HALF) * log(x) - x + (T)0.91893853320467274 + series / x - log(product);
}
T real_lgamma(T x) {
    const T mirrored = log_gamma(x < 0 ? 1 - x : x);
    return x < 0 ? log((T)M_PI / fabs(sinpi(x))) - mirrored : x == 1 || x == 2 ? (T)0 : mirrored;
}
T real_tgamma(T x) {
    const T mirrored = exp(log_gamma(x < 0 ? 1 - x : x));
    if (x < 0) return x == trunc(x) ? (T)NAN : (T)M_PI / (sinpi(x) * mirrored);
    return x == trunc(x) ? rint(mirrored) : mirrored;
}
