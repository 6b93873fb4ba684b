
// OpenCL C's built-in functions, in CUDA C++. The scalar forms are plain overloads, as they are in
// OpenCL C, so that the same calls are ambiguous in both.
namespace cl {

#define MAXFLOAT 3.402823466e+38f
#define FLT_MAX MAXFLOAT
#define FLT_MIN 1.175494351e-38f
#define FLT_EPSILON 1.192092896e-7f
#define INFINITY (1.0f / 0.0f)
#define HUGE_VALF INFINITY
#define NAN (0.0f / 0.0f)
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 0xffffffffu
#define BT_CONSTANT(name, value) constexpr double name = value; constexpr float name##_F = value##f;
BT_CONSTANT(M_E, 2.718281828459045) BT_CONSTANT(M_LOG2E, 1.4426950408889634)
BT_CONSTANT(M_LOG10E, 0.4342944819032518) BT_CONSTANT(M_LN2, 0.6931471805599453)
BT_CONSTANT(M_LN10, 2.302585092994046) BT_CONSTANT(M_PI, 3.141592653589793)
BT_CONSTANT(M_PI_2, 1.5707963267948966) BT_CONSTANT(M_PI_4, 0.7853981633974483)
BT_CONSTANT(M_1_PI, 0.3183098861837907) BT_CONSTANT(M_2_PI, 0.6366197723675814)
BT_CONSTANT(M_2_SQRTPI, 1.1283791670955126) BT_CONSTANT(M_SQRT2, 1.4142135623730951)
BT_CONSTANT(M_SQRT1_2, 0.7071067811865476)

// The vector form of a function: its arguments are vectors of one type, or scalars that fill one.
template <class... A> struct bt_vector {};
template <class A, class... Rest> struct bt_vector<A, Rest...> : bt_vector<Rest...> {};
template <class T, int N, class... Rest> struct bt_vector<vec<T, N>, Rest...>
    : bt_enable<((bt_n<Rest> == 1 || bt_same<Rest, vec<T, N>>) && ...), vec<T, N>> {};
#define BT_LIFT_AS(f, result)                                                                  \
    template <class... A, class V = typename bt_vector<A...>::type, class T = bt_lane_of<V>,   \
              class R = decltype(f(T(bt_lane(A(), 0))...))>                                    \
    __forceinline__ auto f(A... a) { return result; }
#define BT_LIFT(f) BT_LIFT_AS(f, (bt_build<R, bt_n<V>>([&](int i) { return f(T(bt_lane(a, i))...); })))

#define BT_OVER_REALS(f, parameters, ...)                                                      \
    namespace bt_f32 { typedef float T; BT_INLINE auto f parameters { __VA_ARGS__; } }         \
    namespace bt_f64 { typedef double T; BT_INLINE auto f parameters { __VA_ARGS__; } }        \
    using bt_f32::f; using bt_f64::f;
#define BT_REAL(f, parameters, ...) BT_OVER_REALS(f, parameters, return T(__VA_ARGS__)) BT_LIFT(f)
#define BT_REAL1(f) BT_REAL(f, (T x), ::f(x))
#define BT_REAL2(f) BT_REAL(f, (T x, T y), ::f(x, y))

// CUDA's own form flushes denormals, which takes an instruction. This one is folded into its user.
BT_INLINE float fabs(float x) { asm("abs.f32 %0, %0;" : "+f"(x)); return x; }
BT_INLINE double fabs(double x) { return ::fabs(x); }
BT_LIFT(fabs)

BT_REAL1(acos) BT_REAL1(acosh) BT_REAL1(asin) BT_REAL1(asinh) BT_REAL1(atan) BT_REAL1(atanh)
BT_REAL1(cbrt) BT_REAL1(ceil) BT_REAL1(cos) BT_REAL1(cosh) BT_REAL1(cospi) BT_REAL1(erf)
BT_REAL1(erfc) BT_REAL1(exp) BT_REAL1(exp10) BT_REAL1(exp2) BT_REAL1(expm1)
BT_REAL1(floor) BT_REAL1(lgamma) BT_REAL1(log) BT_REAL1(log10) BT_REAL1(log1p) BT_REAL1(log2)
BT_REAL1(logb) BT_REAL1(rint) BT_REAL1(round) BT_REAL1(rsqrt) BT_REAL1(sin) BT_REAL1(sinh)
BT_REAL1(sinpi) BT_REAL1(sqrt) BT_REAL1(tan) BT_REAL1(tanh) BT_REAL1(tgamma) BT_REAL1(trunc)
BT_REAL2(atan2) BT_REAL2(copysign) BT_REAL2(fdim) BT_REAL2(fmax) BT_REAL2(fmin) BT_REAL2(fmod)
BT_REAL2(hypot) BT_REAL2(nextafter) BT_REAL2(pow) BT_REAL2(remainder)
BT_REAL(acospi, (T x), ::acos(x) * T(M_1_PI))
BT_REAL(asinpi, (T x), ::asin(x) * T(M_1_PI))
BT_REAL(atanpi, (T x), ::atan(x) * T(M_1_PI))
BT_REAL(atan2pi, (T y, T x), ::atan2(y, x) * T(M_1_PI))
BT_REAL(tanpi, (T x), ::sinpi(x) / ::cospi(x))
BT_REAL(fma, (T a, T b, T c), ::fma(a, b, c))
BT_REAL(mad, (T a, T b, T c), ::fma(a, b, c))
BT_REAL(powr, (T x, T y), x < 0 ? T(NAN) : ::pow(x, y))
BT_REAL(maxmag, (T x, T y), ::fabs(x) > ::fabs(y) ? x : ::fabs(y) > ::fabs(x) ? y : ::fmax(x, y))
BT_REAL(minmag, (T x, T y), ::fabs(x) < ::fabs(y) ? x : ::fabs(y) < ::fabs(x) ? y : ::fmin(x, y))
BT_REAL(degrees, (T x), x * T(180 / M_PI))
BT_REAL(radians, (T x), x * T(M_PI / 180))
BT_REAL(mix, (T a, T b, T t), a + (b - a) * t)
BT_REAL(step, (T edge, T x), x < edge ? 0 : 1)
BT_REAL(sign, (T x), x > 0 ? T(1) : x < 0 ? T(-1) : x == x ? x : T(0))
BT_OVER_REALS(smoothstep, (T low, T high, T x),
              const T t = ::fmin(::fmax((x - low) / (high - low), T(0)), T(1));
              return t * t * (3 - 2 * t))
BT_LIFT(smoothstep)
BT_OVER_REALS(ilogb, (T x), return ::ilogb(x)) BT_LIFT(ilogb)

#define BT_WITH_INT(f, ...)                                                                    \
    BT_OVER_REALS(f, (T x, int n), return T(__VA_ARGS__))                                      \
    template <class T, int N, class I, bt_if<bt_n<I> == 1 || bt_same<I, vec<int, N>>> = 0>     \
    __forceinline__ vec<T, N> f(vec<T, N> x, I n) {                                            \
        return bt_build<T, N>([&](int i) { return f(x[i], int(bt_lane(n, i))); });             \
    }
BT_WITH_INT(ldexp, ::ldexp(x, n))
BT_WITH_INT(pown, ::pow(x, T(n)))
BT_WITH_INT(rootn, n == 0 || (x < 0 && n % 2 == 0) ? T(NAN) : ::copysign(::pow(::fabs(x), 1 / T(n)), x))

#define BT_WITH_POINTER(f, Out, ...)                                                           \
    BT_OVER_REALS(f, (T x, Out* out), __VA_ARGS__)                                             \
    template <class T, int N> __forceinline__ vec<T, N> f(vec<T, N> x, vec<Out, N>* out) {     \
        return bt_build<T, N>([&](int i) { return f(x[i], &(*out)[i]); });                     \
    }
BT_WITH_POINTER(fract, T, *out = ::floor(x);
                return x != x ? x : ::isinf(x) ? T(0) : ::fmin(x - *out, T(1 - (sizeof(T) == 4 ? 0x1p-24 : 0x1p-53))))
BT_WITH_POINTER(modf, T, return ::modf(x, out))
BT_WITH_POINTER(frexp, int, return ::frexp(x, out))
BT_WITH_POINTER(sincos, T, *out = ::cos(x); return ::sin(x))

#define BT_NATIVE(f, parameters, ...) BT_INLINE float f parameters { return __VA_ARGS__; } BT_LIFT(f)
#define BT_APPROXIMATE(f, instruction)                                                         \
    BT_INLINE float f(float x) { asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x)); return x; } BT_LIFT(f)
BT_APPROXIMATE(native_exp2, "ex2") BT_APPROXIMATE(native_log2, "lg2") BT_APPROXIMATE(native_recip, "rcp")
BT_APPROXIMATE(native_sqrt, "sqrt") BT_APPROXIMATE(native_rsqrt, "rsqrt")
BT_NATIVE(native_sin, (float x), __sinf(x))
BT_NATIVE(native_cos, (float x), __cosf(x))
BT_NATIVE(native_tan, (float x), __tanf(x))
BT_NATIVE(native_exp, (float x), __expf(x))
BT_NATIVE(native_exp10, (float x), __exp10f(x))
BT_NATIVE(native_log, (float x), __logf(x))
BT_NATIVE(native_log10, (float x), __log10f(x))
BT_NATIVE(native_divide, (float x, float y), x * native_recip(y))
BT_NATIVE(native_powr, (float x, float y), native_exp2(y * native_log2(x)))

#define BT_OVER(space, Type, f, parameters, ...)                                               \
    namespace space { typedef Type T; BT_INLINE auto f parameters { return __VA_ARGS__; } } using space::f;
#define BT_INTEGER(f, ...)                                                                     \
    BT_OVER(bt_i8, char, f, __VA_ARGS__) BT_OVER(bt_u8, uchar, f, __VA_ARGS__)                 \
    BT_OVER(bt_i16, short, f, __VA_ARGS__) BT_OVER(bt_u16, ushort, f, __VA_ARGS__)             \
    BT_OVER(bt_i32, int, f, __VA_ARGS__) BT_OVER(bt_u32, uint, f, __VA_ARGS__)                 \
    BT_OVER(bt_i64, long, f, __VA_ARGS__) BT_OVER(bt_u64, ulong, f, __VA_ARGS__) BT_LIFT(f)

template <class T> constexpr T bt_highest = T(bt_unsigned<T>(-1) >> (bt_signed<T> ? 1 : 0));
template <class T> constexpr T bt_lowest = T(~bt_highest<T>);
template <class T> BT_INLINE T bt_mul_hi(T a, T b) {
    if constexpr (sizeof(T) == 8) return bt_signed<T> ? T(__mul64hi(a, b)) : T(__umul64hi(a, b));
    else return T(ulong(a) * ulong(b) >> 8 * sizeof(T));
}
template <class T> BT_INLINE T bt_rotate(T x, T by) {
    const int n = by & (8 * sizeof(T) - 1);
    const bt_unsigned<T> bits = x;
    return n == 0 ? x : T(bits << n | bits >> (8 * sizeof(T) - n));
}

BT_OVER_REALS(min, (T a, T b), return ::fmin(a, b)) BT_INTEGER(min, (T a, T b), b < a ? b : a)
BT_OVER_REALS(max, (T a, T b), return ::fmax(a, b)) BT_INTEGER(max, (T a, T b), a < b ? b : a)
BT_OVER_REALS(clamp, (T x, T low, T high), return ::fmin(::fmax(x, low), high))
BT_INTEGER(clamp, (T x, T low, T high), min(max(x, low), high))
BT_INTEGER(abs_diff, (T a, T b), bt_unsigned<T>(bt_unsigned<T>(max(a, b)) - bt_unsigned<T>(min(a, b))))
BT_INTEGER(abs, (T x), abs_diff(x, T(0)))
BT_INTEGER(add_sat, (T a, T b), b > 0 ? T(min(a, T(bt_highest<T> - b)) + b) : T(max(a, T(bt_lowest<T> - b)) + b))
BT_INTEGER(sub_sat, (T a, T b), b > 0 ? T(max(a, T(bt_lowest<T> + b)) - b) : T(min(a, T(bt_highest<T> + b)) - b))
BT_INTEGER(hadd, (T a, T b), T((a >> 1) + (b >> 1) + (a & b & 1)))
BT_INTEGER(rhadd, (T a, T b), T((a >> 1) + (b >> 1) + ((a | b) & 1)))
BT_INTEGER(clz, (T x), T(sizeof(T) == 8 ? __clzll(x) : __clz(bt_unsigned<T>(x)) - 32 + 8 * int(sizeof(T))))
BT_INTEGER(popcount, (T x), T(__popcll(bt_unsigned<T>(x))))
BT_INTEGER(mul_hi, (T a, T b), bt_mul_hi(a, b))
BT_INTEGER(mad_hi, (T a, T b, T c), T(bt_mul_hi(a, b) + c))
BT_INTEGER(rotate, (T x, T by), bt_rotate(x, by))
BT_OVER(bt_i32, int, mul24, (T a, T b), a * b) BT_OVER(bt_u32, uint, mul24, (T a, T b), a * b) BT_LIFT(mul24)
BT_OVER(bt_i32, int, mad24, (T a, T b, T c), a * b + c)
BT_OVER(bt_u32, uint, mad24, (T a, T b, T c), a * b + c) BT_LIFT(mad24)

// Geometry.
template <class V> using bt_real_lane = bt_if<bt_real<bt_lane_of<V>>, bt_lane_of<V>>;
BT_OVER_REALS(dot, (T a, T b), return a * b)
template <class A, class B, class V = typename bt_vector<A, B>::type, class T = bt_real_lane<V>>
BT_FN T dot(A first, B second) {
    const V a = first, b = second;
    T sum = a.x * b.x + a.y * b.y;
    if constexpr (bt_n<V> > 2) sum += a.z * b.z;
    if constexpr (bt_n<V> > 3) sum += a.w * b.w;
    return sum;
}
template <class T, int N, bt_if<(N > 2) && bt_real<T>> = 0> BT_FN vec<T, N> cross(vec<T, N> a, vec<T, N> b) {
    return bt_build<T, N>([&](int i) {
        return i == 3 ? T(0) : a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    });
}
// A power of two that keeps the squares of v from overflowing or vanishing.
template <class V, class T = bt_real_lane<V>> BT_INLINE T bt_safe_scale(V v) {
    const T square = dot(v, v);
    return square > T(0x1p100) ? T(0x1p-66) : square < T(0x1p-100) ? T(0x1p86) : T(1);
}
template <class V, class T = bt_real_lane<V>> BT_INLINE T length(V v) {
    const T scale = bt_safe_scale(v);
    return scale == 1 ? sqrt(dot(v, v)) : sqrt(dot(v * scale, v * scale)) / scale;
}
template <class V, class T = bt_real_lane<V>> BT_INLINE V fast_normalize(V v) {
    return dot(v, v) == 0 ? v : v * rsqrt(dot(v, v));
}
template <class V, class T = bt_real_lane<V>> BT_INLINE V normalize(V v) { return fast_normalize(v * bt_safe_scale(v)); }
template <class V, class T = bt_real_lane<V>> BT_INLINE T fast_length(V v) { return native_sqrt(dot(v, v)); }
template <class A, class B> BT_INLINE auto distance(A a, B b) -> decltype(length(a - b)) { return length(a - b); }
template <class A, class B> BT_INLINE auto fast_distance(A a, B b) -> decltype(length(a - b)) { return fast_length(a - b); }

// Relations: true is 1 for scalars and -1 in vectors.
#define BT_TEST(f, parameters, ...)                                                            \
    BT_OVER_REALS(f, parameters, return (__VA_ARGS__) ? 1 : 0)                                 \
    BT_LIFT_AS(f, (bt_build<bt_mask<T>, bt_n<V>>([&](int i) { return -f(T(bt_lane(a, i))...); })))
BT_TEST(isequal, (T a, T b), a == b) BT_TEST(isnotequal, (T a, T b), a != b)
BT_TEST(isgreater, (T a, T b), a > b) BT_TEST(isgreaterequal, (T a, T b), a >= b)
BT_TEST(isless, (T a, T b), a < b) BT_TEST(islessequal, (T a, T b), a <= b)
BT_TEST(isfinite, (T x), ::fabs(x) < T(INFINITY)) BT_TEST(isinf, (T x), ::fabs(x) == T(INFINITY))
BT_TEST(isnan, (T x), x != x) BT_TEST(signbit, (T x), ::signbit(x))
BT_TEST(isnormal, (T x), isfinite(x) && ::fabs(x) >= T(sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022))

// These two look at the top bit, also of a scalar.
template <class V, bt_if<bt_same<bt_lane_of<V>, bt_mask<bt_lane_of<V>>>> = 0> BT_FN int any(V v) {
    return (bt_lane(v, 0) | bt_lane(v, 1) | bt_lane(v, 2 % bt_n<V>) | bt_lane(v, 3 % bt_n<V>)) < 0;
}
template <class V, bt_if<bt_same<bt_lane_of<V>, bt_mask<bt_lane_of<V>>>> = 0> BT_FN int all(V v) { return !any(V(~v)); }
BT_FN int any(bool) { return 0; }
BT_FN int all(bool) { return 0; }

template <class A, class B, class C, bt_if<!bt_real<bt_lane_of<C>> && bt_n<A> <= bt_n<C> && bt_n<B> <= bt_n<C>> = 0>
BT_FN auto select(A no, B yes, C test) { return BT_CHOOSE(test, yes, no); }

// Reinterpreting and converting.
template <class To, class From> BT_INLINE To bt_as(From from) {
    static_assert(sizeof(To) == sizeof(From), "as_type needs two types of the same size");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}
template <class To> BT_INLINE To bt_as(bool truth) { return bt_as<To>(int(truth)); }
template <class T> BT_INLINE T bt_bitselect(T a, T b, T c) {
    typedef bt_unsigned<T> U;
    return bt_as<T>(U((bt_as<U>(a) & ~bt_as<U>(c)) | (bt_as<U>(b) & bt_as<U>(c))));
}
BT_OVER_REALS(bitselect, (T a, T b, T c), return bt_bitselect(a, b, c))
BT_INTEGER(bitselect, (T a, T b, T c), bt_bitselect(a, b, c))

enum bt_rounding { bt_rtz, bt_rte, bt_rtp, bt_rtn };
template <class To, bt_rounding Mode, bool Saturate, class From> BT_INLINE To bt_convert_lane(From x) {
    if constexpr (bt_real<To>) {
        return To(x);
    } else if constexpr (bt_real<From>) {
        x = Mode == bt_rte ? rint(x) : Mode == bt_rtp ? ceil(x) : Mode == bt_rtn ? floor(x) : x;
        if (!Saturate) return To(x);
        return x != x ? To(0) : x >= From(bt_highest<To>) ? bt_highest<To> : x <= From(bt_lowest<To>) ? bt_lowest<To> : To(x);
    } else {
        if (Saturate && x < From(0) && long(x) < long(bt_lowest<To>)) return bt_lowest<To>;
        return Saturate && x > From(0) && ulong(x) > ulong(bt_highest<To>) ? bt_highest<To> : To(x);
    }
}
#define BT_CONVERT(f, saturate)                                                                \
    template <class To, bt_rounding Mode = bt_rtz, class From, bt_if<bt_n<To> == bt_n<From>> = 0> \
    BT_INLINE To f(From from) {                                                                \
        typedef bt_lane_of<To> T;                                                              \
        return bt_build<T, bt_n<To>>(                                                          \
            [&](int i) { return bt_convert_lane<T, Mode, saturate>(bt_lane(from, i)); });      \
    }
BT_CONVERT(bt_convert, false) BT_CONVERT(bt_convert_sat, true)

#define BT_MEMORY(N)                                                                           \
    template <class T> BT_INLINE vec<T, N> vload##N(size_t index, const T* from) {             \
        return bt_build<T, N>([&](int i) { return from[index * N + i]; });                     \
    }                                                                                          \
    template <class T> BT_INLINE void vstore##N(vec<T, N> v, size_t index, T* to) {            \
        bt_build<T, N>([&](int i) { return to[index * N + i] = v[i]; });                       \
    }
BT_MEMORY(2) BT_MEMORY(3) BT_MEMORY(4)

}  // namespace cl
