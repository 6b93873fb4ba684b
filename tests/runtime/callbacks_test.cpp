// Functions and plug-ins as steps.
#include <numeric>

#include "baton/native.hpp"
#include "support/camera_support.hpp"
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

std::shared_ptr<NativeStep> step_of(std::string declaration, std::set<std::string> backends,
                                    NativeWork work) {
    return std::make_shared<NativeStep>(
        NativeStep{std::move(declaration), std::move(backends),
                   [work = std::move(work)](const NativeDevice&) { return work; }});
}

TEST(Callbacks, OneGetsTheQueueEachLayersSizeTheValuesAndTheTime) {
    const Image frame = random_image({20, 10}, Format::rgba32f, 1);
    for (const Mode& mode : backend_modes()) {
        int calls = 0;
        const auto step = step_of(
            "#bind layer src\n#bind layer !&dst\n#bind layer !&small float downscale=2\n#bind parm "
            "tint float3 val={1, 2, 3}\n#bind buffer list int val={4, 5}",
            {"cuda", "opencl", "gl"}, [&](const NativeFrame& given) {
                compute::Device& device = executor_of(shared_pipeline()).device();
                EXPECT_EQ(given.device.backend, mode.backend);
                EXPECT_EQ(given.device.queue, device.native_queue());
                EXPECT_EQ(given.layer("small").size, (Size{10, 5}));
                EXPECT_EQ(given.layer("small").format, Format::r32f);
                EXPECT_FALSE(given.layer("src").writable);
                EXPECT_THAT(given.value("tint"), testing::ElementsAre(1, 2, 3));
                EXPECT_THAT(given.value("list"), testing::ElementsAre(4, 5));
                EXPECT_EQ(given.time.seconds, 1.5);
                device.copy({.handle = given.layer("dst").memory},
                            {.handle = given.layer("src").memory}, frame.pixels.size());
                ++calls;
            });
        Pipeline& pipeline = pipeline_with(
            {.effects = parse_chain({"exposure:stops=1", "mine", "exposure:stops=-1"}),
             .mode = mode,
             .format = frame.format,
             .out_format = frame.format,
             .callbacks = {{"mine", step}}});
        EXPECT_LT(difference(run(pipeline, frame, {.seconds = 1.5}), frame), 1e-6) << mode.name();
        EXPECT_EQ(calls, 1);
    }
}

TEST(Callbacks, OneIsSetUpOnceAndSurvivesItsOwnException) {
    int set_ups = 0;
    bool fails = false;
    std::weak_ptr<int> alive;
    const auto step = std::make_shared<NativeStep>(
        NativeStep{"#bind layer &src float", {"host"}, [&](const NativeDevice&) -> NativeWork {
                       const auto state = std::make_shared<int>(++set_ups);
                       alive = state;
                       return [&, state](const NativeFrame& frame) {
                           if (fails) throw std::range_error("mine");
                           *static_cast<float*>(frame.layer("src").memory) += 7;
                       };
                   }});
    Settings settings{.effects = {{"mine"}},
                      .mode = {"opencl"},
                      .format = Format::rgba32f,
                      .out_format = Format::rgba32f,
                      .callbacks = {{"mine", step}}};
    Pipeline& pipeline = pipeline_with(settings);
    EXPECT_EQ(at(run(pipeline, Image::zeroed({3, 3}, Format::rgba32f)), 0, 0)[0], 7);
    fails = true;
    EXPECT_THROW(run(pipeline, Image::zeroed({3, 3}, Format::rgba32f)), std::range_error);
    fails = false;
    settings.effects = parse_chain({"mine", "exposure:stops=1"});
    pipeline.configure(settings);
    EXPECT_EQ(at(run(pipeline, Image::zeroed({30, 3}, Format::rgba32f)), 0, 0)[0], 14);
    EXPECT_EQ(set_ups, 1);
    pipeline.configure({.mode = {"opencl"}});
    EXPECT_TRUE(alive.expired());
}

TEST(Callbacks, OneGetsTheCameraAndTheDepth) {
    float seen = 0;
    float jitter = 0;
    const auto step = step_of("#bind layer &src\n#bind layer depth float", {"host"},
                              [&](const NativeFrame& frame) {
                                  seen = *static_cast<const float*>(frame.layer("depth").memory);
                                  jitter = frame.camera != nullptr ? frame.camera->jitter[0] : -1;
                              });
    Pipeline pipeline({.effects = {{"mine"}},
                       .format = Format::rgba8,
                       .use_gl = false,
                       .inputs = {{"depth", {Format::r32f}}},
                       .has_camera = true,
                       .callbacks = {{"mine", step}}});
    const float depth = 4.5;
    std::array<unsigned, 2> pixels{};
    pipeline.set_camera(
        {.projection = numbers_of(glm::perspective(1.0F, 1.0F, 0.1F, 10.0F)), .jitter = {0.25, 0}});
    pipeline.set_input("depth", HostRows<const void>{&depth});
    pipeline.process(pixels.data(), &pixels[1], {1, 1});
    EXPECT_EQ(seen, depth);
    EXPECT_EQ(jitter, 0.25);
}

using Plugins = WithFiles;

TEST_F(Plugins, OneInCRunsFromTheCommandLine) {
    NEED_PROGRAM("cc");
    folder.write("fill.c", R"(#include <baton/baton.h>
static const char* run(void* state, const baton_native_frame* frame) {
    const baton_native_layer* layer = frame->layers[0];
    if (frame->values[0]->numbers[0] < 0) return "the level is below zero";
    for (int i = 0; i < layer->width * layer->height; ++i) ((float*)layer->memory)[i] = frame->values[0]->numbers[0];
    return state;
}
static const baton_step fill = {sizeof fill, "fill", "#bind layer !&dst float\n#bind parm level float", "host", .run = run};
const baton_step* const* baton_plugin_steps(void) {
    static const baton_step* const steps[] = {&fill, 0};
    return steps;
})");
    succeed("cc -shared -fPIC -I " BATON_SOURCE_FOLDER "/src fill.c -o fill.so");
    folder.write("in.png", encoded(Image::zeroed({8, 8}, Format::rgba8), "in.png"));
    succeed("baton render in.png -e fill.so:level=0.5 -e exposure:stops=1 -o out.png");
    EXPECT_EQ(stored("out.png")[1], 255);
    EXPECT_THAT(folder.shell("baton render in.png -e fill.so:level=-1 -o out.png").error,
                HasSubstr("fill: the level is below zero"));
    EXPECT_THAT(folder.shell("baton render in.png -e fill.so#fil -o out.png").error,
                HasSubstr("'fill'"));
}

std::vector<Mode> glare_modes() {
    std::vector<Mode> modes = backend_modes();
    std::erase_if(modes, [](const Mode& mode) { return mode.backend == "gl"; });
    return modes;
}

TEST(Glare, ItIsADirectConvolutionThatDoesNotWrap) {
    const Image frame = random_image({40, 23}, Format::rgba32f, 1, 50);
    const auto kernel = std::make_shared<Image>(random_image({41, 41}, Format::rgba32f, 2));
    Colour sums{};
    for (int i = 0; i < 41 * 41; ++i)
        std::ranges::transform(sums, at(*kernel, i % 41, i / 41), sums.begin(), std::plus());
    const double total = std::max({sums[0], sums[1], sums[2]});
    const auto weight = [&](int x, int y, int c) {
        return std::max(std::abs(x), std::abs(y)) > 20 ? 0 : at(*kernel, x + 20, y + 20)[c] / total;
    };
    const Image wanted = make_image(frame.size, frame.format, [&](int x, int y) {
        Colour colour = at(frame, x, y);
        for (int i = 0; i < 40 * 23 * 3; ++i) {
            const auto [u, v, c] = std::array{i / 3 % 40, i / 120, i % 3};
            colour[c] += 0.5 * (at(frame, u, v)[c] * weight(x - u, y - v, c) -
                                at(frame, x, y)[c] * weight(u - x, v - y, c));
        }
        return colour;
    });
    for (const Mode& mode : glare_modes()) {
        Pipeline& pipeline = pipeline_with({.effects = parse_chain({"glare:amount=0.5"}),
                                            .layers = {{"kernel", kernel}},
                                            .mode = mode,
                                            .format = frame.format,
                                            .out_format = frame.format});
        EXPECT_LT(difference(run(pipeline, frame), wanted), 1e-4) << mode.name();
    }
}

TEST(Glare, ItKeepsEnergyAndItsLookAtAnySize) {
    for (const Mode& mode : glare_modes()) {
        // The share of a point's light in each of 8 by 4 parts of the frame.
        std::vector<std::array<double, 32>> shares;
        for (const int width : {160, on_gpu() ? 3840 : 320}) {
            const Size size{width, width / 2};
            const int lamp = width / 80;
            const Image frame = make_image(size, Format::rgba32f, [&](int x, int y) {
                const double light = x / lamp == 24 && y / lamp == 14 ? 1000 : 0;
                return Colour{light, light, light, 1};
            });
            const Image result = run(mode, {"glare:amount=1:size=0.2"}, frame);
            std::array<double, 32>& share = shares.emplace_back();
            for (int i = 0; std::cmp_less(i, size.area()); ++i)
                share[i / width * 8 / width * 8 + i % width * 8 / width] +=
                    at(result, i % width, i / width)[1] / (1000 * lamp * lamp);
            EXPECT_NEAR(std::reduce(share.begin(), share.end()), 1, 2e-3)
                << mode.name() << " " << width;
            EXPECT_LT(share[10], 0.8);
        }
        EXPECT_THAT(shares[1], testing::Pointwise(testing::DoubleNear(0.02), shares[0]))
            << mode.name();
    }
}

TEST(Glare, AFlatFieldStaysFlatAndThePatternIsMadeOnce) {
    const Image frame =
        make_image({40, 23}, Format::rgba32f, [](int, int) { return Colour{1, 2, 3, 1}; });
    Pipeline& pipeline = pipeline_with({.effects = parse_chain({"glare:amount=1"}),
                                        .mode = {"opencl"},
                                        .format = frame.format,
                                        .out_format = frame.format,
                                        .time_kernels = true});
    const auto launches = [&] {
        EXPECT_LT(difference(run(pipeline, frame), frame), 0.02);
        return pipeline.timings().kernels.size();
    };
    const std::size_t first = launches();
    pipeline.set("glare", "amount", "0.5");
    if (on_gpu())
        GTEST_SKIP() << "a GPU's kernel times come frames later, so they cannot count the launches";
    EXPECT_LE(launches(), 8);
    pipeline.set("glare", "blades", "5");
    EXPECT_EQ(launches(), first);
    EXPECT_GT(first, 12);
}

}  // namespace
}  // namespace baton::test
