// What chains become, and that no schedule changes the picture.
#include <random>
#include <regex>

#include "compiler/effect/resolve.hpp"
#include "core/text.hpp"
#include "runtime/exec/compiler.hpp"
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

using runtime::print_kernels;

plan::Plan plan_of(const std::vector<std::string>& chain, plan::PixelRequest request = {},
                   const std::string& custom = "") {
    effect::Library library;
    if (!custom.empty()) library.define("custom", custom);
    const auto steps = effect::resolve(library, parse_chain(chain), effect::Library::Kind::effects);
    request.graph = steps;
    return plan_pixels(request);
}

/// An uneven stencil, so that a flipped or shifted read shows. It also reads past its radius.
std::string stencil(int x, int y, std::string_view border) {
    return fmt::format(R"(#bind layer src radius={{{0}, {1}}} border={2}
        #bind layer !&dst
        @KERNEL {{
            @dst.set(0.4f * @src + 0.3f * @src.bufferIndex(@ixy + (int2)({0}, -{1})) + 0.2f * @src.bufferIndex(@ixy - (int2)({0}, -{1})) +
                     0.1f * @src.bufferIndex(@ixy + (int2)(-9999, 9999 * (@ix & 1))));
        }})",
                       x, y, border);
}

// PoCL miscompiles such a return, and the picture is then wrong only in some runs.
TEST(Planner, NoKernelWhoseWorkItemsMeetCanReturnEarly) {
    int meeting = 0;
    for (const Size block : {Size{}, Size{6, 4}}) {
        const plan::Plan plan = plan_of(
            {"auto_exposure", "bloom", "blur"},
            {.target = {.cpu = true, .lanes = 8}, .schedule = {.tiles = true, .block = block}});
        for (const plan::Kernel& kernel : plan.kernels) {
            const std::string text = emit::print(std::span(plan.entries).subspan(kernel.entry, 1),
                                                 "opencl", {.cpu = true, .lanes = 8})
                                         .text;
            const bool meets = text.find("barrier(CLK") != std::string::npos;
            EXPECT_EQ(kernel.idles, !meets) << kernel.name;
            if (!meets) continue;
            ++meeting;
            EXPECT_THAT(text.substr(text.rfind("__kernel")), testing::Not(HasSubstr("return")));
        }
    }
    EXPECT_GE(meeting, 5);
}

TEST(Planner, TiledGrayscaleHasItsTileAndBarrier) {
    for (const auto& [language, tile, barrier] :
         {std::tuple{"opencl", "__local float4 tiles", "barrier(CLK_LOCAL_MEM_FENCE)"},
          {"cuda", "__shared__ float4 tiles", "__syncthreads()"}}) {
        EXPECT_THAT(print_kernels(plan_of({"grayscale"}), language).text,
                    testing::AllOf(HasSubstr(tile), HasSubstr(barrier)));
        EXPECT_THAT(
            print_kernels(plan_of({"grayscale"}, {.schedule = {.tiles = false}}), language).text,
            testing::Not(testing::AnyOf(HasSubstr(tile), HasSubstr(barrier))));
    }
}

TEST(Planner, FusesAsFarAsPays) {
    const std::vector<std::string> four{"exposure", "sharpen", "tonemap", "grayscale"};
    const plan::Plan fused = plan_of(four);
    ASSERT_EQ(fused.kernels.size(), 1U);
    EXPECT_EQ(fused.kernels[0].stages, four);
    EXPECT_GT(fused.kernels[0].shared_bytes, 0U);
    EXPECT_EQ(plan_of(four, {.schedule = {.fuse = false}}).kernels.size(), 4U);
    EXPECT_EQ(plan_of({"exposure", "blur", "tonemap"}, {.schedule = {.bake_radius = true}})
                  .kernels.size(),
              1U);
    EXPECT_EQ(plan_of({"exposure", "chromatic_aberration", "tonemap"}).kernels.size(), 2U);
    EXPECT_EQ(plan_of({"sharpen", "edges"}).kernels.size(), 2U);
    EXPECT_EQ(plan_of({"custom"}, {}, stencil(200, 200, "CLAMP")).kernels.at(0).shared_bytes, 0U);
    EXPECT_THAT(plan_of({"bloom", "custom"}, {}, "#bind layer !&dst\n@KERNEL { @dst.set(1); }")
                    .kernels.at(0)
                    .stages,
                testing::ElementsAre("custom"));
}

TEST(Planner, ReusesTemporariesAndSharesDepthOnlyWhenBound) {
    const plan::Plan plan =
        plan_of(std::vector<std::string>(8, "exposure"),
                {.schedule = {.fuse = false}, .inputs = {{"depth", {Format::r32f}}}});
    EXPECT_EQ(
        std::ranges::count(plan.resources, plan::Resource::Role::temporary, &plan::Resource::role),
        2);
    EXPECT_FALSE(plan.uses(plan::Resource::Role::input));
    EXPECT_TRUE(plan_of({"fog"}, {.inputs = {{"depth", {Format::r32f}}}})
                    .uses(plan::Resource::Role::input));
    EXPECT_THAT(error_of([] { plan_of({"fog"}); }), HasSubstr("needs the layer 'depth'"));
}

TEST(Planner, ACpuLoopsAlongRowsAndTilesOnlyFilters) {
    const plan::PixelRequest cpu{.target = {.cpu = true}};
    const plan::Plan chain = plan_of(std::vector<std::string>(40, "exposure"), cpu);
    EXPECT_THAT(print_kernels(chain, "opencl").text,
                testing::AllOf(HasSubstr("float4_64_ run_;"), testing::Not(HasSubstr("run_2_"))));
    EXPECT_EQ(plan_of({"grayscale"}, cpu).kernels.at(0).shared_bytes, 0U);
    const plan::Plan filtered = plan_of({"tonemap", "sharpen"}, cpu);
    ASSERT_EQ(filtered.kernels.size(), 2U);
    EXPECT_GT(filtered.kernels[1].shared_bytes, 0U);
}

const std::array<std::string_view, 4> borders{"CLAMP", "WRAP", "MIRROR", "CONSTANT"};

TEST(Schedule, BordersAreAsDefined) {
    const Image in =
        make_image({3, 1}, Format::rgba32f, [](int x, int) { return Colour{x + 1.0, 0, 0, 0}; });
    const std::array<Colour, 4> wanted{{{1, 1, 3, 3}, {3, 2, 1, 2}, {1, 2, 3, 2}, {0, 0, 0, 0}}};
    for (const Mode& mode : backend_modes()) {
        for (std::size_t b = 0; b < borders.size(); ++b) {
            const std::string name = define(
                fmt::format("#bind layer src radius=4 border={}\n#bind layer !&dst\n#define AT(i) "
                            "@src.bufferIndex((int2)(i, 0)).x\n"
                            "@KERNEL {{ @dst.set((float4)(AT(-1), AT(-2), AT(3), AT(4))); }}",
                            borders[b]));
            for (const bool tiles : {true, false})
                EXPECT_EQ(at(run(mode, {name}, in, in.format, {.tiles = tiles}), 1, 0), wanted[b])
                    << borders[b];
        }
    }
}

TEST(Schedule, AHalvingFilterReadsTheSameThroughATile) {
    const auto halving = [](std::string_view border, std::string_view read) {
        return define(fmt::format(
            "#bind layer src border={}\n#bind layer !&dst\n#bind layer !&small downscale=2\n"
            "float4 tap(layer from, int y) {{ const int2 at = @ixy * 2; return "
            "from.bufferIndex({}); }}\n"
            "@KERNEL down {{ @small.set(tap(@src, -1) + 2 * tap(@src, 3)); }}\n"
            "@KERNEL up {{ @dst.set(@small.bufferIndex(@ixy / 2)); }}",
            border, read));
    };
    const Image in = random_image({67, 35}, Format::rgba32f, 8);
    for (const Mode& mode : backend_modes()) {
        const auto check = [&](const std::string& effect, bool has_tile) {
            const Image direct = run(mode, {"exposure", effect}, in, in.format, {.tiles = false});
            Pipeline& pipeline = pipeline_with({.effects = parse_chain({"exposure", effect}),
                                                .mode = mode,
                                                .format = in.format,
                                                .out_format = in.format,
                                                .schedule = {.tiles = true}});
            EXPECT_LE(difference(run(pipeline, in), direct), 1e-6) << mode.name();
            EXPECT_EQ(executor_of(pipeline).effects().plan().kernels[0].shared_bytes > 0, has_tile);
        };
        for (const char* border : {"CONSTANT", "WRAP", "MIRROR"})
            check(halving(border, "(int2)(at.x + 1, at.y + y)"), true);
        check(halving("CLAMP", "at.yx + y"), false);
        check(halving("CLAMP", "at + 9 * y"), false);
    }
}

TEST(Schedule, APyramidIsTheSameWithSeveralLevelsInAKernel) {
    EXPECT_EQ(plan_of({"bloom", "tonemap"}).launches.size(), 6U);
    for (const Mode& mode : backend_modes()) {
        // Given a block, a CPU runs the kind of kernel that a GPU does.
        // In the largest, each work-item has a run of pixels.
        for (const Size block : {Size{}, Size{6, 4}, Size{32, 32}}) {
            for (const Size size : {Size{1, 1}, Size{301, 171}}) {
                const Image in = random_image(size, Format::rgba16f, 3, 20);
                const std::vector<std::string> chain{"bloom:amount=1:spread=0.9"};
                EXPECT_LE(
                    difference(run(mode, chain, in, in.format, {.tiles = true, .block = block}),
                               run(mode, chain, in, in.format, {.fuse = false, .tiles = false})),
                    2e-3)
                    << mode.name() << " " << size.width << " " << block.width;
            }
        }
    }
}

TEST(Schedule, ARadiusAtRestGetsKernelsOfItsOwnUntilItMoves) {
    const std::string trail = define(
        "#bind layer src\n#bind layer !&dst\n#bind layer &frames size=1 state val=0\n"
        "@KERNEL count { @frames.set(@frames + 1); }\n@KERNEL { @dst.set((float4)(@src.xyz, "
        "@frames.x)); }");
    const Image in = random_image({90, 50}, Format::rgba32f, 5);
    for (const Mode& mode : backend_modes()) {
        const auto settings = [&](int radius) {
            return Settings{.effects = parse_chain({fmt::format("blur:radius={}", radius), trail}),
                            .mode = mode,
                            .format = in.format,
                            .out_format = in.format};
        };
        const Image wider = run(pipeline_with(settings(5)), in);
        Pipeline& pipeline = pipeline_with(settings(3));
        const Image general = run(pipeline, in);
        int frames = 1;
        const auto expect_next = [&](const Image& like) {
            Colour wanted = at(like, 40, 20);
            wanted[3] = ++frames;
            EXPECT_THAT(at(run(pipeline, in), 40, 20), is_near(wanted, 1e-5)) << mode.name();
        };
        for (; !executor_of(pipeline).effects().is_specialised(); expect_next(general)) {
            ASSERT_LT(frames, 5000);
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
        pipeline.set_value("blur", "radius", 5);
        expect_next(wider);
        EXPECT_FALSE(executor_of(pipeline).specialiser().is_exact());
        // On a GPU, kernels for a bound on the radius take over while it moves.
        executor_of(pipeline).specialiser().wait();
        expect_next(wider);
        pipeline.set_value("blur", "radius", 3);
        expect_next(general);
    }
}

TEST(Planner, ABoundOnTheRadiusMakesTilesThatFit) {
    EXPECT_EQ(plan_of({"blur"}, {}).kernels.size(), 2);
    EXPECT_EQ(plan_of({"blur"}, {.widest_radius = 8}).kernels.size(), 1);
}

TEST(Planner, ARunLoadsEachOfAFiltersTapsOnceEvenIfOnlyABoundOnItsRadiusIsKnown) {
    const auto cell_reads = [](const plan::PixelRequest& request) {
        const std::string text = print_kernels(plan_of({"blur:radius=7"}, request), "cuda").text;
        const std::regex read(R"(from_halves\(tiles_\w*\[)");
        return std::distance(std::sregex_iterator(text.begin(), text.end(), read), {});
    };
    // A work-item computes over 20 pixels of the two passes, from 15 or 17 taps each.
    EXPECT_THAT(cell_reads({.schedule = {.bake_radius = true}}),
                testing::AllOf(testing::Gt(45), testing::Lt(100)));
    EXPECT_THAT(cell_reads({.widest_radius = 8}),
                testing::AllOf(testing::Gt(45), testing::Lt(100)));
}

TEST(Planner, CountsOnlyTheBytesThatAFewTapsCanReach) {
    const plan::Plan plan = plan_of({"auto_exposure"});
    const plan::Moment moment{.frame = {1024, 1024}};
    // One tap for 16 pixels takes a sector of 32 bytes, where all of them would take 128.
    EXPECT_NEAR(bytes_moved(plan, plan.kernels[0], moment) / (1024.0 * 1024), 2, 0.01);
}

TEST(Planner, AResultThatIsAlsoStateIsStoredOnce) {
    const auto stores = [](const std::string& ending) {
        const std::string code =
            "#bind layer src\n#bind layer !&dst\n#bind layer &past state format=rgba16f\n@KERNEL { "
            "float4 c = @src + @past.bufferIndex(@ixy + 1); " +
            ending + " }";
        const plan::Plan plan = plan_of({"custom", "lens_distortion"}, {}, code);
        return std::ranges::count(plan.kernels[0].arguments, true, &plan::Argument::written);
    };
    EXPECT_EQ(stores("@dst.set(c); @past.set(c);"), 1);
    EXPECT_EQ(stores("@dst.set(c); c.x = 0; @past.set(c);"), 2);
    EXPECT_EQ(stores("@past.set(c * 2); if (c.x > 1) return; @dst.set(c); @past.set(c);"), 2);
}

TEST(Planner, UnderAGpusGlALayerIsATextureIfALoopRoamsOverIt) {
    const auto kept_as = [](const std::string& format, const std::string& reading) {
        const plan::Plan plan =
            plan_of({"custom"}, {.target = {.gl = GlLimits{}, .prefers_textures = true}},
                    "#bind layer &src\n#bind layer !&made format=" + format +
                        "\n#bind parm n int val=3 max=50\n"
                        "@KERNEL { @made.set(sin(@src)); }\n@KERNEL { float4 sum = 0; " +
                        reading + " @src.set(sum); }");
        return std::ranges::find(plan.resources, plan::Resource::Role::temporary,
                                 &plan::Resource::role)
            ->texture;
    };
    const std::string roaming = "for (int i = 0; i < @n; ++i) sum += @made.bufferIndex(@ixy + i);";
    EXPECT_EQ(kept_as("rgba16f", roaming), Texture::fetched);
    EXPECT_EQ(kept_as("rgba32f", roaming), Texture::none);
    EXPECT_EQ(kept_as("rgba16f", "sum = @made.bufferIndex(@ixy + @n);"), Texture::none);
}

TEST(Planner, WidensKernelsForACpuOrSaysWhyNot) {
    const auto kernel = [](const std::string& code) {
        return plan_of({"custom"}, {.target = {.cpu = true, .lanes = 8}},
                       "#bind layer &src\n@KERNEL {" + code + "}")
            .kernels.at(0);
    };
    EXPECT_EQ(
        kernel("for (int i = 0; i < 9; ++i) { if (@src.x < i) break; @src.set(@src * 2); }").lanes,
        8);
    for (const auto& [code, reason] : std::map<std::string, std::string>{
             {"@src.set((float)((long)@ix * @iy));", "it computes with long"},
             {"float x = @src.x; while (x > 1) x -= @src.y; @src.set(x);",
              "a loop with no known end"},
             {"float a[99] = {1}; a[@ix] = 2; @src.set(a[@iy]);", "more than 64 numbers"}}) {
        EXPECT_EQ(kernel(code).lanes, 1);
        EXPECT_THAT(kernel(code).not_widened, HasSubstr(reason));
    }
}

TEST(Schedule, ReadsAtAnyStrideAreRightAtAnyWidth) {
    const std::string strided = define(R"(#bind layer src border=CLAMP
        #bind layer !&dst
        #define AT(x) @src.bufferIndex((int2)(x, @iy))
        @KERNEL {
            float4 sum = AT(2 * @ix - 3) + 2 * AT((@ix >> 1) + 1) + 3 * AT(@xres - @ix);
            if (@src.x > 0.5f) sum += 4 * AT(@ix + 2);
            @dst.set(sum + 5 * AT(3 * @ix));
        })");
    const std::string tiled = define(stencil(3, 1, "MIRROR"));
    for (const Mode& mode : backend_modes()) {
        // On either side of a CPU's vectors, and of its blocks.
        for (const int width : {1, 7, 16, 17, 63, 65, 128, 129, 271}) {
            const Image in = random_image({width, 35}, Format::rgba32f, width);
            const Image wanted = make_image(in.size, in.format, [&](int x, int y) {
                const auto read = [&](int place) {
                    return at(in, std::clamp(place, 0, width - 1), y);
                };
                Colour sum{};
                for (int c = 0; c < 4; ++c)
                    sum[c] = read(2 * x - 3)[c] + 2 * read(x / 2 + 1)[c] + 3 * read(width - x)[c] +
                             (read(x)[0] > 0.5 ? 4 * read(x + 2)[c] : 0) + 5 * read(3 * x)[c];
                return sum;
            });
            EXPECT_LE(difference(run(mode, {strided}, in, in.format), wanted), 1e-5)
                << width << " on " << mode.name();
            EXPECT_LE(difference(run(mode, {tiled}, in, in.format, {.tiles = true}),
                                 run(mode, {tiled}, in, in.format, {.tiles = false})),
                      1e-6)
                << width << " on " << mode.name();
        }
    }
}

TEST(Schedule, NaNAndInfinityAreSanitisedInRunsAndAtTheirEdges) {
    const auto spoilt = [](double nan, double infinity) {
        return make_image({70, 11}, Format::rgba32f, [=](int x, int y) {
            return (x + y) % 7 == 0 ? Colour{nan, infinity, -infinity, 1e30} : Colour{1, 2, 3, 4};
        });
    };
    const std::string making = define(
        "#bind layer src\n#bind layer !&dst\n@KERNEL { const float4 c = @src; "
        "@dst.set(c.w > 4 ? (float4)(c.x / c.x, c.y * 1e38f, c.z * 1e38f, c.w) : c); }");
    for (const Mode& mode : backend_modes()) {
        for (const Size block : {Size{}, Size{128, 8}}) {
            for (const std::string& step : {std::string("none"), making}) {
                EXPECT_EQ(
                    run(mode, {step}, spoilt(NAN, INFINITY), Format::rgba32f, {.block = block})
                        .pixels,
                    spoilt(0, 65504).pixels)
                    << step << " on " << mode.name();
            }
        }
    }
}

TEST(Schedule, HalvesThatAreNotFiniteAreSanitisedBeforeAnyTap) {
    const auto spoilt = [](double nan, double infinity) {
        return make_image({300, 40}, Format::rgba16f, [=](int x, int y) {
            const Colour each{x % 50 == 1 && y == 3 ? nan : 1, x == 20 && y == 17 ? infinity : 0,
                              x == 77 && y == 30 ? -infinity : 2, x == 140 && y == 9 ? nan : 0.5};
            return each;
        });
    };
    Image bad = spoilt(1234, 4320);
    // The test's own conversion would sanitise them.
    for (auto& half :
         std::span(reinterpret_cast<std::uint16_t*>(bad.pixels.data()), 4 * bad.size.area())) {
        if (half == 0x64d2) half = 0x7e00;
        if ((half & 0x7fffU) == 0x6c38) half = (half & 0x8000U) | 0x7c00U;
    }
    for (const Mode& mode : backend_modes()) {
        for (const char* first : {"exposure:stops=1", "blur:radius=1"}) {
            const auto result = [&](const Image& in) {
                return run(mode, {first, "bloom", "vignette"}, in, Format::rgba16f,
                           {.block = {64, 8}});
            };
            EXPECT_LE(difference(result(bad), result(spoilt(0, 65504))), 2e-3)
                << mode.name() << first;
        }
        for (const char* alone : {"lens_distortion", "blur:radius=5"}) {
            const auto result = [&](const Image& in) {
                return run(mode, {alone}, in, Format::rgba16f, {.bake_radius = true});
            };
            EXPECT_LE(difference(result(bad), result(spoilt(0, 65504))), 2e-3)
                << mode.name() << alone;
        }
    }
}

TEST(Schedule, ANaNBecomesZeroBeforeTheNextEffectFusedOrNot) {
    const std::string chroma = define(
        "#bind layer src\n#bind layer !&dst\n@KERNEL { float4 c = @src; c.xyz /= c.x + c.y + c.z; "
        "@dst.set(c); }");
    for (const Mode& mode : backend_modes()) {
        for (const Format format : {Format::rgba8, Format::rgba16f, Format::rgba32f}) {
            const Image dark = Image::zeroed({70, 9}, format);
            const Image wanted = run(mode, {"grade:lift=0.2"}, dark, Format::rgba8);
            for (const bool fuse : {true, false})
                EXPECT_EQ(run(mode, {chroma, "grade:lift=0.2"}, dark, Format::rgba8, {.fuse = fuse})
                              .pixels,
                          wanted.pixels);
            EXPECT_GT(at(wanted, 0, 0)[0], 0.1);
        }
    }
}

class RandomChains : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(, RandomChains, testing::Range(0U, 12U));

TEST_P(RandomChains, GiveTheSamePictureFusedTiledOrNot) {
    const std::vector<std::string> built_in{
        "exposure:stops=-0.5", "tonemap:curve=reinhard",   "grayscale",           "vignette",
        "blur:radius=3",       "grayscale:weights=rec709", "chromatic_aberration"};
    const unsigned seed = GetParam();
    if (seed >= 6 && !on_gpu())
        GTEST_SKIP() << "a CPU's compilers take a quarter of a minute for each";
    std::mt19937 random(seed);
    const auto below = [&](int n) { return static_cast<int>(random() % n); };
    // A row filter and a column filter side by side, so that nested tiles meet every border.
    std::vector<std::string> chain{
        define(stencil(1 + below(5), 0, borders[seed % 4])),
        define(stencil(0, 1 + below(5), borders[(seed + seed / 4) % 4]))};
    if (below(2) == 0) std::swap(chain[0], chain[1]);
    for (int extra = 1 + below(3); extra > 0; --extra) {
        const std::string step = below(3) == 0
                                     ? define(stencil(below(4), below(4), borders[below(4)]))
                                     : built_in[below(7)];
        chain.insert(chain.begin() + below(static_cast<int>(chain.size()) + 1), step);
    }
    const Format format = std::array{Format::rgba8, Format::rgba16f, Format::rgba32f}[seed % 3];
    const std::vector<Size> sizes{
        {1, 1}, {1 + below(9), 1 + below(9)}, {60 + below(90), 30 + below(60)}};
    for (const Mode& mode : backend_modes()) {
        for (const Size size : sizes) {
            const Image in = random_image(size, format, seed);
            const Image plain =
                run(mode, chain, in, Format::rgba32f, {.fuse = false, .tiles = false});
            // Given a block, a CPU runs the kind of kernel that a GPU does.
            const Size block = seed % 2 == 0 ? Size{} : Size{64, 24};
            for (const bool tiles : {true, false}) {
                EXPECT_LE(difference(run(mode, chain, in, Format::rgba32f,
                                         {.tiles = tiles, .bake_radius = true, .block = block}),
                                     plain),
                          format == Format::rgba32f ? 2e-5 : 4e-3)
                    << "seed " << seed << ", tiles " << tiles << ", " << size.width << "x"
                    << size.height << " on " << mode.name();
            }
        }
    }
}

}  // namespace
}  // namespace baton::test
