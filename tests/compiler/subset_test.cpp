// Every construct of the subset gives the value that OpenCL C defines, on each back end.
#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/lang/builtins.hpp"
#include "core/text.hpp"
#include "device/backends.hpp"
#include "support/host_cuda.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

/// Statements that leave a float4 in `r`. `v` is (1, 2, 3, 4) and `n` is (1, -2, 3, -4), at run
/// time.
struct Case {
    std::string code;
    Colour wanted;
};

constexpr std::string_view helpers = R"cl(
#define SQUARE(x) ((x) * (x))
#define SET(target, value) target = value
#define JOIN(a, b) a##b
#if defined(SQUARE) && 1 + 2 * 3 == 7 && !defined(NOTHING)
#define CHOSEN 5
#else
#error the wrong branch
#endif
constant float weights[3] = {0.25, 0.5, 0.25};
constant float3 axis = (float3)(0.0f, 1.0f, 0.0f);
const int limit = 2 > 1 ? 7 : 8;
enum Side { LEFT = 3, RIGHT };
typedef float3 rgb;
typedef struct { float r, lo; float2 xy; } Thing;
struct Pair { int first; int second[2]; };
inline float total(constant float* list, int count) { float s = 0; while (count--) s += list[count]; return s; }
static float next(float* counter) { return ++*counter; }
float lean(Thing t) { return t.r + t.lo * t.xy.y; } // a comment with "@src" and (float4)(
)cl";

std::vector<Case> language_cases() {
    return {
        {"r = (float4)(v.w, 2, v.x + 1, 0.5);", {4, 2, 2, 0.5}},
        {"r = (float4)(v.zw, v.x, 7) + (float4)(1) + (float4)v.y;", {6, 7, 4, 10}},
        {"r = (float4)((float2)(v.x, 5), (float2)(v.y)).wzyx;", {2, 2, 5, 1}},
        {"float4 a = {v.x, 2, 3, 9}; r = a + (float4){1, 1, 1, v.x};", {2, 3, 4, 10}},
        {"float c = 0; r = (float4)(next(&c), next(&c), next(&c), 0);", {1, 2, 3, 0}},
        {"r = v; r.xyz = r.zxy; r.xy += 10; r.wz *= v.xy;", {13, 11, 4, 4}},
        {"r = v; r.zyx.xy = (float2)(8, 9); (r.xw) -= 1.0f; SET(r.s03, r.S30);", {3, 9, 8, 0}},
        {"r = v; r.lo = v.hi; r.odd += v.even; r.a = v.rgb.g + v.xy.hi;", {3, 5, 3, 4}},
        {"int4 m = n; m.xy++; --m.zw; m++; r = convert_float4(m);", {3, 0, 3, -4}},
        {"r = v; r[2] = v[n.x]; r = -r + 1 / v * 12;", {11, 4, 2, -1}},
        {"r = convert_float4(v > 2.0f) + 10 * convert_float4(!(n & 1) || n == 3);",
         {0, -10, -11, -11}},
        {"r = v > 2.5f ? v : n < 0 ? (float4)(0) : -v;", {-1, 0, 3, 4}},
        {"float c = 0; r.x = n.x > 0 ? 5 : next(&c); r.y = c; if (n.x) r.z = n.y ? 1.5f : 2;",
         {5, 0, 1.5, 0}},
        {"uint u = 1u << (n.x + 32); int s = 64; s >>= n.z + 32; r.xy = (float2)(u, s); r.zw = "
         "convert_float2(n.xz << 33);",
         {2, 8, 2, 6}},
        {"r = convert_float4((n % 3 ^ 1) | ~n / 8) + convert_float4(n >> 1);", {0, -2, 2, -4}},
        {"r = convert_float4(convert_int4(v * -0.5f)) + 10 * convert_float4(convert_int4_rte(v * "
         "0.5f));",
         {0, 9, 19, 18}},
        {"r = (float4)(convert_int_rtn(-v.x / 2), convert_int_rtp(v.x / 2), "
         "convert_uint_sat(-v.x), convert_char_sat(n.x * 999));",
         {-1, 1, 0, 127}},
        {"r = convert_float4(convert_uchar4_sat(n * 100)) + convert_float4(convert_uchar4(n));",
         {101, 254, 258, 252}},
        {"r = (float4)(as_float(as_int(v.x) + (1 << 23)), as_uchar4(n.z).x, "
         "as_float2(as_long(v.zw)));",
         {2, 3, 3, 4}},
        {"r = select(v, -v, n) + (float4)(select(1.0f, 2.0f, n.x), any(n), all(n), any(n.x));",
         {3, -1, 3, -4}},
        {"r = bitselect(v, -v, as_float4(n & INT_MIN));", {1, -2, 3, -4}},
        {"r = convert_float4(abs(n) + abs_diff(n, (int4)(1))) + convert_float4(clamp(n, -1, 2) * "
         "max(n, 0) + min(n, -3));",
         {-1, 2, 8, 5}},
        {"r = (float4)(clz(n.z), popcount(n.y), rotate(n.x, 34), hadd(n.y, n.z) + rhadd(n.y, "
         "n.z));",
         {30, 31, 4, 1}},
        {"r = (float4)(add_sat(INT_MAX, n.x) == INT_MAX, sub_sat(1u, (uint)n.z), mul_hi(n.y, "
         "INT_MAX), mad_hi(n.z, 1 << 30, 5));",
         {1, 0, -1, 5}},
        {"r.xy = (float2)(mul24(n.z, n.w), mad24(n.z, 2, 1)); r.zw = "
         "convert_float2(add_sat((uchar2)(250, 1), (uchar2)(9)));",
         {-12, 7, 255, 10}},
        {"r = (float4)(cross(v.xyz, axis), dot(v, v));", {-3, 0, 1, 30}},
        {"r = (float4)(length(v.zw), distance(v.xy, v.yx * 2), fast_length(v.zw), "
         "fast_distance(v.xx, v.xw));",
         {5, 3, 5, 3}},
        {"r = (float4)(normalize(v.zw * 1e25f), fast_normalize(v.zw).x, normalize(v.xy * 0).x);",
         {0.6, 0.8, 0.6, 0}},
        {"r = mix(v, (float4)(5), 0.5f) + step(2.5f, v) + smoothstep(1.0f, 3.0f, v) + sign(v - 2);",
         {2, 4, 7, 7.5}},
        {"float4 whole; r = fract(v * -0.25f, &whole) + whole * 10 + clamp(v, 2.0f, 3.0f);",
         {-7.25, -7.5, -6.75, -7}},
        {"float c, w; int e; r = (float4)(sincos(v.x * 0, &c) + c, modf(v.z / 2, &w) + w * 2, "
         "frexp(v.z, &e), ilogb(v.w)); r.z += e;",
         {1, 2.5, 2.75, 2}},
        {"r = ldexp(v, n) + pown(v, (int4)(2)) + rootn(v * v * v, (int4)(3));",
         {4, 6.5, 36, 20.25}},
        {"r = fma(v, v, v) + mad(v, v, -v) + pow(v, 2.0f);", {3, 12, 27, 48}},
        {"float4 t = (float4)(NAN, INFINITY, -0.0f, 1) * v; r = convert_float4(isnan(t) + 2 * "
         "isinf(t) + 4 * isfinite(t) + 8 * isnormal(t));",
         {-1, -2, -4, -12}},
        {"r = convert_float4(isequal(v, v.xxzz) + isnotequal(v, v) + 2 * isgreater(v, v.yyyy) + 4 "
         "* islessequal(v, v.yyyy)) + isless(v.x, v.y) + isgreaterequal(v.x, v.y) + signbit(-v.x);",
         {-3, -2, -1, 0}},
        {"float a[7] = {0}; vstore3(v.xyz, 1, a); vstore2(v.ww, 0, a); r = vload4(0, a); "
         "vstore4(v, 0, a); r.z = vload3(1, a).z + vload2(1, a).x;",
         {4, 4, 6, 1}},
        {"Thing t = {v.x, 2, v.zw}; struct Pair p = (struct Pair){1, {2, n.z}}; r = "
         "(float4)(lean(t), p.second[1], lean((Thing){1, 1, v.xy}), sizeof(rgb));",
         {9, 3, 3, 16}},
        {"constant float two[2] = {1, 2}; int class = 2, new = RIGHT; r = (float4)(total(weights, "
         "3) + two[n.x], limit, class * new, (rgb)(1, 2, 3).z);",
         {3, 7, 8, 3}},
        {"int JOIN(my, var) = SQUARE(n.z + 1); switch (n.x) { case 1: r.y = CHOSEN; break; "
         "default: r.y = 0; } r.x = myvar; do r.z++; while (r.z < 3);",
         {16, 5, 3, 0}},
        {"long big = (long)n.z << 40; unsigned short s = n.y; r = (float4)(big >> 39, s, M_PI * "
         "v.x, 'a' + FLT_EPSILON * 0);",
         {6, 65534, M_PI, 97}},
        {"r = (float4)(srgb_encode(v.xxx * 0.18f).x, srgb_decode(v.xxx * 0.5f).x, @gradient(v.x * "
         "0.75f), @res.y);",
         {0.4613561, 0.2140411, 3, 1}},
    };
}

std::vector<Case> maths_cases() {
    using F = double (*)(double, double);
#define ONE(name, value) {#name "(a)", [](double x, double) -> double { return value; }}
#define TWO(name, value) {#name "(a, b)", [](double x, double y) -> double { return value; }}
#define SAME(name) ONE(name, name(x))
    const std::vector<std::pair<std::string, F>> functions{
        SAME(acos),
        SAME(asin),
        SAME(asinh),
        SAME(atan),
        SAME(atanh),
        SAME(cbrt),
        SAME(ceil),
        SAME(cos),
        SAME(cosh),
        SAME(erf),
        SAME(erfc),
        SAME(exp),
        SAME(exp2),
        SAME(exp10),
        SAME(expm1),
        SAME(fabs),
        SAME(floor),
        SAME(lgamma),
        SAME(log),
        SAME(log10),
        SAME(log1p),
        SAME(log2),
        SAME(logb),
        SAME(rint),
        SAME(round),
        SAME(sin),
        SAME(sinh),
        SAME(sqrt),
        SAME(tan),
        SAME(tanh),
        SAME(tgamma),
        SAME(trunc),
        {"acosh(b)", [](double, double y) { return acosh(y); }},
        ONE(acospi, acos(x) / M_PI),
        ONE(asinpi, asin(x) / M_PI),
        ONE(atanpi, atan(x) / M_PI),
        ONE(cospi, cos(x * M_PI)),
        ONE(sinpi, sin(x * M_PI)),
        ONE(tanpi, tan(x * M_PI)),
        ONE(rsqrt, 1 / sqrt(x)),
        ONE(degrees, x * 180 / M_PI),
        ONE(radians, x * M_PI / 180),
        ONE(native_cos, cos(x)),
        ONE(native_sin, sin(x)),
        ONE(native_tan, tan(x)),
        ONE(native_exp, exp(x)),
        ONE(native_exp2, exp2(x)),
        ONE(native_exp10, exp10(x)),
        ONE(native_log, log(x)),
        ONE(native_log2, log2(x)),
        ONE(native_log10, log10(x)),
        ONE(native_recip, 1 / x),
        ONE(native_sqrt, sqrt(x)),
        ONE(native_rsqrt, 1 / sqrt(x)),
        TWO(native_divide, x / y),
        TWO(native_powr, pow(x, y)),
        TWO(powr, pow(x, y)),
        TWO(atan2, atan2(x, y)),
        TWO(atan2pi, atan2(x, y) / M_PI),
        TWO(copysign, copysign(x, y)),
        TWO(fdim, fdim(x, y)),
        TWO(fmax, fmax(x, y)),
        TWO(fmin, fmin(x, y)),
        TWO(fmod, fmod(x, y)),
        TWO(hypot, hypot(x, y)),
        TWO(maxmag, fmax(x, y)),
        TWO(minmag, fmin(x, y)),
        TWO(nextafter, nextafter(x, y)),
        TWO(remainder, remainder(x, y))};
#undef SAME
#undef TWO
#undef ONE
    std::vector<Case> cases;
    cases.reserve(functions.size());
    for (const auto& [call, f] : functions) {
        // The vector form in xyz, and the scalar form in w.
        cases.push_back({fmt::format("{{ float3 a = v.xyz * 0.22f, b = v.xyz + 0.5f; r.xyz = {0}; "
                                     "}} {{ float a = v.w * 0.22f, b = v.w + 0.5f; r.w = {0}; }}",
                                     call),
                         {f(0.22, 1.5), f(0.44, 2.5), f(0.66, 3.5), f(0.88, 4.5)}});
    }
    return cases;
}

std::string effect_of(const std::vector<Case>& cases) {
    std::string text =
        "#bind layer src\n#bind layer !&dst\n#bind ramp gradient float val=0@0/0.5@2/1@4\n" +
        std::string(helpers) +
        "@KERNEL {\nconst float4 v = @src; const int4 n = convert_int4(v) * (int4)(1, -1, 1, -1); "
        "float4 r = 0;\n";
    for (std::size_t i = 0; i < cases.size(); ++i)
        text += fmt::format("if (@ix == {}) {{ {} }}\n", i, cases[i].code);
    return text + "@dst.set(r);\n}\n";
}

void expect_defined_values(const std::string& where,
                           const std::function<Image(const std::string&, const Image&)>& apply) {
    std::vector<Case> all = language_cases();
    std::ranges::copy(maths_cases(), std::back_inserter(all));
    // GLSL compilers take far more than twice as long over twice the code.
    for (auto first = all.begin(); first != all.end();) {
        const auto end = first + std::min(all.end() - first, std::ptrdiff_t{24});
        const std::vector<Case> cases(std::exchange(first, end), end);
        const Image in = make_image({static_cast<int>(cases.size()), 1}, Format::rgba32f,
                                    [](int, int) { return Colour{1, 2, 3, 4}; });
        const Image out = apply(effect_of(cases), in);
        for (int i = 0; i < std::ssize(cases) * 4; ++i) {
            const double wanted = cases[i / 4].wanted[i % 4];
            EXPECT_NEAR(at(out, i / 4, 0)[i % 4], wanted, 2e-5 * std::max(1.0, std::abs(wanted)))
                << cases[i / 4].code << " [" << i % 4 << "] " << where;
        }
    }
}

TEST(Subset, GivesTheDefinedValuesOnEachBackEnd) {
    for (const Mode& mode : backend_modes()) {
        expect_defined_values(mode.backend, [&](const std::string& text, const Image& in) {
            return run(mode, {define(text)}, in);
        });
    }
}

TEST(Subset, GivesThemWhenTheHostWorksThemOut) {
    expect_defined_values("from a parameter", [](std::string text, const Image& in) {
        text.replace(text.find("v = @src"), 8, "v = @given");
        return run(Mode{}, {define("#bind parm given float4 val={1, 2, 3, 4}\n" + text)}, in);
    });
}

TEST(Subset, GivesThemInPrintedCuda) {
    if (!has_host_compiler()) GTEST_SKIP() << "there is no c++ to compile it with";
    expect_defined_values("on the host", run_cuda_on_host);
}

TEST(Subset, CoversEveryBuiltInAndCompilesUnderNvrtc) {
    const Folder folder;
    const std::string text = effect_of(language_cases()) + effect_of(maths_cases());
    for (const lang::Builtin& builtin : lang::builtins()) {
        if (builtin.internal) continue;
        EXPECT_THAT(text, testing::ContainsRegex(fmt::format("[^a-z_]{}\\(", builtin.name)));
    }
    if (!has_nvrtc()) GTEST_SKIP() << "NVRTC is not installed, or baton was built without CUDA";
    folder.write("language.cl", effect_of(language_cases()));
    folder.write("maths.cl", effect_of(maths_cases()));
    const Folder::Outcome outcome = folder.shell("baton check --backend cuda language.cl maths.cl");
    EXPECT_EQ(outcome.status, 0) << outcome.error;
}

TEST(Subset, EveryBackEndRejectsTheSameCodeAtTheUsersLine) {
    const Folder folder;
    for (const std::string backend : {"opencl", "cuda"}) {
        if (backend == "cuda" && !has_nvrtc()) GTEST_SKIP() << "the CUDA half needs NVRTC";
        for (const char* code :
             {"c = unknown;", "c = c.xyz;", "c = (float4)(1, 2, 3);", "c.xx = c.yz;",
              "c = (int4)(1) * 0.5f;", "c.x = c.xy.z;", "c.x = abs(c.y);", "c = c % 2;",
              "if (c > 0) c = 0;", "c.x = max(c.y, 1);"}) {
            folder.write(
                "bad.cl",
                fmt::format(
                    "#bind layer !&dst\n@KERNEL {{\n  float4 c = 1;\n  {}\n  @dst.set(c);\n}}\n",
                    code));
            const Folder::Outcome outcome = folder.shell("baton check bad.cl --backend " + backend);
            EXPECT_EQ(outcome.status, 1) << backend << ": " << code;
            EXPECT_THAT(
                outcome.error,
                HasSubstr(std::string_view(code) == "c = unknown;" ? "bad.cl:4:7:" : "bad.cl:4:"))
                << backend << ": " << code;
        }
    }
}

}  // namespace
}  // namespace baton::test
