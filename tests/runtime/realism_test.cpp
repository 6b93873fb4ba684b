// The effects that stand in for more samples, each against the samples themselves.
#include <algorithm>
#include <numbers>

#include "support/shots.hpp"

namespace baton::test {
namespace {

using std::numbers::pi;
constexpr Size size{128, 96};

/// Evenly over a disc of radius 1.
glm::dvec2 on_disc(int i, int count) {
    return std::sqrt((i + 0.5) / count) *
           glm::dvec2(std::cos(2.399963 * i), std::sin(2.399963 * i));
}

double checks(double x, double y, double side) {
    return static_cast<int>(std::floor(x / side) + std::floor(y / side)) % 2 == 0 ? 0.1 : 0.7;
}

/// A red disc that goes right by `speed` pixels a frame, over slanted checks.
Shading passing_disc(double speed, double frame) {
    return [=](double x, double y) {
        if (std::hypot(x - 64 - speed * frame, y - 48) < 20)
            return Sample{{1, 0.1, 0, 1}, 4, {-speed, 0}};
        return Sample{grey(checks(x + 0.21 * y, y - 0.13 * x, 11))};
    };
}

Image plain(const Shading& shading) {
    return averaged(size, 1, [&](double x, double y, int) { return shading(x, y).colour; });
}

TEST(Realism, TaaOnTheDemoIsCloserToSixteenSamplesStillAndMoving) {
    const Size small{192, 108};
    const std::vector<Mode> modes = backend_modes();
    for (const double orbit : {0.0, 10.0}) {
        const Image dense = demo_frames(modes[0], {"tonemap"}, {768, 432}, 24, 24, orbit)[1];
        const Image wanted = shrunk(dense, 4);
        const double raw =
            rms_error(demo_frames(modes[0], {"tonemap"}, small, 24, 24, orbit)[1], wanted);
        const double enlarged =
            rms_error(demo_frames(modes[0], {"tonemap", "resize:width=384:filter=bicubic"}, small,
                                  24, 24, orbit)[1],
                      shrunk(dense, 2));
        for (const Mode& mode : modes) {
            const auto [before, last] = demo_frames(mode, {"taa", "tonemap"}, small, 0, 24, orbit);
            EXPECT_LT(rms_error(last, wanted), 0.7 * raw) << mode.name() << " " << orbit;
            EXPECT_TRUE(orbit > 0 || rms_error(last, before) < 0.25 * raw) << "flicker";
            const Image doubled =
                demo_frames(mode, {"taa:scale=2", "tonemap"}, small, 0, 24, orbit)[1];
            EXPECT_LT(rms_error(doubled, shrunk(dense, 2)), 0.85 * enlarged)
                << mode.name() << " " << orbit;
        }
    }
}

TEST(Realism, TaaLeavesNoGhostAndForgetsAtACut) {
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_for(mode, "taa");
        Image out;
        for (int frame = -16; frame <= 0; ++frame)
            out = shoot(pipeline, size, passing_disc(2.7, frame), frame);
        const Image wanted = averaged(size, 16, [](double x, double y, int i) {
            return passing_disc(2.7, 0)(x + (i & 3) / 4.0 - 0.375, y + (i >> 2) / 4.0 - 0.375)
                .colour;
        });
        EXPECT_LT(rms_error(out, wanted), 0.7 * rms_error(plain(passing_disc(2.7, 0)), wanted));
        for (int x = 0; x < 42; ++x) EXPECT_NEAR(at(out, x, 48)[0], at(out, x, 48)[2], 0.01) << x;

        const Shading blue = [](double, double) { return Sample{{0, 0, 0.5, 1}}; };
        EXPECT_LT(difference(shoot(pipeline, size, blue, 1), plain(blue)), 1e-3);
    }
}

TEST(Realism, TaaShowsAtOnceWhatIsMarkedReactive) {
    for (const auto& [step, low, high] :
         {std::tuple{"taa", 0.0, 0.3}, {"taa:reactive=1", 0.6, 1.0}}) {
        Pipeline& pipeline = pipeline_for(backend_modes()[0], step);
        Image out;
        for (int frame = 0; frame <= 16; ++frame) {
            out = shoot(
                pipeline, {8, 8},
                [&](double x, double y) {
                    return Sample{grey(frame == 16 && std::hypot(x - 4.5, y - 4.5) < 0.6 ? 1 : 0)};
                },
                frame);
        }
        EXPECT_THAT(at(out, 4, 4)[0], testing::AllOf(testing::Gt(low), testing::Lt(high))) << step;
    }
}

TEST(Realism, APointOutOfFocusIsAnEvenDiscOfTheRightSizeAndEnergy) {
    // The depth of the point and of all else, and the diameter that follows with the focus at 10.
    for (const auto& [depth, around, diameter] : {std::tuple{20.0, 20.0, 12.0},
                                                  {1e9, 1e9, 24.0},
                                                  {5.0, 5.0, 24.0},
                                                  {2.5, 10.0, 72.0},
                                                  {2.5, 2.5, 72.0},
                                                  {20.0, 1e9, 12.0}}) {
        const Shading point = [own = depth, other = around](double x, double y) {
            return x == 63.5 && y == 46.5 ? Sample{grey(1000), own} : Sample{grey(0), other};
        };
        for (const Mode& mode : backend_modes()) {
            const Image out = shoot(pipeline_for(mode, "dof:focus=10:size=0.25"), size, point);
            const double level = 1000 / (pi * diameter * diameter / 4);
            double energy = 0;
            for (int i = 0; i < size.width * size.height; ++i) {
                const auto [y, x] = std::div(i, size.width);
                const double out_by = std::hypot(x - 63, y - 46) - diameter / 2;
                energy += at(out, x, y)[1];
                if (std::abs(out_by) < 3 + diameter / 16) continue;
                ASSERT_NEAR(at(out, x, y)[1], out_by < 0 ? level : 0, 0.12 * level)
                    << depth << " at " << x << ", " << y;
            }
            EXPECT_NEAR(energy, 1000, 50) << depth;
        }
    }
    // A square aperture reaches a corner on its diagonal, and no farther than 0.71 of that between.
    const Image square = shoot(
        pipeline_for(backend_modes()[0], "dof:focus=10:size=0.5:blades=4:rotation=0"), size,
        [](double x, double y) { return Sample{grey(x == 64.5 && y == 48.5 ? 1152 : 0), 1e9}; });
    EXPECT_NEAR(at(square, 77, 61)[1], 1, 0.15);
    EXPECT_LT(at(square, 85, 48)[1], 0.05);
}

TEST(Realism, DofMatchesASampledLensAndOnlyNearBlurSpreads) {
    // A near post, a sharp card and far checks, as they are seen through a point of the lens.
    const auto through = [](glm::dvec2 lens) -> Shading {
        return [=](double x, double y) {
            const auto place = [&](double depth) {
                return glm::dvec2(x, y) + lens * (0.06 * size.height * (1 - 10 / depth));
            };
            if (std::abs(place(4).x - 42) < 7) return Sample{{0, 0, 1, 1}, 4};
            if (x > 30 && x < 90 && y > 30 && y < 70) return Sample{{checks(x, y, 3), 0, 0, 1}, 10};
            return Sample{{0, checks(place(80).x, place(80).y, 12), 0, 1}, 80};
        };
    };
    const Image wanted = averaged(size, 200, [&](double x, double y, int i) {
        return through(on_disc(i, 200))(x, y).colour;
    });
    for (const Mode& mode : backend_modes()) {
        for (const char* step : {"dof:size=0.12:focus=10", "dof:size=0.12:point=0.55,0.5"}) {
            const Image out = shoot(pipeline_for(mode, step), size, through({}));
            EXPECT_LT(rms_error(out, wanted), 0.33 * rms_error(plain(through({})), wanted));
            EXPECT_NEAR(at(out, 53, 50)[2], at(wanted, 53, 50)[2], 0.06);
            for (int x = 64; x < 90; ++x)
                EXPECT_THAT(at(out, x, 69), is_near(at(wanted, x, 69), 0.01)) << x;
            EXPECT_LT(at(out, 91, 50)[0], 0.01);
        }
    }
}

/// A floor and a wall with a ball in their corner, in view space. Gives the distance and the
/// normal.
std::pair<double, glm::dvec3> corner(glm::dvec3 from, glm::dvec3 way, bool only_floor) {
    std::pair<double, glm::dvec3> hit{1e9, {0, 0, 1}};
    const auto meet = [&](double t, glm::dvec3 normal) {
        if (t > 1e-6 && t < hit.first) hit = {t, normal};
    };
    const glm::dvec3 up(0, 0.8, 0.6);
    const glm::dvec3 out(0, -0.6, 0.8);
    const glm::dvec3 crease(0, 0.2, -4);
    meet(glm::dot(crease - from, up) / glm::dot(way, up), up);
    if (only_floor) return hit;
    meet(glm::dot(crease - from, out) / glm::dot(way, out), out);
    const glm::dvec3 centre = crease + glm::dvec3(0.6, 0, 0) + 0.8 * out + 0.1 * up;
    const double along = glm::dot(centre - from, way);
    const double t =
        along - std::sqrt(0.16 - std::pow(glm::length(centre - from - along * way), 2));
    meet(t, (from + t * way - centre) / 0.4);
    return hit;
}

TEST(Realism, AoMatchesTracedOcclusionAndLeavesAPlaneAlone) {
    const auto ray = [](double x, double y) {
        return glm::normalize(
            glm::dvec3(x - 64, y - 48, -48 / std::tan(glm::radians(shot_degrees / 2))));
    };
    const auto view = [&](bool only_floor) -> Shading {
        return [=](double x, double y) {
            return Sample{grey(1), -corner({}, ray(x, y), only_floor).first * ray(x, y).z};
        };
    };
    const Image wanted = averaged(size, 100, [&](double x, double y, int i) {
        const auto [t, normal] = corner({}, ray(x, y), false);
        const glm::dvec3 side = glm::normalize(glm::cross(normal, glm::dvec3(1, 0.1, 0)));
        const glm::dvec2 p = on_disc(i, 100);
        const glm::dvec3 way =
            p.x * side + p.y * glm::cross(normal, side) + std::sqrt(1 - glm::dot(p, p)) * normal;
        return grey(corner(t * ray(x, y), way, false).first > 0.5 ? 1 : 0);
    });
    const Image white = plain(view(true));
    for (const Mode& mode : backend_modes()) {
        const Image out = shoot(pipeline_for(mode, "ao"), size, view(false));
        EXPECT_LT(rms_error(out, wanted), 0.42 * rms_error(white, wanted));
        EXPECT_NEAR(at(out, 20, 52)[0], at(wanted, 20, 52)[0], 0.05);
        EXPECT_LT(difference(shoot(pipeline_for(mode, "ao"), size, view(true)), white), 1e-3);
    }
}

TEST(Realism, MotionBlurMatchesAveragedSubFrames) {
    const Shading pan = [](double x, double y) {
        return Sample{grey(checks(x, y, 11)), 10, {12, -20}};
    };
    const Image panned = averaged(size, 64, [&](double x, double y, int i) {
        const double t = (i - 31.5) / 128;
        return pan(std::clamp(x + 12 * t, 0.5, 127.5), std::clamp(y - 20 * t, 0.5, 95.5)).colour;
    });
    const Image passed = averaged(size, 64, [](double x, double y, int i) {
        return passing_disc(30, (i - 31.5) / 128)(x, y).colour;
    });
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_for(mode, "motion_blur");
        EXPECT_LT(rms_error(shoot(pipeline, size, pan), panned),
                  0.15 * rms_error(plain(pan), panned));
        const Image out = shoot(pipeline, size, passing_disc(30, 0));
        // Most of what is left is the background that the disc hides in this frame.
        EXPECT_LT(rms_error(out, passed), 0.55 * rms_error(plain(passing_disc(30, 0)), passed));
        EXPECT_THAT(at(out, 87, 48), is_near(at(passed, 87, 48), 0.06));
        EXPECT_EQ(shoot(pipeline, size, passing_disc(0, 0)).pixels,
                  plain(passing_disc(0, 0)).pixels);

        // A background that rushes past leaves a still thing in front of it sharp.
        const Image still = shoot(pipeline, size, [&](double x, double y) {
            return x < 64 ? Sample{grey(1), 2} : pan(x, y);
        });
        EXPECT_THAT(at(still, 63, 48), is_near(grey(1), 1e-5));
        EXPECT_LT(at(still, 64, 48)[0], 0.71);
    }
}

TEST(Realism, ASmearReachesAsFarAsItIsLong) {
    // A bar 8 wide moves 400 over black, so it covers a fiftieth of the time out to 200 each way.
    const Shading bar = [](double x, double) {
        return std::abs(x - 256) < 4 ? Sample{grey(50), 2, {400, 0}} : Sample{grey(0), 10};
    };
    for (const Mode& mode : backend_modes()) {
        const Image out = shoot(pipeline_for(mode, "motion_blur:shutter=1:limit=0.5:samples=128"),
                                {512, 800}, bar);
        const auto column = [&](int x) {
            double sum = 0;
            for (int y = 0; y < 64; ++y) sum += at(out, x, y)[0];
            return sum / 64;
        };
        for (const int x : {64, 130, 380, 448}) EXPECT_NEAR(column(x), 1, 0.1) << x;
        for (const int x : {48, 464}) EXPECT_EQ(column(x), 0) << x;
    }
}

TEST(Realism, BadNumbersTinyFramesAndAResizeDoNoHarm) {
    const Shading spoilt = [](double x, double y) {
        const std::array<double, 6> bad{NAN, INFINITY, -INFINITY, 0, -3, 1e38};
        const double number = bad[static_cast<std::size_t>(x + y) % bad.size()];
        return x < 30 ? Sample{grey(0.5), number, {number, -number}} : Sample{grey(0.5)};
    };
    for (const Mode& mode : backend_modes()) {
        for (const char* step : {"taa", "taa:scale=2", "dof", "ao", "motion_blur", "resize:width=5",
                                 "upscale", "deband", "lens_flare", "lens_distortion"}) {
            Pipeline& pipeline = pipeline_for(mode, step);
            int frame = 0;
            for (const Size each : {Size{1, 1}, {1, 1}, {67, 2}, {40, 33}, {40, 33}}) {
                const Image out = shoot(pipeline, each, spoilt, frame++);
                const Image even =
                    make_image(out.size, out.format, [](int, int) { return grey(0.5); });
                EXPECT_LT(difference(out, even), 2e-3)
                    << step << " on " << mode.name() << " at " << each.width;
            }
        }
    }
}

class RealismInFiles : public WithFiles {};

TEST_F(RealismInFiles, ACameraIsAssumedAndAMissingLayerIsNamed) {
    const Shading crease = [](double, double y) {
        return Sample{grey(1), 3 - std::abs(y - 48) / 60};
    };
    folder.write("in.exr", encoded(plain(crease), "in.exr"));
    folder.write(
        "z.exr",
        encoded(
            averaged(size, 1, [&](double x, double y, int) { return grey(crease(x, y).depth); }),
            "z.exr"));
    EXPECT_THAT(messages("baton render in.exr --layer depth=z.exr -e ao --format rgba32f -o o.exr"),
                HasSubstr("40 degrees"));
    EXPECT_LT(stored("o.exr", 64, 48)[0], 0.9);
    EXPECT_LT(
        difference(read("o.exr"), shoot(pipeline_for(backend_modes()[0], "ao"), size, crease)),
        2e-3);
    for (const auto& [options, layer] : {std::pair{"-e ao", "depth"},
                                         {"-e dof", "depth"},
                                         {"-e motion_blur", "motion"},
                                         {"-e taa --layer depth=z.exr", "motion"}}) {
        EXPECT_THAT(folder.shell(fmt::format("baton render in.exr {} -o o.exr", options)).error,
                    HasSubstr(fmt::format("--layer {}=FILE", layer)));
    }
}

TEST_F(RealismInFiles, HiddenColourStaysHidden) {
    folder.write("in.png", encoded(make_image({32, 32}, Format::rgba8,
                                              [](int x, int) {
                                                  return x < 16 ? Colour{0, 1, 0, 0}
                                                                : Colour{1, 0, 0, 1};
                                              }),
                                   "in.png"));
    folder.write("data.exr",
                 encoded(make_image({32, 32}, Format::rgba32f, [](int, int) { return grey(8); }),
                         "data.exr"));
    succeed(
        "baton render in.png --layer depth=data.exr --layer motion=data.exr -e taa -e "
        "dof:focus=2:size=0.2 -e motion_blur -e lens_distortion -e upscale -e resize:width=32 -o "
        "o.png");
    for (int x = 0; x < 32; ++x) EXPECT_EQ(stored("o.png", x, 16)[1], 0) << x;
    EXPECT_THAT(stored("o.png", 15, 16)[3], testing::AllOf(testing::Gt(60), testing::Lt(128)));
}

}  // namespace
}  // namespace baton::test
