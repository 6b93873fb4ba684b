// The effects that move pixels or change their number, and looks that must hold at any size.
#include "baton/pictures.hpp"
#include "support/shots.hpp"

namespace baton::test {
namespace {

class Resampling : public WithFiles {};

TEST_F(Resampling, ResizeMatchesPillow) {
    if (folder.shell("/usr/bin/python3 -c 'import PIL'").status != 0)
        GTEST_SKIP() << "Pillow is not installed";
    const Image picture = random_image({97, 61}, Format::rgba32f, 5);
    const Image green = make_image(picture.size, Format::r32f,
                                   [&](int x, int y) { return Colour{at(picture, x, 60 - y)[1]}; });
    folder.write("in.raw",
                 {reinterpret_cast<const char*>(green.pixels.data()), green.pixels.size()});
    for (const std::string filter : {"lanczos", "bicubic", "box", "nearest"}) {
        for (const Size size : {Size{31, 17}, {2, 1}, {251, 61}, {96, 140}}) {
            const std::string bytes =
                succeed(fmt::format("/usr/bin/python3 -c \"import sys; from PIL import Image; "
                                    "sys.stdout.buffer.write(Image.frombytes('F', (97, 61), "
                                    "open('in.raw', 'rb').read()).resize(({}, {}), getattr(Image, "
                                    "'{}'.upper())).tobytes())\"",
                                    size.width, size.height, filter));
            ASSERT_EQ(bytes.size(), 4 * size.area());
            for (const Mode& mode : backend_modes()) {
                const Image out = run(mode,
                                      {fmt::format("resize:width={}:height={}:filter={}",
                                                   size.width, size.height, filter)},
                                      picture);
                for (int i = 0; i < size.width * size.height; ++i) {
                    // Where a pixel's centre lies just between two, Pillow's choice is down to its
                    // rounding.
                    const auto [row, x] = std::div(i, size.width);
                    if (filter == "nearest" && ((2 * x + 1) * 97 % (2 * size.width) == 0 ||
                                                (2 * row + 1) * 61 % (2 * size.height) == 0))
                        continue;
                    ASSERT_NEAR(at(out, x, size.height - 1 - row)[1],
                                reinterpret_cast<const float*>(bytes.data())[i], 1e-4)
                        << filter << " to " << size.width << " at " << i;
                }
            }
        }
    }
}

TEST_F(Resampling, ResizeKeepsTheShapeAndDoesNotAliasAndCropCountsFromTheTop) {
    const Image stripes =
        make_image({400, 200}, Format::rgba32f, [](int x, int) { return grey(x % 2); });
    const Image picture = random_image({20, 10}, Format::rgba32f, 1);
    for (const Mode& mode : backend_modes()) {
        const Image small = run(mode, {"resize:height=27:filter=mitchell"}, stripes);
        ASSERT_EQ(small.size, (Size{54, 27}));
        for (int x = 2; x < 52; ++x) EXPECT_NEAR(at(small, x, 9)[0], 0.5, 0.003);
        // With B = 1/3, the filter gives each neighbour an eighteenth.
        EXPECT_NEAR(at(run(mode, {"resize:filter=mitchell"}, stripes), 8, 8)[0], 2 / 18.0, 1e-5);

        const std::vector<std::string> many(6, "resize:height=5");
        EXPECT_EQ(pipeline_with({.effects = parse_chain(many), .mode = mode}).result_size({40, 20}),
                  (Size{10, 5}));

        const Image part = run(mode, {"crop:x=3:y=2:width=5:height=4"}, picture);
        ASSERT_EQ(part.size, (Size{5, 4}));
        EXPECT_EQ(at(part, 0, 3), at(picture, 3, 7));
        EXPECT_EQ(run(mode, {"crop:x=15:width=99"}, picture).size, (Size{5, 10}));
    }
}

void expect_better_than_bicubic(const Image& whole, const std::string& name) {
    for (const int side : {2, 3}) {
        const Image small = shrunk(whole, side);
        const Image wanted =
            make_image({side * small.size.width, side * small.size.height}, Format::rgba8,
                       [&](int x, int y) { return at(whole, x, y); });
        for (const Mode& mode : backend_modes()) {
            const auto error = [&](const std::string& step) {
                return rms_error(run(mode, {step}, small, Format::rgba8), wanted);
            };
            EXPECT_LT(error(fmt::format("upscale:scale={}", side)),
                      error(fmt::format("resize:width={}:filter=bicubic:space=display",
                                        wanted.size.width)))
                << name << " by " << side;
        }
    }
}

TEST_F(Resampling, UpscaleBeatsBicubicOnTheDemo) {
    expect_better_than_bicubic(
        shrunk(demo_frames(backend_modes()[0], {"tonemap"}, {768, 432}, 0, 0, 0)[1], 2),
        "the demo");
}

TEST_F(Resampling, UpscaleBeatsBicubicOnPhotographs) {
    NEED_PUBLIC_DATA();
    for (const char* name :
         {"jpeg/Portrait_1.jpg", "jpeg/testorig.jpg", "jpeg/hopper_gray.jpg", "exr/Rec709.exr"})
        expect_better_than_bicubic(convert(read_working(public_data() / name).image, Format::rgba8),
                                   name);
}

TEST_F(Resampling, DebandRestoresAQuantisedRampAndKeepsAnEdge) {
    const auto ramp = [](int x) { return (160 + x / 9.0 + (x < 200 ? 0 : 40)) / 255; };
    const Image banded =
        make_image({256, 256}, Format::rgba8, [&](int x, int) { return grey(ramp(x)); });
    for (const Mode& mode : backend_modes()) {
        const Image out = run(mode, {"deband"}, banded);
        std::array<double, 2> errors{};
        for (int i = 0; i < 256 * 256; ++i) {
            const double error = std::abs(srgb_encode(at(out, i, 0)[1]) - ramp(i % 256));
            ASSERT_LT(error, 1 / 255.0);
            errors = {errors[0] + error, errors[1] + std::abs(at(banded, i, 0)[1] - ramp(i % 256))};
        }
        EXPECT_LT(errors[0], 0.23 * errors[1]);
    }
}

TEST_F(Resampling, LensDistortionFollowsItsFormulaAndFillsTheFrame) {
    const Image places = make_image({80, 60}, Format::rgba32f, [](int x, int y) {
        return Colour{(x + 0.5) / 40 - 1, (y + 0.5) / 30 - 1, 0, 1};
    });
    for (const Mode& mode : backend_modes()) {
        EXPECT_LT(difference(run(mode, {"lens_distortion:amount=0"}, places), places), 1e-5);
        for (const double amount : {0.4, -0.2}) {
            const Colour p = at(places, 60, 50);
            const double factor = (1 + amount * (0.64 * p[0] * p[0] + 0.36 * p[1] * p[1])) /
                                  (1 + amount * (amount > 0 ? 1 : 0.36));
            EXPECT_THAT(
                at(run(mode, {fmt::format("lens_distortion:amount={}", amount)}, places), 60, 50),
                is_near({p[0] * factor, p[1] * factor, 0, 1}, 1e-4));
        }
    }
}

TEST_F(Resampling, ALookHoldsAtFourTimesTheSize) {
    const auto lamp = [](int scale) {
        return make_image({160 * scale, 120 * scale}, Format::rgba32f, [=](int x, int y) {
            return grey(x / scale / 4 == 30 && y / scale / 4 == 20 ? 2000 : 0.01);
        });
    };
    for (const Mode& mode : backend_modes()) {
        for (const char* step : {"bloom:amount=0.3", "lens_flare"}) {
            const Image small = run(mode, {step}, lamp(1));
            const Image large = shrunk(run(mode, {step}, lamp(4)), 4);
            // In the halo, the streak and a ghost.
            for (const auto& [x, y] : {std::pair{112, 82}, {122, 68}, {103, 72}}) {
                EXPECT_NEAR(at(large, x, y)[2] / at(small, x, y)[2], 1, 0.25)
                    << step << " at " << x;
            }
            EXPECT_GT(at(small, 112, 82)[2], 0.02) << step;
        }
    }
}

TEST_F(Resampling, BloomAt1080RowsHasItsSevenWidths) {
    const std::string seven = define(R"(#bind layer src
        #bind layer !&dst
        #bind layer !&glow downscale=2 levels=7
        float4 halved(layer finer) {
            float4 sum = 0;
            for (int i = 0; i < 16; ++i)
                sum += (i % 4 % 3 ? 3 : 1) * (i / 4 % 3 ? 3 : 1) / 64.0f * finer.bufferIndex(2 * @ixy + (int2)(i % 4, i / 4) - 1);
            return sum;
        }
        float4 doubled(layer coarser) { return coarser.bufferSample(0.5f * convert_float2(@ixy) - 0.25f); }
        @KERNEL { @glow.set(halved(@src)); }
        @KERNEL levels(1, 6) { @glow.set(halved(@glow.level(@Level - 1))); }
        @KERNEL levels(5, 0) { @glow.set(mix(@glow, doubled(@glow.level(@Level + 1)), 0.65f)); }
        @KERNEL { @dst.set((float4)(mix(@src, doubled(@glow), 0.05f).xyz, @src.w)); })");
    const Image picture = random_image({90, 1080}, Format::rgba32f, 3, 50);
    const Mode mode = backend_modes()[0];
    EXPECT_LT(difference(run(mode, {"bloom"}, picture), run(mode, {seven}, picture)), 1e-5);
}

}  // namespace
}  // namespace baton::test
