// What keeps the window's frame rate up on a CPU: the size of its frames, and the quick scene.
#include "demo/scene/loaded_preset.hpp"
#include "demo/ui/frame_pace.hpp"
#include "device/gl/objects.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

/// The scale that is reached where a frame takes `fixed` milliseconds, and `full` more at full
/// size.
float settled_scale(float fixed, float full, float start) {
    ui::FramePace pace;
    pace.automatic_scale = true;
    pace.render_scale = start;
    std::set<float> late;
    for (int frame = 0; frame < 400; ++frame) {
        pace.add({fixed + full * pace.render_scale * pace.render_scale, ""});
        pace.adapt();
        if (frame > 200) late.insert(pace.render_scale);
    }
    EXPECT_EQ(late.size(), 1U) << "it swings, at " << fixed << " and " << full;
    return pace.render_scale;
}

TEST(Pace, TheSizeSettlesAndGoesBelowHalfOnlyUnder17FramesASecond) {
    for (const float start : {0.2F, 0.5F, 1.0F}) {
        EXPECT_EQ(settled_scale(5, 15, start), 1);
        EXPECT_GE(settled_scale(20, 40, start), 0.45F);
        EXPECT_LT(settled_scale(20, 400, start), 0.35F);
        for (int full = 20; full < 600; full += 7)
            settled_scale(15, static_cast<float>(full), start);
    }
    EXPECT_EQ(settled_scale(25, 100, 0.5F), 0.5F);
}

class QuickScene : public testing::Test {
protected:
    /// The colour and the depth of the demo's frame.
    std::pair<Image, Image> drawn(double seconds, scene::Detail detail) {
        const FrameTime time{seconds, 0, 0};
        const Canvas canvas = pipeline.begin(size, time);
        pipeline.set_camera(loaded.draw(canvas, time, detail).value());
        std::pair images{gl::read_image(canvas.colour, Format::rgba16f, size),
                         gl::read_image(canvas.input("depth"), Format::r32f, size)};
        pipeline.cancel();
        return images;
    }

    /// The fraction of the pixels whose first channels are more than a tenth apart.
    static double unlike(const Image& a, const Image& b) {
        int count = 0;
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x)
                count += std::abs(at(a, x, y)[0] - at(b, x, y)[0]) > 0.1 * at(a, x, y)[0] ? 1 : 0;
        }
        return count / static_cast<double>(size.area());
    }

    static constexpr Size size{256, 144};
    Pipeline& context = pipeline_with({});
    scene::LoadedPreset loaded =
        scene::load({.scene = "demo", .effects = parse_chain({"fog"}), .deformers = Chain{}});
    Pipeline& pipeline = pipeline_with(loaded.settings({}));
};

TEST_F(QuickScene, ShowsWhatTheFullSceneDoesAsTimeAndTheCameraMove) {
    const Image first_depth = drawn(0, scene::Detail::quick).second;
    for (const auto& [seconds, yaw] : {std::pair{0.4, 24.0}, {0.9, 24.0}, {0.9, 170.0}}) {
        loaded.preset.camera.value().yaw = yaw;
        const auto [colour, depth] = drawn(seconds, scene::Detail::quick);
        const auto [full_colour, full_depth] = drawn(seconds, scene::Detail::full);
        // The cage's wires are thicker, and the pool reflects less.
        EXPECT_LT(unlike(full_depth, depth), yaw == 24 ? 0.01 : 0.03) << seconds;
        EXPECT_LT(unlike(full_colour, colour), 0.08) << seconds;
        EXPECT_GT(unlike(first_depth, depth), 0.002) << seconds;
    }
}

TEST_F(QuickScene, SmoothsItsEdgesWhileTheViewStaysAndThenRests) {
    const auto [rough, depth] = drawn(0, scene::Detail::quick);
    for (int frame = 0; frame < 100; ++frame) drawn(0, scene::Detail::quick);
    const auto [smooth, later_depth] = drawn(0, scene::Detail::quick);
    EXPECT_THAT(unlike(rough, smooth), testing::AllOf(testing::Gt(0.02), testing::Lt(0.15)));
    EXPECT_EQ(later_depth.pixels, depth.pixels);
    EXPECT_EQ(drawn(0, scene::Detail::quick).first.pixels, smooth.pixels);
}

}  // namespace
}  // namespace baton::test
