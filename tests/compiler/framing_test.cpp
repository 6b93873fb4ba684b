// State and layers when the frame changes size, or a step crops or resizes it.
#include "baton/native.hpp"
#include "support/shots.hpp"

namespace baton::test {
namespace {

Image even(Size size, double value) {
    return make_image(size, Format::rgba32f, [&](int, int) { return grey(value); });
}

Settings in_floats(const Mode& mode, const std::vector<std::string>& chain) {
    return {.effects = parse_chain(chain),
            .mode = mode,
            .format = Format::rgba32f,
            .out_format = Format::rgba32f};
}

TEST(Framing, ExposureGoesOnAcrossAResize) {
    for (const Mode& mode : backend_modes()) {
        std::map<int, double> last;
        for (const int last_width : {160, 159}) {
            Pipeline& pipeline = pipeline_with(in_floats(mode, {"auto_exposure"}));
            for (int n = 0; n < 7; ++n) {
                const Image in = even({n < 6 ? 160 : last_width, 90}, n < 3 ? 1 : 0.05);
                last[last_width] = at(run(pipeline, in, {n / 60.0, 1 / 60.0, n}), 0, 0)[0];
            }
        }
        EXPECT_LT(last[160], 0.05) << "it has not adapted yet";
        EXPECT_NEAR(last[159], last[160], 1e-5) << mode.name();
    }
}

TEST(Framing, StateOfTheFramesSizeIsResampledInEachFormat) {
    const std::string keeping = define(R"(#bind layer !&dst
#bind layer &place state
#bind layer &halves downscale=2 state format=rgba16f
#bind layer &one float state
#bind layer &count size=1 state
@KERNEL { if (@Frame == 0) { @place.set((float4)(@P.texture, 0, 0)); @one.set(@P.texture.x); } }
@KERNEL { if (@Frame == 0) @halves.set(0.75f); }
@KERNEL { @count.set(@count + 1); }
@KERNEL { @dst.set((float4)(@place.y, @one, @halves.x, @count.x)); })");
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_with(in_floats(mode, {keeping}));
        run(pipeline, even({40, 20}, 0));
        for (int frame = 0; const Size size : {Size{80, 50}, Size{20, 10}}) {
            const Image out = run(pipeline, even(size, 0), {0, 0, ++frame});
            const int x = size.width / 4;
            const int y = size.height * 3 / 5;
            EXPECT_THAT(
                at(out, x, y),
                is_near({(y + 0.5) / size.height, (x + 0.5) / size.width, 0.75, frame + 1.0}, 2e-3))
                << mode.name() << " at " << size.width;
        }
        pipeline.restart();
        EXPECT_EQ(at(run(pipeline, even({20, 10}, 0), {0, 0, 3}), 5, 5), (Colour{0, 0, 0, 1}));
    }
}

/// A slanted floor that drifts to the right.
Sample slope(double x, double y) {
    return {{x / 64, y / 48, 0.5, 1}, 2 + x / 8 + y / 16, {-x / 16, y / 24}};
}

Image shot_through(const Mode& mode, const std::vector<std::string>& chain) {
    Settings settings = pipeline_for(mode, "none").settings();
    settings.effects = parse_chain(chain);
    return shoot(pipeline_with(settings), {64, 48}, slope);
}

TEST(Framing, AfterACropLayersAndTheCameraAreThoseOfTheSamePixels) {
    const std::string position = define(R"(#include "camera.h"
#bind layer depth float
#bind layer !&dst
#bind parm projection mat4 name=camera:projection
@KERNEL { @dst.set((float4)(view_position(@projection, @P.texture, @depth), 1)); })");
    const std::string crop = "crop:x=9:y=5:width=20:height=30";
    for (const Mode& mode : backend_modes()) {
        for (const std::string& step :
             {std::string("fog"), position, define(showing("normal")), define(showing("motion"))}) {
            EXPECT_LT(
                difference(shot_through(mode, {crop, step}), shot_through(mode, {step, crop})),
                2e-3)
                << step << " on " << mode.name();
        }
    }
}

TEST(Framing, AfterAResizeMotionIsInTheNewPixels) {
    for (const Mode& mode : backend_modes()) {
        const Image out =
            shot_through(mode, {"resize:width=32:height=12", define(showing("motion"))});
        const std::array<double, 2> given = slope(21.5, 26.5).motion;
        EXPECT_NEAR(at(out, 10, 6)[0], given[0] / 2, 0.01) << mode.name();
        EXPECT_NEAR(at(out, 10, 6)[1], given[1] / 4, 0.01) << mode.name();
    }
}

TEST(Framing, ThePipelineSaysWhatPartOfTheFrameItsResultShows) {
    const Pipeline& pipeline =
        pipeline_with({.effects = parse_chain(
                           {"resize:width=50:height=50", "crop:x=10:y=5:width=25:height=20"})});
    EXPECT_THAT(pipeline.result_region({200, 100}), is_near({0.2, 0.5, 0.5, 0.4}, 1e-6));
}

TEST(Framing, ASkyWithNoDepthMovesWithTheCameraAsAFarOneDoes) {
    const Size size{32, 16};
    for (const Mode& mode : backend_modes()) {
        const auto motion_at = [&](double depth) {
            Settings settings = in_floats(mode, {define(showing("motion"))});
            settings.inputs = {{"depth", {Format::r32f}}};
            settings.has_camera = true;
            Pipeline& pipeline = pipeline_with(settings);
            const gl::Texture depths = texture_of(GL_R32F, size, {static_cast<float>(depth)});
            Image out;
            for (const float turn : {0.0F, 0.1F}) {
                pipeline.set_input("depth", depths.get());
                pipeline.set_camera(
                    {.view = numbers_of(glm::rotate(glm::mat4(1), turn, {0, 1, 0})),
                     .projection = numbers_of(glm::perspective(0.7F, 2.0F, 0.1F, 100.0F))});
                out = run(pipeline, even(size, 0));
            }
            pipeline.set_input("depth", 0U);
            return out;
        };
        const Image far = motion_at(1e10);
        EXPECT_GT(std::abs(at(far, 16, 8)[0]), 2);
        for (const double depth : {0.0, -1.0, double{NAN}, double{INFINITY}})
            EXPECT_LT(difference(motion_at(depth), far), 2e-3) << depth << " on " << mode.name();
    }
}

}  // namespace
}  // namespace baton::test
