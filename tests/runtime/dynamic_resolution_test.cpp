// Frames that change their size under Settings::max_size.

#include "baton/baton.h"
#include "core/handle.hpp"
#include "support/internals.hpp"
#include "support/shots.hpp"

namespace baton::test {
namespace {

constexpr Size largest{96, 64};

Size sized_at(int frame) {
    const double scale = 0.75 + 0.25 * std::cos(0.9 * frame);
    return {static_cast<int>(largest.width * scale), static_cast<int>(largest.height * scale)};
}

TEST(DynamicResolution, EveryModeDeliversEveryFrameAsAPipelineOfThatSizeWould) {
    const std::vector<std::string> chain{"fog", "blur:radius=2", "bloom", "resize:width=40"};
    const auto frame_at = [](int frame) {
        return random_image(sized_at(frame), Format::rgba16f, frame);
    };
    const auto submit = [&](Pipeline& pipeline, int frame) {
        const Image colour = frame_at(frame);
        const Image depth = random_image(colour.size, Format::r32f, 50 + frame, 40);
        const Canvas canvas = pipeline.begin(colour.size, FrameTime{.index = frame});
        gl::write_texture(canvas.colour, {colour.format, colour.size}, colour.pixels.data());
        gl::write_texture(canvas.input("depth"), {Format::r32f, colour.size}, depth.pixels.data());
        return pipeline.end();
    };
    for (const Mode& mode : working_modes()) {
        // The last step keeps the picture's shape, so the result's height varies with the rounding.
        for (const std::size_t steps : {3, 4}) {
            Settings settings{
                .effects = parse_chain({chain.begin(), chain.begin() + static_cast<int>(steps)}),
                .mode = mode,
                .has_depth = true};
            std::vector<Image> wanted;
            wanted.reserve(7);
            for (int frame = 0; frame < 7; ++frame)
                wanted.push_back(image_of(submit(pipeline_with(settings), frame)));
            settings.max_size = largest;
            settings.in_flight = steps == 3 ? 3 : 1;
            Pipeline& pipeline = pipeline_with(settings);
            int delivered = 0;
            const auto check = [&](const Result& result) {
                if (!result.fresh) return;
                EXPECT_EQ(result.time.index, delivered) << mode.name();
                EXPECT_EQ(result.input_size, sized_at(delivered));
                EXPECT_TRUE(steps == 4 || result.texture_size == largest);
                EXPECT_EQ(pipeline.read(result).pixels, wanted.at(delivered++).pixels)
                    << mode.name() << " " << result.time.index;
            };
            for (int frame = 0; frame < 7; ++frame) check(submit(pipeline, frame));
            while (const std::optional<Result> result = pipeline.drain()) check(*result);
            EXPECT_EQ(delivered, 7) << mode.name();
        }
    }
}

TEST(DynamicResolution, AChangeOfSizeMakesNoObjectAndCompilesNothing) {
    const Shading shading = [](double x, double) { return Sample{grey(x / 100)}; };
    for (const Mode& mode : backend_modes()) {
        Settings settings = pipeline_for(mode, "taa").settings();
        settings.effects = parse_chain({"taa", "bloom", "auto_exposure"});
        settings.max_size = largest;
        Pipeline& pipeline = pipeline_with(settings);
        for (int frame = 0; frame < 2; ++frame) shoot(pipeline, {48, 32}, shading, frame);
        const int builds = tools_of(pipeline).compiler.builds;
        const std::int64_t made = handle_census().created;
        for (int frame = 2; frame < 9; ++frame)
            EXPECT_EQ(shoot(pipeline, sized_at(frame), shading, frame).size, sized_at(frame));
        EXPECT_EQ(handle_census().created, made) << mode.name();
        EXPECT_EQ(tools_of(pipeline).compiler.builds, builds);
        EXPECT_THAT(error_of([&] { pipeline.begin({97, 10}); }),
                    HasSubstr("97x10, is larger than max_size, 96x64"));
    }
}

TEST(DynamicResolution, ASweepUnderTaaAndAutoExposureShowsNoJump) {
    const auto scene_for = [](Size size) -> Shading {
        return [size](double x, double y) {
            const double u = x / size.width;
            const double v = y / size.height;
            return Sample{grey(std::hypot(1.5 * (u - 0.5), v - 0.5) < 0.3
                                   ? 3
                                   : 0.4 + 0.3 * std::sin(25 * u + 9 * v))};
        };
    };
    for (const Mode& mode : backend_modes()) {
        Settings settings = pipeline_for(mode, "taa").settings();
        settings.effects = parse_chain({"taa:width=96:height=64", "auto_exposure", "tonemap"});
        settings.max_size = largest;
        Pipeline& pipeline = pipeline_with(settings);
        Image last;
        for (int frame = 0; frame < 32; ++frame)
            last = shoot(pipeline, largest, scene_for(largest), frame);
        const Image settled = last;
        double worst = 0;
        for (int frame = 32; frame < 64; ++frame) {
            const Image now = shoot(pipeline, sized_at(frame), scene_for(sized_at(frame)), frame);
            ASSERT_EQ(now.size, largest);
            worst = std::max(worst, rms_error(now, std::exchange(last, now)));
        }
        // What one frame would change if the history were lost.
        pipeline.restart();
        const double lost = rms_error(shoot(pipeline, {48, 32}, scene_for({48, 32}), 64), settled);
        EXPECT_LT(worst, 0.3 * lost) << mode.name();
        EXPECT_LT(rms_error(last, settled), 0.5 * lost) << mode.name();
    }
}

TEST(DynamicResolution, StateThatFollowsTheFrameIsResampledAndIntsStayExact) {
    const std::string effect = define(
        "#bind layer !&dst\n#bind layer &ramp float state\n#bind layer &count int state "
        "val=2000000001\n"
        "@KERNEL { if (@Frame == 0) @ramp.set(@P.texture.x); @count.set(@count + 1); }\n"
        "@KERNEL { @dst.set((float4)(@ramp - @P.texture.x, (float)(@count - 2000000001), 0.0f, "
        "1.0f)); }");
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_with({.effects = {{effect}},
                                            .mode = mode,
                                            .out_format = Format::rgba32f,
                                            .max_size = largest});
        for (int frame = 0; frame < 6; ++frame) {
            const Image out =
                run(pipeline, Image::zeroed(sized_at(frame), Format::rgba16f), {.index = frame});
            EXPECT_THAT(at(out, 20, 9), is_near({0, frame + 1.0, 0, 1}, 1e-4)) << mode.name();
        }
    }
}

TEST(DynamicResolution, ARenderersOwnTexturesMayBeLargerAndTheOutputIsFilled) {
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_with(
            {.effects = parse_chain({"blur:radius=4"}), .mode = mode, .max_size = largest});
        const gl::Texture colour = texture_of(GL_RGBA16F, {128, 128}, {9, 9, 9, 1});
        const Image corner =
            make_image({30, 20}, Format::rgba16f, [](int, int) { return Colour{1, 0, 0, 1}; });
        gl::write_texture(colour.get(), {corner.format, corner.size}, corner.pixels.data());
        const gl::Texture output = texture_of(GL_RGBA8, {200, 100});
        pipeline.set_output(output.get());
        EXPECT_EQ(pipeline.process_part(colour.get(), corner.size).size, corner.size);
        pipeline.set_output(0);
        EXPECT_EQ(at(gl::read_image(output.get(), Format::rgba8, {200, 100}), 199, 99),
                  (Colour{1, 0, 0, 1}))
            << mode.name();
        EXPECT_THAT(error_of([&] { pipeline.process_part(colour.get(), {129, 5}); }),
                    HasSubstr("must be at least 129x5"));
    }
}

TEST(DynamicResolution, CTakesAMaximumAndFramesInMemoryFollowIt) {
    const std::array<const char*, 2> effects{"exposure:stops=1", nullptr};
    baton_settings settings{};
    settings.struct_size = sizeof settings;
    settings.effects = effects.data();
    settings.flags = BATON_HOST_MEMORY;
    settings.format = settings.out_format = BATON_RGBA32F;
    settings.max_width = largest.width;
    settings.max_height = largest.height;
    baton_pipeline* pipeline = nullptr;
    ASSERT_EQ(baton_create(&settings, &pipeline), BATON_OK) << baton_last_error();
    for (const int frame : {3, 0, 2}) {
        const Image in = random_image(sized_at(frame), Format::rgba32f, frame);
        Image out = Image::zeroed(in.size, in.format);
        EXPECT_EQ(baton_process_memory(pipeline, in.pixels.data(), 0, out.pixels.data(), 0,
                                       in.size.width, in.size.height, nullptr),
                  BATON_OK);
        EXPECT_NEAR(at(out, 40, 30)[1], 2 * at(in, 40, 30)[1], 1e-6);
    }
    std::array<float, 400> wide{};
    EXPECT_EQ(baton_process_memory(pipeline, wide.data(), 0, wide.data(), 0, 100, 1, nullptr),
              BATON_BAD_USAGE);
    baton_destroy(pipeline);
}

}  // namespace
}  // namespace baton::test
