// The built-in effects against references in doubles, on each back end.
#include "compiler/effect/library.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

using Rgb = std::array<double, 3>;
const std::vector<Size> sizes{{1, 1}, {17, 33}, {1001, 7}, {130, 70}};

Rgb times(const std::array<Rgb, 3>& m, const Rgb& c) {
    Rgb r{};
    for (int i = 0; i < 3; ++i) r[i] = m[i][0] * c[0] + m[i][1] * c[1] + m[i][2] * c[2];
    return r;
}

Rgb each(const Rgb& c, const std::function<double(double)>& f) {
    return {f(c[0]), f(c[1]), f(c[2])};
}

Rgb curve(const std::string& name, const Rgb& c) {
    if (name == "reinhard") return each(c, [](double x) { return x / (1 + x); });
    if (name == "aces") {
        const Rgb v = times(
            {{{0.59719, 0.35458, 0.04823}, {0.076, 0.90834, 0.01566}, {0.0284, 0.13383, 0.83777}}},
            c);
        return times({{{1.60475, -0.53108, -0.07367},
                       {-0.10208, 1.10813, -0.00605},
                       {-0.00327, -0.07276, 1.07602}}},
                     each(v, [](double x) {
                         return (x * (x + 0.0245786) - 0.000090537) /
                                (x * (0.983729 * x + 0.432951) + 0.238081);
                     }));
    }
    const std::array<Rgb, 3> inset{{{0.842479062253094, 0.0784335999999992, 0.0792237451477643},
                                    {0.0423282422610123, 0.878468636469772, 0.0791661274605434},
                                    {0.0423756549057051, 0.0784336, 0.879142973793104}}};
    const Rgb s = each(times(inset, c), [](double x) {
        const double t = std::clamp((std::log2(x) + 12.47393) / 16.5, 0.0, 1.0);
        return (((((15.5 * t - 40.14) * t + 31.96) * t - 6.868) * t + 0.4298) * t + 0.1191) * t -
               0.00232;
    });
    // The inset is close to the identity, so iterating inverts it.
    Rgb out = s;
    for (int i = 0; i < 40; ++i) {
        const Rgb back = times(inset, out);
        for (int k = 0; k < 3; ++k) out[k] += s[k] - back[k];
    }
    return each(out, [](double x) { return std::pow(std::max(x, 0.0), 2.2); });
}

Image mapped(const Image& in, const std::function<Rgb(const Rgb&, int, int)>& f) {
    return make_image(in.size, Format::rgba32f, [&](int x, int y) {
        const Colour c = at(in, x, y);
        const Rgb r = f({c[0], c[1], c[2]}, x, y);
        return Colour{r[0], r[1], r[2], c[3]};
    });
}

/// Checks the chain at every size, on every back end.
void expect_reference(const std::string& step, double most, double tolerance,
                      const std::function<Rgb(const Rgb&, int x, int y, Size)>& reference,
                      const Schedule& schedule = {}) {
    for (const Mode& mode : backend_modes()) {
        for (const Size size : sizes) {
            const Image in = random_image(size, Format::rgba32f, 1, most);
            const Image wanted =
                mapped(in, [&](const Rgb& c, int x, int y) { return reference(c, x, y, size); });
            EXPECT_LE(difference(run(mode, {step}, in, Format::rgba32f, schedule), wanted),
                      tolerance)
                << step << " on " << mode.name() << " at " << size.width << "x" << size.height;
        }
    }
}

Image flat(Size size, double value, Format format = Format::rgba32f) {
    return make_image(size, format, [&](int, int) { return Colour{value, value, value, 1}; });
}

double mean(const Image& image) {
    double sum = 0;
    for (std::size_t i = 0; i < image.size.area(); ++i) sum += stored_pixel(image, i)[1];
    return sum / static_cast<double>(image.size.area());
}

TEST(Effects, CurvesMatchTheirCheckValues) {
    const std::map<std::string, std::array<double, 8>> table{
        {"reinhard", {0.009901, 0.152542, 0.5, 0.8, 0.941176, 0.666667, 0.333333, 0.090909}},
        {"reinhard_extended", {0.009907, 0.154258, 0.53125, 1, 1, 0.75, 0.34375, 0.091477}},
        {"hable", {0.007664, 0.128338, 0.492919, 0.91803, 1, 0.713238, 0.304301, 0.074215}},
        {"aces", {0.001053, 0.105591, 0.619115, 0.909014, 0.989935, 0.901499, 0.418689, 0.105001}},
        {"agx", {0.005995, 0.214533, 0.590207, 0.861003, 0.995202, 0.807289, 0.449624, 0.21069}},
        {"neutral", {0.000625, 0.14, 0.869091, 0.983256, 0.996269, 0.96, 0.321136, 0.150772}},
        {"clip", {0.01, 0.18, 1, 1, 1, 1, 0.5, 0.1}}};
    // AgX tints greys by a few parts in ten thousand; the table gives their green.
    const std::array greys{0.01, 0.18, 1.0, 4.0, 16.0};
    const Image in = make_image({6, 1}, Format::rgba32f, [&](int x, int) {
        return x == 5 ? Colour{2, 0.5, 0.1, 1} : Colour{greys[x], greys[x], greys[x], 1};
    });
    for (const Mode& mode : backend_modes()) {
        for (const auto& [name, values] : table) {
            const Image out = run(mode, {"tonemap:curve=" + name}, in);
            for (int i = 0; i < 8; ++i)
                EXPECT_NEAR(at(out, std::min(i, 5), 0)[i < 5 ? 1 : i - 5], values[i], 1e-5)
                    << name << i;
        }
    }
}

TEST(Effects, TonemapMatchesDoubles) {
    for (const std::string name : {"reinhard", "aces", "agx"}) {
        expect_reference("tonemap:curve=" + name, 20, 1e-5, [&](const Rgb& c, int, int, Size) {
            return each(curve(name, c), [](double x) { return std::clamp(x, 0.0, 1.0); });
        });
    }
}

TEST(Effects, GrayscaleMatchesDoublesTiledAndDirect) {
    for (const bool tiles : {true, false}) {
        expect_reference("grayscale", 1, 1e-5,
                         [](const Rgb& c, int, int, Size) {
                             const double grey =
                                 srgb_decode(0.30 * srgb_encode(c[0]) + 0.59 * srgb_encode(c[1]) +
                                             0.11 * srgb_encode(c[2]));
                             return Rgb{grey, grey, grey};
                         },
                         {.tiles = tiles});
        expect_reference("grayscale:weights=rec709", 9, 1e-6,
                         [](const Rgb& c, int, int, Size) {
                             const double grey = 0.2126 * c[0] + 0.7152 * c[1] + 0.0722 * c[2];
                             return Rgb{grey, grey, grey};
                         },
                         {.tiles = tiles});
    }
}

std::uint32_t hash(std::uint32_t x) {
    x = (x ^ (x >> 16U)) * 0x7feb352dU;
    x = (x ^ (x >> 15U)) * 0x846ca68bU;
    return x ^ (x >> 16U);
}

double gradient_noise(const Rgb& p, std::uint32_t seed) {
    double sum = 0;
    for (unsigned corner = 0; corner < 8; ++corner) {
        const std::array<std::uint32_t, 3> primes{0x9e3779b1U, 0x85ebca77U, 0xc2b2ae3dU};
        std::uint32_t key = hash(seed);
        double weight = 1;
        Rgb offset{};
        for (unsigned k = 0; k < 3; ++k) {
            const double cell = std::floor(p[k]) + (corner >> k & 1U);
            key += static_cast<std::uint32_t>(static_cast<int>(cell)) * primes[k];
            offset[k] = p[k] - cell;
            const double f = 1 - std::abs(offset[k]);
            weight *= f * f * f * (f * (f * 6 - 15) + 10);
        }
        for (unsigned k = 0; k < 3; ++k)
            sum += weight * offset[k] * ((hash(key) >> (10 * k) & 1023U) / 1023.0 * 2 - 1);
    }
    return std::clamp(1.25 * sum, -1.0, 1.0);
}

Rgb position(int x, int y, Size size) {
    const double longer = std::max(size.width, size.height);
    return {(2 * x + 1 - size.width) / longer, (2 * y + 1 - size.height) / longer, 0};
}

TEST(Effects, NoiseMatchesDoubles) {
    expect_reference(
        "noise:amount=0.5:octaves=3:seed=5", 1, 1e-5, [](const Rgb& c, int x, int y, Size size) {
            Rgb p = each(position(x, y, size), [](double v) { return 4 * v; });
            double sum = 0;
            for (unsigned octave = 0; octave < 3;
                 ++octave, p = each(p, [](double v) { return 2 * v + 0.37; })) {
                sum += gradient_noise(p, 5 + 101 * octave) / (1U << octave);
            }
            return each(c, [&](double v) { return 0.5 * v + 0.25 + 0.25 * sum / 1.75; });
        });
}

TEST(Effects, NoiseFillsItsRangeIsContinuousAndMoves) {
    const Image black = flat({2048, 24}, 0);
    for (const Mode& mode : backend_modes()) {
        for (const std::string kind : {"value", "gradient", "simplex", "cellular"}) {
            Pipeline& pipeline = pipeline_with(
                {.effects = parse_chain({"noise:amount=1:octaves=1:scale=16:kind=" + kind}),
                 .mode = mode,
                 .format = Format::rgba32f,
                 .out_format = Format::rgba32f});
            const Image out = run(pipeline, black, {.seconds = 1});
            std::array<double, 3> low_high_step{1, 0, 0};
            for (int x = 1; x < 2048 * 24; ++x) {
                const double v = at(out, x, 0)[0];
                const double step = x % 2048 == 0 ? 0 : std::abs(v - at(out, x - 1, 0)[0]);
                low_high_step = {std::min(low_high_step[0], v), std::max(low_high_step[1], v),
                                 std::max(low_high_step[2], step)};
            }
            EXPECT_THAT(low_high_step[0], testing::AllOf(testing::Ge(0), testing::Lt(0.35)))
                << kind;
            EXPECT_THAT(low_high_step[1], testing::AllOf(testing::Gt(0.65), testing::Le(1)))
                << kind;
            EXPECT_LT(low_high_step[2], 0.06) << kind;
            EXPECT_GT(difference(out, run(pipeline, black, {.seconds = 2})), 0.05) << kind;
        }
    }
}

TEST(Effects, ExposureVignetteAndGradeMatchDoubles) {
    expect_reference("exposure:stops=1.5", 9, 1e-6, [](const Rgb& c, int, int, Size) {
        return each(c, [](double v) { return v * std::exp2(1.5); });
    });
    expect_reference("vignette", 9, 1e-5, [](const Rgb& c, int x, int y, Size size) {
        const Rgb p = position(x, y, size);
        return each(
            c, [&](double v) { return v / std::pow(1 + 0.4 * (p[0] * p[0] + p[1] * p[1]), 2); });
    });
    expect_reference("grade", 9, 1e-6, [](const Rgb& c, int, int, Size) { return c; });
    expect_reference("grade:contrast=1.5:lift=0.1:gain=2:gamma=2", 9, 1e-5,
                     [](const Rgb& c, int, int, Size) {
                         return each(c, [](double v) {
                             return std::sqrt(2 * (0.18 * std::pow(v / 0.18, 1.5) * 0.9 + 0.1));
                         });
                     });
}

TEST(Effects, BlurMatchesADirectConvolution) {
    for (const Mode& mode : backend_modes()) {
        for (const Size size : sizes) {
            const Image in = random_image(size, Format::rgba32f, 2);
            const Image wanted = make_image(size, Format::rgba32f, [&](int x, int y) {
                Colour sum{};
                double total = 0;
                for (int i = 0; i < 225; ++i) {
                    const int dx = i % 15 - 7;
                    const int dy = i / 15 - 7;
                    const double weight = std::exp(-(dx * dx + dy * dy) / 18.0);
                    const Colour c = at(in, std::clamp(x + dx, 0, size.width - 1),
                                        std::clamp(y + dy, 0, size.height - 1));
                    for (int k = 0; k < 4; ++k) sum[k] += weight * c[k];
                    total += weight;
                }
                return Colour{sum[0] / total, sum[1] / total, sum[2] / total, sum[3] / total};
            });
            for (const Schedule& schedule :
                 {Schedule{}, Schedule{.tiles = true, .bake_radius = true}}) {
                EXPECT_LE(
                    difference(run(mode, {"blur:radius=7:sigma=3"}, in, Format::rgba32f, schedule),
                               wanted),
                    1e-5);
            }
        }
    }
}

TEST(Effects, FiltersKeepAConstant) {
    for (const Mode& mode : backend_modes()) {
        for (const char* step : {"blur", "bloom", "sharpen", "fxaa", "chromatic_aberration",
                                 "edges:style=ink", "lut"}) {
            EXPECT_LE(difference(run(mode, {step}, flat({67, 41}, 0.3)), flat({67, 41}, 0.3)), 1e-5)
                << step;
        }
    }
}

TEST(Effects, ChromaticAberrationEnlargesRedAndShrinksBlue) {
    const Image slope = make_image({64, 8}, Format::rgba32f, [](int x, int) {
        const double p = (x + 0.5) / 32 - 1;
        return Colour{p, p, p, 1};
    });
    // The weights of red and of blue are centred five sixths of the way out.
    const double p = 48.5 / 32 - 1;
    const Colour wanted{p * (1 - 0.05 * 5 / 6), p, p * (1 + 0.05 * 5 / 6), 1};
    for (const Mode& mode : backend_modes()) {
        EXPECT_THAT(at(run(mode, {"chromatic_aberration:amount=0.05"}, slope), 48, 4),
                    testing::Pointwise(testing::DoubleNear(1e-5), wanted));
    }
}

TEST(Effects, EdgeFiltersActOnEdges) {
    const Image stairs = make_image({32, 16}, Format::rgba8, [](int x, int y) {
        return y * 4 > x + 16 ? Colour{0.7, 0.7, 0.7, 1} : Colour{0.3, 0.3, 0.3, 1};
    });
    for (const Mode& mode : backend_modes()) {
        EXPECT_GT(at(run(mode, {"sharpen"}, stairs, Format::rgba8), 9, 7)[0], 0.75);
        EXPECT_THAT(at(run(mode, {"fxaa"}, stairs, Format::rgba8), 11, 7)[0],
                    testing::AllOf(testing::Gt(0.4), testing::Lt(0.65)));
        const Image edges = run(mode, {"edges"}, stairs, Format::rgba8);
        EXPECT_NEAR(at(edges, 9, 7)[0], 0.8, 0.02);
        EXPECT_EQ(at(edges, 9, 12)[0], 0);
    }
}

TEST(Effects, FxaaChoosesTheSameWayOnEveryBackEnd) {
    // Noise is full of places where an edge is as level as it is upright.
    const Image noise = random_image({48, 32}, Format::rgba32f, 5);
    const std::vector<Mode> modes = backend_modes();
    if (modes.size() < 2) GTEST_SKIP() << "there is only one back end";
    const Image first = run(modes[0], {"fxaa"}, noise);
    for (const Mode& mode : std::span(modes).subspan(1)) {
        const Image other = run(mode, {"fxaa"}, noise);
        int unlike = 0;
        for (std::size_t i = 0; i < noise.size.area(); ++i)
            unlike +=
                std::abs(stored_pixel(other, i)[1] - stored_pixel(first, i)[1]) > 1e-3 ? 1 : 0;
        // Some other comparison may be a tie by chance.
        EXPECT_LE(unlike, 2) << mode.name();
    }
}

TEST(Effects, BloomKeepsEnergyWhereverTheLightIs) {
    for (const Mode& mode : backend_modes()) {
        for (const int x0 : {300, 301, 302, 303, 317, 0}) {
            const Image in = make_image({641, 359}, Format::rgba16f, [&](int x, int y) {
                return Colour{0, x == x0 && y == 180 ? 30000.0 : 0, 0, 1};
            });
            const Image out = run(mode, {"bloom:amount=0.5"}, in);
            EXPECT_NEAR(mean(out) / mean(in), 1, 0.02) << x0;
            EXPECT_GT(at(out, x0 + 60, 180)[1], 0.01) << x0;
        }
    }
}

TEST(Effects, DitherKeepsTheMeanAndExactValues) {
    for (const Mode& mode : backend_modes()) {
        for (const double level : {20.25, 128.5, 200.9}) {
            EXPECT_NEAR(255 * mean(run(mode, {"dither"}, flat({128, 128}, srgb_decode(level / 255)),
                                       Format::rgba8)),
                        level, 0.01);
        }
        const Image bytes = random_image({64, 64}, Format::rgba8, 3);
        EXPECT_EQ(run(mode, {"dither"}, bytes, Format::rgba8).pixels, bytes.pixels);
        const Image grain =
            run(mode, {"grain:amount=0.1"}, flat({128, 128}, 0.4, Format::rgba8), Format::rgba8);
        EXPECT_NEAR(mean(grain), 0.4, 0.002);
        EXPECT_GT(difference(grain, flat({128, 128}, 0.4, Format::rgba8)), 0.05);
    }
}

TEST(Effects, AutoExposureStartsAdaptedMovesSmoothlyAndHoldsThroughBlack) {
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_with({.effects = parse_chain({"auto_exposure"}),
                                            .mode = mode,
                                            .format = Format::rgba32f,
                                            .out_format = Format::rgba32f});
        const auto frame = [&](double light) {
            return mean(run(pipeline, flat({70, 50}, light), {.step = 1 / 60.0}));
        };
        EXPECT_NEAR(frame(5), 0.18, 0.001);
        for (int i = 0; i < 30; ++i) EXPECT_EQ(frame(0), 0);
        EXPECT_NEAR(frame(5), 0.18, 0.001);
        EXPECT_THAT(frame(20), testing::AllOf(testing::Gt(0.68), testing::Lt(0.72)));
        for (int i = 0; i < 240; ++i) frame(20);
        EXPECT_NEAR(frame(20), 0.18, 0.002);
    }
}

TEST(Effects, NanAndInfinityDoNotSpread) {
    const std::string poison = define(
        "#bind layer src\n#bind layer !&dst\n@KERNEL { @dst.set(@ix == 9 && @iy == 9 ? @src * 0.0f "
        "/ (@Time * 0.0f) : @src); }");
    Image in = flat({64, 48}, 0.5);
    store_pixel(in, 700, {NAN, -INFINITY, INFINITY, 1});
    for (const Mode& mode : backend_modes()) {
        EXPECT_EQ(at(run(mode, {}, in), 700, 0), (Colour{0, -65504, 65504, 1}));
        EXPECT_EQ(at(run(mode, {}, convert(in, Format::rgba16f)), 700, 0),
                  (Colour{0, -65504, 65504, 1}));
        for (const bool tiles : {true, false}) {
            const Image out =
                run(mode, {poison, "blur:radius=2", "auto_exposure", "bloom"}, flat({64, 48}, 0.5),
                    Format::rgba32f, {.tiles = tiles, .bake_radius = true});
            EXPECT_THAT(at(out, 10, 9)[0], testing::AllOf(testing::Gt(0.1), testing::Lt(0.18)));
            EXPECT_NEAR(at(out, 40, 30)[0], 0.18, 0.002);
        }
        // A sun above the largest half comes out white.
        EXPECT_GE(at(run(mode, {"tonemap"}, flat({2, 2}, 69120, Format::rgba16f), Format::rgba8), 0,
                     0)[2],
                  254 / 255.0 - 1e-6);
    }
}

TEST(Effects, FogReadsDepthAndFalseColourKeepsMiddleGrey) {
    for (const Mode& mode : backend_modes()) {
        const auto depth = std::make_shared<const Image>(flat({3, 2}, 10));
        Pipeline& pipeline = pipeline_with({.effects = parse_chain({"fog:density=0.1:colour=1"}),
                                            .layers = {{"depth", depth}},
                                            .mode = mode,
                                            .format = Format::rgba32f,
                                            .out_format = Format::rgba32f});
        EXPECT_NEAR(mean(run(pipeline, flat({9, 9}, 0))), 1 - std::exp(-1), 1e-5);
        EXPECT_NEAR(mean(run(mode, {"false_color"}, flat({4, 4}, 0.18))), 0.18, 1e-4);
        EXPECT_GT(at(run(mode, {"false_color"}, flat({4, 4}, 0.18 / 50)), 0, 0)[2], 0.5);
    }
}

TEST(Effects, EveryBuiltInCompilesUnderNvrtc) {
    if (!has_nvrtc()) GTEST_SKIP() << "NVRTC is not installed, or baton was built without CUDA";
    std::string names;
    for (const char* folder : {"cl/effects", "cl/deformers"}) {
        for (const std::string& name : embedded_names(folder)) names += " " + name;
    }
    const Folder::Outcome outcome = Folder().shell("baton check --backend cuda" + names);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.error, "");
    EXPECT_THAT(outcome.out, HasSubstr("tonemap: ok under cuda"));
}

}  // namespace
}  // namespace baton::test
