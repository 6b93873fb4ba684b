// The maths functions on every back end against the C library's, in floats and in doubles. Under gl
// they are cl/runtime/maths.cl.
#include <random>

#include "compiler/effect/resolve.hpp"
#include "compiler/emit/glsl_values.hpp"
#include "compiler/passes/lower.hpp"
#include "compiler/plan/plan.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

struct Case {
    std::string_view call;  ///< Of x, and of y, which is from 0.1 to 4.
    long double (*wanted)(long double x, long double y);
    double low;
    double high;
    double units = 8;  ///< The error allowed, in units of the last place.
    double floor = 0;  ///< Smaller results are allowed the error of one this large.
};

#define OF(f) #f "(x)", [](long double x, long double) { return std::f(x); }
#define OF_TWO(f) #f "(x, y)", [](long double x, long double y) { return std::f(x, y); }
const std::vector<Case> cases{{OF(sin), -100, 100, 4, 1e-2},
                              {OF(cos), -1e7, 1e7, 4, 1e-2},
                              {OF(tan), -1.5, 1.5},
                              {OF(asin), -1, 1},
                              {OF(acos), -1, 1},
                              {OF(atan), -30, 30},
                              {OF_TWO(atan2), -5, 5},
                              {OF(sinh), -5, 5, 16},
                              {OF(cosh), -5, 5, 16},
                              {OF(tanh), -4, 4},
                              {OF(asinh), -9, 9},
                              {OF(acosh), 1, 50},
                              {OF(atanh), -0.99, 0.99},
                              {OF(exp), -10, 10, 24},
                              {OF(exp2), -30, 30},
                              {OF(expm1), -1, 1, 12},
                              {OF(log), 0, 3},
                              {OF(log2), 0, 1e6},
                              {OF(log10), 0, 20},
                              {OF(log1p), -0.9, 2},
                              {OF_TWO(pow), 0.01, 30, 32},
                              {OF(cbrt), -1000, 1000},
                              {OF_TWO(hypot), -9, 9},
                              {OF_TWO(fmod), -1e5, 1e5, 0},
                              {OF_TWO(remainder), -99, 99, 0},
                              {OF(round), -9, 9, 0},
                              {OF(erf), -3, 3, 16},
                              {OF(erfc), -1, 4, 128, 1e-3},
                              {OF(lgamma), 0.1, 30, 64, 1},
                              {OF(tgamma), 0.1, 8, 256}};

/// A row for each case. A double comes back as the three floats that add up to it.
std::string effect_for(std::string_view type) {
    std::string text = fmt::format(
        "#bind layer src\n#bind layer !&dst\n@KERNEL {{ const {0} x = @src.x, y = @src.y; {0} r = "
        "0;\n",
        type);
    for (const Case& each : cases)
        text += fmt::format("if (@iy == {}) r = {};\n", &each - cases.data(), each.call);
    return text +
           "volatile double rest = (double)r - as_double(as_ulong((double)r) >> 29 << 29);\n"
           "volatile double last = rest - as_double(as_ulong(rest) >> 29 << 29);\n"
           "@dst.set((float4)((float)(r - rest), (float)(rest - last), (float)last, 0)); }";
}

TEST(Maths, EveryFunctionIsWithinItsStatedError) {
    std::mt19937 random(7);
    const auto between = [&](double low, double high) {
        return std::uniform_real_distribution(low, high)(random);
    };
    const Image in = make_image(
        {500, static_cast<int>(cases.size())}, Format::rgba32f,
        [&](int, int y) { return Colour{between(cases[y].low, cases[y].high), between(0.1, 4)}; });
    for (const Mode& mode : backend_modes()) {
        for (const auto& [type, unit] : {std::pair{"float", 0x1p-23L}, {"double", 0x1p-52L}}) {
            const Image out = run(mode, {define(effect_for(type))}, in);
            for (int y = 0; y < in.size.height; ++y) {
                long double worst = 0;
                for (int x = 0; x < in.size.width; ++x) {
                    const long double wanted = cases[y].wanted(at(in, x, y)[0], at(in, x, y)[1]);
                    const Colour got = at(out, x, y);
                    const long double error = std::abs(got[0] - wanted + got[1] + got[2]);
                    const long double size = std::max(std::abs(wanted), cases[y].floor + 1e-30L);
                    worst = std::max(worst, error / size / unit);
                }
                EXPECT_LE(worst, cases[y].units)
                    << type << " " << cases[y].call << " on " << mode.name();
            }
        }
    }
}

// A driver that lets NaN pass a comparison would never leave the loop, and that hangs the GPU.
TEST(Maths, NoLoopInThemEndsOnAFloatAlone) {
    const std::function<bool(const lang::Expr&)> counts = [&](const lang::Expr& test) {
        if (test->op == lang::Op::logical_and) return std::ranges::any_of(test->operands, counts);
        return lang::is_comparison(test->op) && test->operands[0]->type.has_integers();
    };
    int loops = 0;
    for (const char* type : {"float", "double"}) {
        effect::Library library;
        library.define("all", effect_for(type));
        const auto steps = effect::resolve(library, {{"all"}}, effect::Library::Kind::effects);
        const plan::Plan plan = plan::plan_pixels({.graph = steps});
        const lang::Entry entry = passes::lower(plan.entries, emit::GlslValues::has).at(0);
        for (const lang::FunctionPtr& function : functions_of(entry.function)) {
            visit(function->body, [&](const lang::Stmt& stmt) {
                if (stmt.kind != lang::Stmt::Kind::loop) return;
                ++loops;
                EXPECT_TRUE(stmt.value && counts(stmt.value)) << function->name;
            });
        }
    }
    EXPECT_GT(loops, 10);
}

TEST(Maths, AFunctionGivesNanOutsideItsDomainAndForNan) {
    std::vector<std::string> calls{
        "asin(big)",  "acos(-big)",  "asinpi(big)",    "acospi(big)",           "acosh(-big)",
        "atanh(big)", "log(-big)",   "log2(-big)",     "log10(-big)",           "log1p(-big)",
        "sqrt(-big)", "rsqrt(-big)", "pow(-big, big)", "fmod(big, big - 1.5f)", "atan2(big, x)"};
    for (const Case& each : cases) calls.emplace_back(each.call);
    std::string text =
        "#bind layer src\n#bind layer !&dst\n@KERNEL { const float big = @src.x, y = big, x = "
        "as_float(as_uint(@src.y) | 0x7fc00000u); float r = 0;\n";
    for (std::size_t i = 0; i < calls.size(); ++i)
        text += fmt::format("if (@ix == {}) r = {};\n", i, calls[i]);
    const std::string effect = define(text + "@dst.set(isnan(r) ? 1.0f : 0.0f); }");
    const Image in = make_image({static_cast<int>(calls.size()), 1}, Format::rgba32f,
                                [](int, int) { return Colour{1.5}; });
    for (const Mode& mode : backend_modes()) {
        const Image out = run(mode, {effect}, in);
        for (int x = 0; x < in.size.width; ++x)
            EXPECT_EQ(at(out, x, 0)[0], 1) << calls[x] << " on " << mode.name();
    }
}

// cl/prelude.cl and cl/lanes.cl replace the driver's functions on a CPU.
TEST(Maths, ACpusOwnFunctionsAreAccurateAndKeepTheSpecialValues) {
    const Mode mode{"opencl"};
    if (on_gpu() || std::ranges::count(backend_modes(), mode.backend, &Mode::backend) == 0)
        GTEST_SKIP() << "OpenCL does not run on a CPU here";
    const std::string head = "#bind layer src\n#bind layer !&dst\n";
    const std::string usual = define(
        head + "@KERNEL { @dst.set((float4)(native_log2(@src.x), native_exp2(@src.y), 0, 0)); }");
    const Image in = make_image({4001, 1}, Format::rgba32f, [](int x, int) {
        return Colour{x % 2 == 0 ? std::exp2(x / 16.1 - 124) : 0.5 + x / 2500.0, x / 16.1 - 124};
    });
    // Pixels are sanitised, so each special value is made, and looked at, inside the block.
    const std::string special = define(head + R"(@KERNEL {
        const float zero = @src.z, inf = 1 / zero, nan = zero / zero, one = zero + 1;
        const bool logs = native_log2(zero) == -inf && native_log2(-zero) == -inf && native_log2(one) == 0 &&
                          native_log2(inf) == inf && isnan(native_log2(-one)) && isnan(native_log2(nan));
        const bool powers = native_exp2(-inf) == 0 && native_exp2(-200 * one) == 0 && native_exp2(zero) == 1 &&
                            native_exp2(200 * one) == inf && native_exp2(inf) == inf && isnan(native_exp2(nan));
        const bool extremes = fmin(nan, one) == 1 && fmin(one, nan) == 1 && fmax(nan, one) == 1 &&
                              fmax(one, nan) == 1 && fmax(nan, 2.0f) == 2 && isnan(fmin(nan, nan));
        @dst.set((float4)(logs, powers, extremes, 1));
    })");
    // Given a block, a kernel takes one pixel at a time.
    for (const Size block : {Size{}, Size{8, 1}}) {
        const Image out = run(mode, {usual}, in, in.format, {.block = block});
        double worst = 0;
        for (int x = 0; x < in.size.width; ++x) {
            const Colour wanted{std::log2(at(in, x, 0)[0]), std::exp2(at(in, x, 0)[1])};
            for (const int c : {0, 1}) {
                const double error = std::abs(at(out, x, 0)[c] - wanted[c]);
                worst = std::max(worst, error / std::max(std::abs(wanted[c]), 1e-38));
            }
        }
        EXPECT_LE(worst, 2.5e-7) << block.width;
        EXPECT_EQ(at(run(mode, {special}, in, in.format, {.block = block}), 5, 0),
                  (Colour{1, 1, 1, 1}))
            << block.width;
    }
}

TEST(Maths, SpecialValuesAreTheSameOnEveryBackEndAndOnTheHost) {
    constexpr double nan = NAN;
    const std::vector<std::pair<std::string_view, double>> wanted{
        {"huge * 0.0f", nan},
        {"0.0f * huge + 1.0f", nan},
        {"huge - huge", nan},
        {"huge / huge", nan},
        {"zero / zero", nan},
        {"0.0f / zero", nan},
        {"mad(huge, 0.0f, 1.0f)", nan},
        {"dot((float2)(huge, one), (float2)(0, 1))", nan},
        {"bad != bad", 1},
        {"bad == bad", 0},
        {"bad <= bad", 0},
        {"isnan(bad * 0.0f)", 1},
        {"fmin(bad, one)", 1},
        {"fmax(one, bad)", 1},
        {"sign(bad)", 0},
        {"powr(zero, zero)", nan},
        {"powr(one, huge)", nan},
        {"powr(huge, zero)", nan},
        {"pow(zero, zero)", 1},
        {"pow(bad, zero)", 1},
        {"pow(one, bad)", 1},
        {"pown(zero, lowest - lowest)", 1},
        {"abs(lowest) >> 16", 32768},
        {"(int)abs(lowest) < 0", 1},
        {"abs((char)(lowest >> 24))", 128},
        {"(long)abs((long)lowest << 32) < 0", 1},
        {"abs_diff(lowest, INT_MAX) >> 16", 65535},
        {"-lowest < 0", 1},
        {"lowest / (lowest >> 31) < 0", 1},
        {"lowest % (lowest >> 31)", 0},
        {"lowest - 1 > 0", 1},
        {"clz(lowest - lowest)", 32},
        {"convert_int_sat(bad)", 0},
        {"convert_int_sat(huge) >> 16", 32767}};
    // In the first row they are made from a pixel, and in the second from a parameter.
    std::string text = R"(#bind layer src
#bind layer !&dst
#bind parm unit float val=1
float pick(int i, float one) {
    const float zero = one - 1.0f, huge = exp(200.0f * one), bad = sqrt(-one);
    const int lowest = INT_MIN + (int)zero;
)";
    std::string hoisted;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        text += fmt::format("if (i == {}) return (float)({});\n", i, wanted[i].first);
        hoisted += fmt::format("if (@iy == 1 && @ix == {0}) r = pick({0}, @unit);\n", i);
    }
    const std::string effect =
        define(text + "return 0; }\n@KERNEL { float r = pick(@ix, @src.x);\n" + hoisted +
               "@dst.set((float4)(r, isnan(r), 0, 0)); }");
    const Image in = make_image({static_cast<int>(wanted.size()), 2}, Format::rgba32f,
                                [](int, int) { return Colour{1}; });
    for (const Mode& mode : backend_modes()) {
        const Image out = run(mode, {effect}, in);
        for (int i = 0; i < 2 * in.size.width; ++i) {
            const auto& [formula, value] = wanted[i / 2];
            EXPECT_EQ(at(out, i / 2, i % 2), std::isnan(value) ? (Colour{0, 1}) : Colour{value})
                << formula << " in row " << i % 2 << " on " << mode.name();
        }
    }
}

}  // namespace
}  // namespace baton::test
