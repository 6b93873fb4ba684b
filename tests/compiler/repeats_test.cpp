// Blocks with `repeat(...)`.
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

const Image& blank_frame() {
    static const Image frame = Image::zeroed({9, 5}, Format::rgba32f);
    return frame;
}

TEST(Repeats, ASummedAreaTableTakesItsCountFromTheSize) {
    const std::string table = define(R"(
#bind layer src
#bind layer &dst format=rgba32f border=CONSTANT
@KERNEL { @dst.set(@src); }
@KERNEL rows repeat(ceil(log2((float)@xres))) { @dst.set(@dst + @dst.bufferIndex(@ixy - (int2)(1 << @Repeat, 0))); }
@KERNEL columns repeat(32 - clz(src.yres - 1)) { @dst.set(@dst + @dst.bufferIndex(@ixy - (int2)(0, 1 << @Repeat))); }
)");
    for (const Mode& mode : backend_modes()) {
        for (const Size size : {Size{1, 1}, Size{37, 8}, Size{5, 70}}) {
            const Image frame = random_image(size, Format::rgba32f, 1);
            const Image wanted = make_image(size, Format::rgba32f, [&](int x, int y) {
                Colour sum{};
                for (int i = 0; i < (x + 1) * (y + 1); ++i)
                    std::ranges::transform(sum, at(frame, i % (x + 1), i / (x + 1)), sum.begin(),
                                           std::plus());
                return sum;
            });
            EXPECT_LT(difference(run(mode, {table}, frame), wanted), 1e-5)
                << mode.name() << " " << size.width;
        }
    }
}

TEST(Repeats, TheCountFollowsAParameterWithNoCompile) {
    const std::string effect = define(R"(
#bind layer !&dst
#bind layer &sum float2 val=100
#bind layer &last int val=-1
#bind parm count int val=3
@KERNEL repeat(count) { @sum.set(@sum + (float2)(@Repeat, @Repeats)); @last.set(@Repeat); }
@KERNEL { @dst.set((float4)(@sum, (float)@last, (float)(10 * @Repeats + @Repeat))); }
)");
    for (const Mode& mode : backend_modes()) {
        EXPECT_EQ(at(run(mode, {effect}, blank_frame()), 2, 2), (Colour{103, 109, 2, 10}))
            << mode.name();
        Pipeline& pipeline = shared_pipeline();
        const int builds = tools_of(pipeline).compiler.builds;
        for (const int count : {0, 1, 4, -2, 4}) {
            pipeline.set_value(effect, "count", count);
            const double n = std::max(count, 0);
            EXPECT_EQ(at(run(pipeline, blank_frame()), 8, 4),
                      (Colour{100 + n * (n - 1) / 2, 100 + n * n, n - 1, 10}))
                << count;
        }
        EXPECT_EQ(tools_of(pipeline).compiler.builds, builds);
        pipeline.set_value(effect, "count", 10001);
        EXPECT_THAT(
            error_of([&] { run(pipeline, blank_frame()); }),
            HasSubstr(":6:1: error: this pass would repeat 10001 times; the limit is 10000"));
    }
}

TEST(Repeats, TheyNestInIterationsAndCanWriteStateAndLevels) {
    const std::string nested = define(
        "#bind layer &src\n@KERNEL repeat(3) { @src.set(@src + (float4)(1.0f, @Repeat, @Iteration, "
        "0.0f)); }");
    const std::string kept = define(
        "#bind layer !&dst\n#bind layer &n float state\n"
        "@KERNEL repeat(3) { @n.set(@n + 1.0f); }\n@KERNEL { @dst.set((float4)(@n)); }");
    const std::string levels = define(
        "#bind layer !&dst\n#bind layer &p float levels=3\n"
        "@KERNEL levels(0, 2) repeat(@Level + 1) { @p.set(@p + 1.0f); }\n"
        "@KERNEL { @dst.set((float4)(@p, @p.level(1), @p.level(2), 0.0f)); }");
    for (const Mode& mode : backend_modes()) {
        EXPECT_EQ(at(run(mode, {nested + ":iterations=5"}, blank_frame()), 1, 1),
                  (Colour{15, 15, 30, 0}))
            << mode.name();
        EXPECT_EQ(at(run(mode, {nested + ":iterations=2:mix=0.5"}, blank_frame()), 1, 1),
                  (Colour{3, 3, 1.5, 0}));
        run(mode, {kept}, blank_frame());
        EXPECT_EQ(at(run(shared_pipeline(), blank_frame()), 1, 1)[0], 6) << mode.name();
        EXPECT_EQ(at(run(mode, {levels}, blank_frame()), 1, 1), (Colour{1, 2, 3, 0}))
            << mode.name();
    }
}

TEST(Repeats, ARepeatedFilterMatchesIterations) {
    const std::string body =
        "{ @src.set(0.5f * (@src.bufferIndex(@ixy + (int2)(1, 0)) + @src.bufferIndex(@ixy - "
        "(int2)(0, 1)))); }";
    const Image frame = random_image({70, 40}, Format::rgba32f, 2);
    for (const Mode& mode : backend_modes()) {
        const auto around = [&](const std::string& step) {
            return run(mode, {"exposure:stops=1", step, "blur:radius=2"}, frame);
        };
        EXPECT_LT(difference(around(define("#bind layer &src radius=1\n@KERNEL repeat(6) " + body)),
                             around(define("#bind layer &src radius=1\n@KERNEL " + body) +
                                    ":iterations=6")),
                  1e-6)
            << mode.name();
    }
}

TEST(Repeats, AFilesOwnNamesWin) {
    const std::string own = define(
        "#bind layer !&dst\n#bind parm Repeat float val=7\nfloat repeat(float x) { return x; }\n"
        "@KERNEL repeat { @dst.set((float4)(repeat(@Repeat))); }");
    EXPECT_EQ(at(run(backend_modes()[0], {own}, blank_frame()), 0, 0)[0], 7);
}

TEST(Repeats, WhatTheHostCannotCountIsRefused) {
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"#bind layer &src\n@KERNEL repeat(@src.x) { @src.set(@src); }",
              "can use only parameters, sizes"},
             {"#bind layer &src\n@KERNEL repeat(@Frame) { @src.set(@src); }",
              "can use only parameters, sizes"},
             {"#bind layer &src\n@KERNEL repeat(@res) { @src.set(@src); }", "takes one number"},
             {"#bind layer &src\n@KERNEL repeat(cont) { @src.set(@src); }", "cont"},
             {"#bind bins &b size=4\n@KERNEL repeat(2) { @b.add(0, 1u); }", "cannot repeat"},
             {"#bind point &P float3\n@KERNEL repeat(2) { @P.set(@P); }",
              "a deformer has iterations="}})
        EXPECT_THAT(error_of([&] { define(text); }), HasSubstr(message)) << text;
}

}  // namespace
}  // namespace baton::test
