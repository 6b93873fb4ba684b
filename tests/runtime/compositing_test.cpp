// blend, matte, outline, light_shafts and reflections, each against a reference.
#include <cstring>

#include "support/internals.hpp"
#include "support/shots.hpp"

namespace baton::test {
namespace {

constexpr Size view_size{96, 64};

/// B(backdrop, source) of the W3C's "Compositing and Blending".
double blend_function(std::string_view mode, double under, double over) {
    const auto screen = [](double a, double b) { return a + b - a * b; };
    return mode == "normal"       ? over
           : mode == "add"        ? under + over
           : mode == "multiply"   ? under * over
           : mode == "screen"     ? screen(under, over)
           : mode == "overlay"    ? (under <= 0.5 ? 2 * under * over : screen(2 * under - 1, over))
           : mode == "difference" ? std::abs(under - over)
           : mode == "min"        ? std::min(under, over)
                                  : std::max(under, over);
}

TEST(Compositing, BlendFollowsTheStandardsFormula) {
    const Image under = random_image({16, 9}, Format::rgba32f, 1);
    Image over = random_image({16, 9}, Format::rgba32f, 2);
    over.format.alpha = Alpha::straight;
    const std::vector<Mode> modes = backend_modes();
    int turn = 0;
    for (const std::string mode :
         {"normal", "add", "multiply", "screen", "overlay", "difference", "min", "max"}) {
        for (const bool display : {false, true}) {
            const Image wanted = make_image(under.size, Format::rgba32f, [&](int x, int y) {
                const Colour b = at(under, x, y);
                const Colour s = at(over, x, y);
                Colour c{0, 0, 0, s[3] + b[3] * (1 - s[3])};
                for (int i = 0; i < 3; ++i) {
                    const double both = display ? srgb_decode(blend_function(
                                                      mode, srgb_encode(b[i]), srgb_encode(s[i])))
                                                : blend_function(mode, b[i], s[i]);
                    c[i] = s[3] * (1 - b[3]) * s[i] + s[3] * b[3] * both + (1 - s[3]) * b[3] * b[i];
                }
                return c;
            });
            Pipeline& pipeline = pipeline_with(
                {.effects = parse_chain({"blend:mode=" + mode + (display ? ":space=display" : "")}),
                 .layers = {{"with", std::make_shared<const Image>(over)}},
                 .mode = modes[(turn++ / 2 + (display ? 1 : 0)) % modes.size()],
                 .format = {Format::rgba32f, {}, Alpha::straight},
                 .out_format = {Format::rgba32f, {}, Alpha::premultiplied}});
            EXPECT_LT(difference(run(pipeline, under), wanted), 1e-4) << mode << " " << display;
        }
    }
}

TEST(Compositing, BlendLeavesARenderersAlphaAloneAndNeverScreensDarker) {
    const Image frame =
        make_image({4, 4}, Format::rgba32f, [](int, int) { return Colour{3, 0.5, 0, 0.3}; });
    EXPECT_EQ(at(run(backend_modes()[0], {"blend:with=frame:mode=screen"}, frame), 0, 0),
              (Colour{5, 0.75, 0, 0.3F}));
    const Settings opaque{.effects = parse_chain({"blend:with=frame", "grade"}),
                          .format = {Format::rgba8, {}, Alpha::opaque}};
    EXPECT_EQ(Toolchain({.use_gl = false}).plan(opaque, {8, 8}).kernels.at(0).stages,
              "blend > grade");
}

TEST(Compositing, MatteChoosesByEachRule) {
    const Shading shading = [](double x, double y) {
        return Sample{y < 32 ? grey(x / 48) : Colour{x < 48 ? 0.02 : 0.3, 0.3, 0.02, 1}, x};
    };
    for (const Mode& mode : backend_modes()) {
        const auto chosen = [&](const std::string& keys,
                                const std::vector<std::array<int, 2>>& places) {
            const Image out = shoot(pipeline_for(mode, "matte:" + keys), view_size, shading);
            std::vector<double> values;
            values.reserve(places.size());
            for (const auto& [x, y] : places)
                values.push_back(std::round(100 * at(out, x, y)[1]) / 100);
            return values;
        };
        using Values = std::vector<double>;
        EXPECT_EQ(chosen("low=0.5:high=1.5:softness=0", {{23, 0}, {24, 0}, {71, 0}, {72, 0}}),
                  (Values{0, 1, 1, 0}))
            << mode.name();
        EXPECT_TRUE(executor_of(shared_pipeline()).effects().plan().inputs().empty())
            << "depth is not shared";
        EXPECT_EQ(chosen("by=colour:tolerance=0.5", {{9, 40}, {60, 40}, {40, 0}}),
                  (Values{1, 0, 0}));
        EXPECT_EQ(chosen("by=depth:near=10.5:far=60:invert=1", {{7, 0}, {10, 0}, {30, 0}, {72, 0}}),
                  (Values{1, 0.5, 0, 1}));
        EXPECT_EQ(chosen("by=shape:size=0.5,0.25:angle=90:softness=0",
                         {{48, 54}, {48, 57}, {58, 32}, {61, 32}, {58, 54}}),
                  (Values{1, 0, 1, 0, 0}));
        EXPECT_EQ(chosen("by=shape:shape=rectangle:size=0.25:centre=0.5,0:softness=0",
                         {{83, 43}, {84, 43}, {60, 20}, {60, 19}}),
                  (Values{1, 0, 1, 0}));
        EXPECT_EQ(chosen("by=shape:shape=gradient", {{5, 60}, {5, 3}}), (Values{1, 0}));
    }
    EXPECT_THAT(error_of([] {
                    run(backend_modes()[0], {"matte:by=depth"},
                        Image::zeroed({4, 4}, Format::rgba8));
                }),
                HasSubstr("matte needs the layer 'depth'"));
}

int object_at(int x, int y) {
    return std::hypot(x - 30, y - 30) < 14             ? 2000000001
           : x > 60 && x < 75 && y > 20 && y + x < 115 ? 2000000002
                                                       : 0;
}

TEST(Compositing, OutlineByIdsMatchesTheTrueDistance) {
    Image ids = Image::zeroed(view_size, Format::r32i);
    for (std::size_t i = 0; i < view_size.area(); ++i) {
        const int id =
            object_at(static_cast<int>(i) % view_size.width, static_cast<int>(i) / view_size.width);
        std::memcpy(&ids.pixels[4 * i], &id, 4);
    }
    const auto distance_from = [](int id, int x, int y) {
        double least = 1e9;
        for (int i = 0; i < view_size.width * view_size.height; ++i) {
            if (object_at(i % view_size.width, i / view_size.width) == id)
                least =
                    std::min(least, std::hypot(i % view_size.width - x, i / view_size.width - y));
        }
        return least;
    };
    const Image distances = make_image(view_size, Format::r32f, [&](int x, int y) {
        return grey(distance_from(2000000002, x, y));
    });
    for (const Mode& mode : backend_modes()) {
        for (const double width : {0.0, 1.0, 7.0, 16.0, 40.5}) {
            const Image wanted = make_image(view_size, Format::rgba32f, [&](int x, int y) {
                const double away = at(distances, x, y)[0];
                const double ink = away == 0 ? 0 : std::clamp(width + 1 - away, 0.0, 1.0);
                return Colour{ink, ink, ink, 0};
            });
            Pipeline& pipeline =
                pipeline_with({.effects = parse_chain({fmt::format(
                                   "outline:by=ids:id=2000000002:colour=1:width={}", width)}),
                               .layers = {{"ids", std::make_shared<const Image>(ids)}},
                               .mode = mode,
                               .format = Format::rgba32f,
                               .out_format = Format::rgba32f});
            EXPECT_LT(difference(run(pipeline, Image::zeroed(view_size, Format::rgba32f)), wanted),
                      0.03)
                << mode.name() << " " << width;
        }
    }
}

TEST(Compositing, OutlineByDepthFindsADiscAndNotASteepFloor) {
    const Shading shading = [](double x, double y) {
        return Sample{grey(1), std::hypot(x - 48, y - 32) < 15 ? 1 : 100 / (66 - y)};
    };
    for (const Mode& mode : backend_modes()) {
        const Image out = shoot(pipeline_for(mode, "outline:width=8"), view_size, shading);
        for (int i = 0; i < view_size.width * view_size.height; ++i) {
            const auto [y, x] = std::div(i, view_size.width);
            const double off = std::abs(std::hypot(x + 0.5 - 48, y + 0.5 - 32) - 14.5);
            if (off < 2.9 || off > 5.1) {
                ASSERT_EQ(at(out, x, y)[0], off < 4 ? 0 : 1) << mode.name() << " " << x << " " << y;
            }
        }
    }
}

TEST(Compositing, LightShaftsMatchAnIntegralAlongEachRay) {
    constexpr Size size{192, 128};
    const auto is_post = [](double x, double y) {
        return y < 70 || (y < 90 && std::fmod(x, 32) < 16);
    };
    const Shading shading = [&](double x, double y) {
        return is_post(x, y) ? Sample{grey(2), 5} : Sample{grey(1.2), 1e9};
    };
    const glm::dvec2 light(120, 108);
    const Image wanted = make_image(size, Format::rgba32f, [&](int x, int y) {
        constexpr int samples = 300;
        double sum = 0;
        for (int i = 0; i < samples; ++i) {
            const glm::dvec2 p =
                glm::mix(glm::dvec2(x + 0.5, y + 0.5), light, 0.9 * (i + 0.5) / samples);
            if (!is_post(p.x, p.y))
                sum += 1 / 1.125 / (1 + std::pow(glm::distance(p, light) / 96 / 0.4, 4));
        }
        return grey(shading(x + 0.5, y + 0.5).colour[0] + sum / samples);
    });
    const double zoom = std::tan(glm::radians(shot_degrees / 2)) / 64;
    const std::string common = "light_shafts:amount=1:length=0.9:spread=0.4:threshold=0.2:";
    for (const Mode& mode : backend_modes()) {
        for (const std::string& place :
             {fmt::format("light=point:point={},{}", 24 / 96.0, 44 / 96.0),
              fmt::format("sun={},{},-1", 24 * zoom, 44 * zoom)})
            EXPECT_LT(rms_error(shoot(pipeline_for(mode, common + place), size, shading), wanted),
                      0.015)
                << mode.name() << " " << place;
        const Image behind = shoot(pipeline_for(mode, common + "sun=0,0.1,1"), size, shading);
        EXPECT_EQ(at(behind, 96, 60), grey(2)) << "the sun is behind the camera";
        EXPECT_GT(rms_error(behind, wanted), 0.15);
    }
}

/// A black floor 1 below the camera, which meets a striped wall 8 ahead of it.
struct MirrorRoom {
    static constexpr Size size{160, 120};
    static glm::dvec3 sight(double x, double y) {
        const double zoom = std::tan(glm::radians(shot_degrees / 2)) / 60;
        return {(x - 80) * zoom, (y - 60) * zoom, -1};
    }
    static double wall(double x, double y) {
        return 0.6 + 0.2 * std::sin(5 * x) + 0.2 * std::sin(7 * y);
    }
    static Sample shade(double x, double y) {
        const glm::dvec3 ray = sight(x, y);
        return 8 * ray.y < -1 ? Sample{grey(0), -1 / ray.y}
                              : Sample{grey(wall(8 * ray.x, 8 * ray.y)), 8};
    }
    static double mirrored(int x, int y) {
        const glm::dvec3 ray = sight(x + 0.5, y + 0.5);
        return wall(8 * ray.x, -2 - 8 * ray.y);
    }
};

TEST(Compositing, ReflectionsMatchARayTracedMirrorAndRoughnessBlursThem) {
    for (const Mode& mode : backend_modes()) {
        // How far a band of the floor is from the mirror image, and from that image's mean.
        const auto errors = [&](const std::string& keys, int row) {
            const Image out = shoot(pipeline_for(mode, "reflections:" + keys), MirrorRoom::size,
                                    MirrorRoom::shade);
            EXPECT_NEAR(at(out, 80, 90)[0], MirrorRoom::shade(80.5, 90.5).colour[0], 1e-6)
                << "the wall sees nothing";
            std::array<double, 2> sums{};
            for (int i = 0; i < 120 * 8; ++i) {
                const double got = at(out, 20 + i % 120, row + i / 120)[0];
                sums[0] += std::abs(got - MirrorRoom::mirrored(20 + i % 120, row + i / 120)) / 960;
                sums[1] += std::abs(got - 0.6) / 960;
            }
            return sums;
        };
        for (const int row : {2, 14, 26})
            EXPECT_LT(errors("roughness=0:reflectance=1", row)[0], 0.03)
                << mode.name() << " " << row;
        EXPECT_LT(errors("roughness=0.35:reflectance=1", 2)[1],
                  0.5 * errors("roughness=0:reflectance=1", 2)[1])
            << mode.name();

        const Image faint = shoot(pipeline_for(mode, "reflections:roughness=0:reflectance=0.04"),
                                  MirrorRoom::size, MirrorRoom::shade);
        const double cosine = -glm::normalize(MirrorRoom::sight(80.5, 10.5)).y;
        EXPECT_NEAR(at(faint, 80, 10)[0],
                    (0.04 + 0.96 * std::pow(1 - cosine, 5)) * MirrorRoom::mirrored(80, 10), 0.015)
            << "Schlick";
    }
}

}  // namespace
}  // namespace baton::test
