// Code that a compiler must understand to get right, its errors, and its limits.
#include "runtime/exec/compiler.hpp"
#include "compiler/effect/resolve.hpp"
#include "core/text.hpp"
#include "support/host_cuda.hpp"
#include "support/internals.hpp"

namespace baton::test {
namespace {

const std::string head = "#bind layer src\n#bind layer !&dst\n";

std::string complaint(const std::string& code) {
    return error_of([&] { effect::Library().define("e", head + code); });
}

std::string repeated(std::string_view text, int times) {
    std::string all;
    for (; times > 0; --times) all += text;
    return all;
}

TEST(Compiler, OrdinaryCodeMeansTheSameOnEveryBackEnd) {
    // Declarations, and an expression; the pixel is 1, 2, 3, 4.
    const std::vector<std::tuple<std::string, std::string, Colour>> cases{
        {"#bind parm offset float2 val={0.25,0.5}\n#bind parm offset_1 float val=9\n",
         "(float4)(@offset, @offset_1, 1)",
         {0.25, 0.5, 9, 1}},
        {"", "(const float4)(0.5f, 2, 3, 1.0f)", {0.5, 2, 3, 1}},
        {"float4 twice(float4 c) { float4 doubled = c * 2.0; return doubled; }",
         "twice(@src)",
         {2, 4, 6, 8}},
        {"typedef struct { float x, y, r; } Circle; float4 halve(float4 c, Circle k) { c.r *= k.r; "
         "return c; }",
         "halve(@src, (Circle){0, 0, 0.5f})",
         {0.5, 2, 3, 4}},
        {"const float HALF = 0.5f; const float THREE = 6.0f * HALF;",
         "@src * THREE",
         {3, 6, 9, 12}},
        {"typedef enum { A, B } Mode; float4 each(float4 c) { for (Mode m = A; m <= B; m++) c.xyz "
         "*= 2.0f; return c; }",
         "each(@src)",
         {4, 8, 12, 4}},
        {"constant float W[3] = {1, 2, 1}; float sum(constant float w[], int n) { float s = 0; for "
         "(int i = 0; i < n; ++i) s += w[i]; return s; }",
         "@src * sum(W, 3)",
         {4, 8, 12, 16}},
        {"float4 tap(int2 at) { return @src.bufferIndex(at); }", "tap(@ixy)", {1, 2, 3, 4}},
        {"float4 first(layer from) { return from.bufferIndex((int2)(0)) * from.yres + from.x; }",
         "first(@src)",
         {2, 3, 4, 5}},
        {"float4 poke(float4 c, int i) { float* p = (float*)&c; p[i] = 0; return c; }",
         "poke(@src, (int)@src.y)",
         {1, 2, 0, 4}},
        {"float4 bits(float4 c) { ((uint*)&c)[1] |= 0x80000000u; return c; }",
         "bits(@src)",
         {1, -2, 3, 4}},
        // Words of C++, CUDA and GLSL, and names like those in printed code.
        {"float4 words(float4 template) { float this = 2, sample = 3, values_ = 4, bt_as = 5; "
         "return template + (float4)(this, sample, values_, bt_as); }",
         "words(@src)",
         {3, 5, 7, 9}},
        {"float4 wide(float4 c) { float16 m = (float16)((float8)(c, -c), c * 2, 1, 2, 3, 9); m.s0f "
         "= m.s5a; return m.lo.lo + m.hi.hi; }",
         "wide(@src)",
         {-1, 4, 6, 10}},
        {"#include \"matrix.h\"\n#bind parm turn mat3 val={{0, 1, 0}, {0, 0, 1}, {2, 0, 0}}\n#bind "
         "parm same mat3\n",
         "(float4)(mat3vecmul(@same, mat3vecmul(@turn, @src.xyz)), det3(@turn))",
         {6, 1, 2, 2}},
        {"#bind parm move mat4 val={1,0,0,0, 0,1,0,0, 0,0,1,0, 5,6,7,1}\n#bind parm grow mat4 "
         "val=2\n",
         "(float4)(mat4vec3mul(mat4mul(@move, @grow), @src.xyz), mat43vec3mul(@move, @src.xyz).x)",
         {12, 16, 20, 1}},
        {"float4 square(mat3 m) { mat3 t, p; transpose3(m, t); mat3mul(m, t, p); return "
         "(float4)(p[2], mat3Tvecmul(m, m[0]).y); }",
         "square(@turn) + mat2vecmul((mat2)(0, 1, 2, 0), @src.xy).xyxy",
         {4, 1, 8, 1}},
        {"#define TAPS 3\nconst float GAIN = 0.5f;\n#bind parm made float2 val={(TAPS * 2 + 1), "
         "GAIN / 2} max=M_PI*4\n",
         "(float4)(@made, 0, 0)",
         {7, 0.25, 0, 0}},
        // What C leaves undefined.
        {"constant float curve[4] = {1, 2, 3, 4};",
         "(float4)(curve[(int)(@src.x * 60000)], curve[(int)(@src.x * -1e9f)], @src[(int)@src.w * "
         "99], curve[(int)@src.x])",
         {4, 1, 4, 2}},
        {"float4 divide(int zero) { float unset; return (float4)(7 / zero, 7 % zero, INT_MIN / "
         "(zero - 1) == INT_MIN, unset + (INT_MAX + (zero + 1) < 0)); }",
         "divide((int)@src.x - 1)",
         {0, 0, 1, 1}}};
    std::string text = head;
    std::string body;
    for (std::size_t i = 0; i < cases.size(); ++i) {
        text += std::get<0>(cases[i]) + "\n";
        body += fmt::format("if (@ix == {}) @dst.set({});\n", i, std::get<1>(cases[i]));
    }
    text += "@KERNEL {\n" + body + "}";
    const Image in = make_image({static_cast<int>(cases.size()), 1}, Format::rgba32f,
                                [](int, int) { return Colour{1, 2, 3, 4}; });
    std::map<std::string, Image> results;
    for (const Mode& mode : backend_modes()) results[mode.backend] = run(mode, {define(text)}, in);
    if (has_host_compiler()) results["CUDA on the host"] = run_cuda_on_host(text, in);
    for (const auto& [where, out] : results) {
        for (int i = 0; i < std::ssize(cases); ++i)
            EXPECT_EQ(at(out, i, 0), std::get<2>(cases[i]))
                << std::get<1>(cases[i]) << " under " << where;
    }
}

TEST(Compiler, ErrorsNameTheTypesAndACure) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"vec3 n = 0;", "OpenCL C has float3"},
        {"c.xy = vec2(1, 2);", "(float2)(...)"},
        {"c = fract(c);", "x - floor(x)"},
        {"c = mod(c, 2.0f);", "x - y * floor(x / y)"},
        {"c.x = abs(c.y);", "fabs"},
        {"c.x = atan(c.y, c.x);", "atan2"},
        {"c = texture(c, c.xy);", "textureSample"},
        {"c = c.xyz;", "float3"},
        {"c = c.xyz + c;", "a float3 and a float4"},
        {"c = (int4)(1);", "convert_float4"},
        {"c = clamp(c, c.xy, 1);", "there is clamp(float4, float4, float4)"},
        {"c = c % 2;", "fmod"},
        {"if (c > 0) c = 0;", "any"},
        {"float colour = 1; c = color;", "did you mean 'colour'?"},
        {"c = luminance(c.xyz);", "colour.h"},
        {"const float k = 1; k = 2;", "const"}};
    for (const auto& [code, wanted] : cases) {
        EXPECT_THAT(complaint("@KERNEL {\nfloat4 c = @src;\n" + code + "\n}"),
                    testing::AllOf(HasSubstr("e:5:"), HasSubstr(wanted), HasSubstr("^")))
            << code;
    }
    EXPECT_THAT(complaint("@KERNEL { float x = 0; x = q; }"),
                testing::Not(HasSubstr("did you mean")));
}

TEST(Compiler, SeveralErrorsComeAtOnceAndNoneFollowsFromAnother) {
    const auto lines_of = [](const std::string& errors) {
        std::string lines;
        for (const std::string_view line : split(errors, '\n')) {
            if (line.starts_with("e:")) lines += line[2];
        }
        return lines;
    };
    EXPECT_EQ(lines_of(complaint("@KERNEL {\nvec4 c = @src;\nc.x = 1;\nfloat2 y = @src;\nint z = "
                                 "unknown;\n@dst.set(c * z);\n}")),
              "467");
    EXPECT_EQ(lines_of(complaint("@KERNEL {\nfloat x = 1 +;\nx = 2;\nx = * / 3;\n}")), "46");
}

TEST(Compiler, RecursionIsAnErrorAtTheCall) {
    EXPECT_THAT(
        complaint(
            "float f(int n) { return n <= 1 ? 1.0f : n * f(n - 1); }\n@KERNEL { @dst.set(f(3)); }"),
        testing::AllOf(HasSubstr("e:3:45:"), HasSubstr("recursive")));
    EXPECT_THAT(complaint("int odd(int n);\nint even(int n) { return odd(n - 1); }\n"
                          "int odd(int n) { return even(n - 1); }\n@KERNEL { @dst.set(odd(3)); }"),
                HasSubstr("recursive"));
}

TEST(Compiler, WhatIsTooDeepOrTooLargeIsRefused) {
    std::string doubling = "float f0(float x) { return x + @src.x; }\n";
    std::string chain = doubling;
    for (int i = 1; i < 3000; ++i) {
        if (i < 60)
            doubling += fmt::format("float f{0}(float x) {{ return f{1}(f{1}(x)); }}\n", i, i - 1);
        chain += fmt::format("float f{}(float x) {{ return f{}(x); }}\n", i, i - 1);
    }
    const auto kernel = [](const std::string& code) {
        return "@KERNEL { float x = @src.x; " + code + " @dst.set(x); }";
    };
    for (const std::string& code :
         {kernel("x = " + repeated("(", 50000) + "x" + repeated(")", 50000) + ";"),
          kernel("x = " + repeated("- ", 50000) + "x;"), kernel(repeated("x = ", 50000) + "1;"),
          kernel(repeated("if (x) ", 20000) + ";"), kernel(repeated("if (x) ; else ", 20000) + ";"),
          kernel("x = " + repeated("x ? 1 : ", 20000) + "x;"),
          kernel("x = @src" + repeated(".xy", 50000) + ".x;"),
          kernel("float a[100000000]; x = a[@ix];"),
          kernel("float a" + repeated("[2]", 5000) + ";"),
          kernel("float " + repeated("*", 50000) + "p;"), doubling + kernel("x = f59(x);"),
          chain + kernel("x = f2999(x);")}) {
        EXPECT_THAT(complaint(code),
                    testing::ContainsRegex("error: .*(deep|large|long|limit|more than)"))
            << code.substr(code.size() - 60);
    }
}

plan::Plan plan_of(const std::string& code, const std::string& values = "") {
    effect::Library library;
    library.define("e", head + code);
    const auto steps =
        effect::resolve(library, parse_chain({"e" + values}), effect::Library::Kind::effects);
    return plan::plan_pixels({.graph = steps});
}

std::string kernels_in(const plan::Plan& plan) {
    const emit::Module printed = runtime::print_kernels(plan, "opencl");
    return printed.text.substr(printed.prelude_bytes);
}

TEST(Compiler, WorkOnParametersAndTimeIsDoneOnceAFrame) {
    const std::string code =
        "#bind parm angle float val=2\n"
        "float swing(float t) { float s = 0; for (int i = 1; i < 4; ++i) s += sinh(t / i); return "
        "s; }\n"
        "@KERNEL { const float k = swing(@Time * @angle); @dst.set(tanh(@src) * cosh(k)); }";
    EXPECT_THAT(
        kernels_in(plan_of(code)),
        testing::AllOf(HasSubstr("tanh("), testing::Not(testing::ContainsRegex("(sinh|cosh)\\("))));
    const Image in =
        make_image({1, 1}, Format::rgba32f, [](int, int) { return Colour{1, 1, 1, 1}; });
    Pipeline& pipeline = pipeline_with(
        {.effects = {{define(head + code)}}, .format = in.format, .out_format = in.format});
    for (const double time : {0.125, 0.25}) {
        const double k = std::sinh(2 * time) + std::sinh(time) + std::sinh(2 * time / 3);
        EXPECT_NEAR(at(run(pipeline, in, {.seconds = time}), 0, 0)[0], std::tanh(1) * std::cosh(k),
                    1e-5);
    }
}

TEST(Compiler, ShortLoopsAreWrittenOutUnlessAPixelCanCutThemShort) {
    // Statements, what they leave in s for a pixel of 2, and how many loops stay.
    const std::vector<std::tuple<std::string, double, int>> cases{
        {"for (int y = -1; y <= 1; ++y) for (int x = -1; x <= 1; ++x) { if (x == 0 && y == 0) "
         "continue; float t = c; t += x * x; s += t; }",
         22, 0},
        {"for (int i = 1; i < 8; i += 3) s += i * c;", 24, 0},
        {"for (int i = 3; i < 3; ++i) s += c;", 0, 0},
        {"for (int i = 0; i < 4; ++i) { s += c; if (s > 5) { @dst.set(s); return; } }", 6, 0},
        {"for (int i = 0; i < 4; ++i) { if (i == c) continue; s += i; }", 4, 1},
        {"for (int i = 0; i < 3; ++i) for (int j = 0; j < 4; ++j) { if (j > c) break; s += i; }", 9,
         3},
        {"for (int i = 0; i < 17; ++i) s += c;", 34, 1}};
    const Image in = make_image({1, 1}, Format::rgba32f, [](int, int) { return Colour{2}; });
    const auto loops_in = [](const std::string& code) {
        const lang::FunctionPtr kernel = plan_of(code).entries.at(0).function;
        int loops = 0;
        for (const lang::FunctionPtr& function : functions_of(kernel)) {
            if (function == kernel) continue;
            visit(function->body, [&](const lang::Stmt& stmt) {
                loops += stmt.kind == lang::Stmt::Kind::loop ? 1 : 0;
            });
        }
        return loops;
    };
    for (const auto& [statements, sum, loops] : cases) {
        const std::string code =
            "@KERNEL { float c = @src.x, s = 0; " + statements + " @dst.set(s); }";
        EXPECT_EQ(loops_in(code), loops) << statements;
        for (const Mode& mode : backend_modes())
            EXPECT_EQ(at(run(mode, {define(head + code)}, in), 0, 0)[0], sum) << statements;
    }
    // Each of these is tried once, and not once for each way that those around it can go.
    EXPECT_EQ(
        loops_in("@KERNEL { float s = @src.x; " + repeated("for (int i = 0; i < 1; ++i) { ", 40) +
                 repeated("s *= s; if (s > 9) break; }", 40) + " @dst.set(s); }"),
        40);
}

TEST(Compiler, IterationsAreLaunchesOfTheSameFewKernels) {
    const std::string code =
        "@KERNEL { @dst.set(@src.bufferIndex(@ixy + (int2)(1, 0)) + (float4)(1, @Iteration, 0, "
        "0)); }";
    const plan::Plan many = plan_of(code, ":iterations=1000");
    EXPECT_EQ(many.launches.size(), 1000U);
    EXPECT_EQ(kernels_in(many), kernels_in(plan_of(code, ":iterations=3")));
    const Image in = Image::zeroed({3, 2}, Format::rgba32f);
    for (const Mode& mode : backend_modes()) {
        for (const int n : {2, 3, 4, 1000}) {
            EXPECT_EQ(
                at(run(mode, {fmt::format("{}:iterations={}", define(head + code), n)}, in), 1, 1),
                (Colour{1.0 * n, n * (n - 1) / 2.0, 0, 0}));
        }
    }
}

TEST(Compiler, EqualKernelsAreCompiledOnce) {
    effect::Library library;
    const auto steps =
        effect::resolve(library, parse_chain({"bloom"}), effect::Library::Kind::effects);
    const plan::Plan plan = plan::plan_pixels({.graph = steps, .schedule = {.fuse = false}});
    EXPECT_EQ(plan.launches.size(), 18U);
    EXPECT_LE(plan.entries.size(), 6U);
}

TEST(Compiler, ABlockWithTwoOutputsRunsOnce) {
    const std::string code =
        "#bind layer &history state\n"
        "@KERNEL { const float4 c = @history.textureSample(@P.texture) + @src.bufferIndex(@ixy + "
        "1);"
        "@dst.set(c * 10); @history.set(c); }";
    EXPECT_EQ(plan_of(code).launches.size(), 1U);
    const Image in =
        make_image({4, 4}, Format::rgba32f, [](int, int) { return Colour{1, 2, 3, 4}; });
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_with({.effects = {{define(head + code)}},
                                            .mode = mode,
                                            .format = in.format,
                                            .out_format = in.format});
        EXPECT_EQ(at(run(pipeline, in), 1, 1), (Colour{10, 20, 30, 40}));
        EXPECT_EQ(at(run(pipeline, in), 1, 1), (Colour{20, 40, 60, 80}));
    }
}

TEST(Compiler, AFunctionMayAssignToAParameterThatIsGivenAPerFrameValue) {
    const std::string effect = define(R"(#bind layer src
#bind layer !&dst
#bind parm gain float val=0.5
float g(float b, float x) { b += x; return b; }
@KERNEL { @dst.set((float4)(g(@gain * 4, @src.x) + g(1, @src.y))); })");
    const Image in = make_image({9, 2}, Format::rgba32f, [](int, int) { return Colour{10, 100}; });
    for (const Mode& mode : backend_modes())
        EXPECT_EQ(at(run(mode, {effect}, in), 8, 1)[0], 113) << mode.name();
}

TEST(Compiler, TablesOfThreeLanesHoldTheirLastElements) {
    const std::string effect = define(R"(#bind layer src
#bind layer !&dst
typedef struct { float3 a; uchar3 b; float c; } Entry;
constant float3 row[3] = {(float3)(1), (float3)(2), (float3)(3, 4, 5)};
constant float3 grid[2][2] = {{(float3)(1), (float3)(2)}, {(float3)(3), (float3)(6, 7, 8)}};
constant Entry entries[2] = {{(float3)(1), (uchar3)(2), 3}, {(float3)(4), (uchar3)(5, 6, 7), 9}};
@KERNEL {
    const int i = (int)@src.x;
    float3 own[3] = {(float3)(1), (float3)(2), (float3)(3, 4, 10)};
    own[i].yx += (float2)(1, 2);
    @dst.set((float4)(row[i + 1].z, grid[i][i].z, entries[i].b.z * entries[i].c, own[i + 1].z * own[i].x));
})");
    const Image in =
        make_image({1, 1}, Format::rgba32f, [](int, int) { return Colour{1, 0, 0, 0}; });
    for (const Mode& mode : backend_modes())
        EXPECT_EQ(at(run(mode, {effect}, in), 0, 0), (Colour{5, 8, 63, 40})) << mode.name();
}

std::string list_of(int count, const std::function<std::string(int)>& element) {
    std::string list;
    for (int i = 0; i < count; ++i) list += element(i) + ",";
    return "{" + list + "}";
}

// The first is beyond a GPU's constant memory, and Mesa would compile it for minutes.
TEST(Compiler, LargeTablesOfEveryTypeAreReadRight) {
    const auto number = [](int i) { return std::to_string(i); };
    const std::string effect = define(fmt::format(
        R"(#bind layer src
#bind layer !&dst
typedef struct {{ float3 a; char b[2]; bool c; long d; double e; }} Entry;
constant float flat[20000] = {};
constant short rows[2][300] = {{{{7}}, {}}};
constant Entry entries[40] = {};
float third(constant float* from) {{ return from[2]; }}
@KERNEL {{
    const int i = (int)@src.x;
    int own[300] = {};
    own[i] += 1000;
    const Entry whole = entries[i];
    @dst.set((float4)(flat[500 * i + 499] + third(flat + i), rows[1][i] + rows[i & 1][0] + own[i] + own[299],
                      whole.a.z + whole.b[1] + 100 * whole.c + entries[i].a[i % 3], (entries[i].d >> 33) + entries[i].e));
}})",
        list_of(20000, number), list_of(300, [](int i) { return std::to_string(-i); }),
        list_of(40,
                [](int i) {
                    return fmt::format(
                        "{{(float3)(1, 2, {0}), {{1, -{0}}}, {1}, -({0}L << 34), {0}.5}}", i,
                        i % 2);
                }),
        list_of(300, number)));
    const Image in =
        make_image({40, 1}, Format::rgba32f, [](int x, int) { return Colour{1.0 * x}; });
    for (const Mode& mode : backend_modes()) {
        const Image out = run(mode, {effect}, in);
        EXPECT_EQ(at(out, 0, 0), (Colour{501, 1306, 1, 0.5})) << mode.name();
        EXPECT_EQ(at(out, 38, 0), (Colour{19539, 1306, 38, -37.5})) << mode.name();
        EXPECT_EQ(at(out, 39, 0), (Colour{20040, 1299, 101, -38.5})) << mode.name();
    }
}

}  // namespace
}  // namespace baton::test
