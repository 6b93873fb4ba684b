// Straight and premultiplied alpha, from file to file.
#include "support/support.hpp"

namespace baton::test {
namespace {

class Alphas : public WithFiles {
protected:
    void SetUp() override {
        // Opaque red on the right, and on the left a green that nobody should see.
        write("cutout.png", Format::rgba8,
              [](int x, int) { return x < 5 ? Colour{0, 1, 0, 0} : Colour{1, 0, 0, 1}; });
        write("half.exr", Format::rgba32f, [](int, int) { return Colour{0.25, 0.25, 0.25, 0.5}; });
        write("flame.exr", Format::rgba32f,
              [](int x, int) { return Colour{0.2, 0.1, 0.03, x < 8 ? 0.0 : 1.0}; });
    }
    void write(const std::string& name, Format format,
               const std::function<Colour(int, int)>& colour, Size size = {16, 16}) {
        folder.write(name, encoded(make_image(size, format, colour), name));
    }
    Colour rendered(const std::string& arguments, const std::string& output) {
        succeed("baton render " + arguments + " -o " + output);
        return stored(output);
    }
};

TEST_F(Alphas, EachFormatGetsItsOwnKind) {
    EXPECT_EQ(rendered("half.exr -e none", "o.png"), (Colour{188, 188, 188, 128}));
    EXPECT_THAT(rendered("o.png", "o.exr"), is_near({0.25, 0.25, 0.25, 0.5}, 0.003));
    EXPECT_EQ(rendered("cutout.png", "o.exr"), Colour{});
    EXPECT_EQ(rendered("cutout.png", "o.png"), (Colour{0, 255, 0, 0}));
    EXPECT_THAT(rendered("half.exr -e none", "o.jpg"), is_near({137, 137, 137, 255}, 1));
    EXPECT_EQ(rendered("cutout.png", "o.pfm"), (Colour{0, 0, 0, 1}));
    EXPECT_EQ(rendered("half.exr -e none --alpha straight", "o.png"), (Colour{137, 137, 137, 128}));
    EXPECT_EQ(rendered("cutout.png --alpha none", "o.exr"), (Colour{0, 1, 0, 0}));
}

TEST_F(Alphas, NoFilterSpreadsHiddenColourOnAnyBackEnd) {
    for (const Mode& mode : backend_modes()) {
        for (const char* effect :
             {"blur:radius=3", "bloom", "sharpen", "fxaa", "chromatic_aberration"}) {
            succeed(fmt::format("baton render cutout.png --backend {} -e {} -o o.png", mode.backend,
                                effect));
            for (int x = 0; x < 16; ++x) EXPECT_EQ(stored("o.png", x)[1], 0) << effect << " " << x;
        }
    }
    const Colour edge = rendered("cutout.png -e blur:radius=3", "o.png");
    EXPECT_TRUE(edge[0] == 255 && edge[3] > 50 && edge[3] < 128) << edge[0] << " " << edge[3];
}

TEST_F(Alphas, ResamplingKeepsTheColourOfASilhouette) {
    const Image edge = make_image({16, 8}, Format::rgba32f, [](int x, int) {
        return x < 8 ? Colour{} : Colour{0.2, 0.4, 0.6, 1};
    });
    for (const Mode& mode : backend_modes()) {
        for (const char* step : {"upscale:scale=1.7", "resize:width=37", "taa:scale=1.7"}) {
            const Image result =
                run(pipeline_with({.effects = parse_chain({step}),
                                   .layers = {{"depth", std::make_shared<Image>(edge)},
                                              {"motion", std::make_shared<Image>(Image::zeroed(
                                                             edge.size, edge.format))}},
                                   .mode = mode,
                                   .format = {edge.format, {}, Alpha::straight},
                                   .out_format = edge.format}),
                    edge);
            int partial = 0;
            for (int x = 0; x < result.size.width; ++x) {
                const Colour c = at(result, x, 4);
                partial += c[3] > 0.01 && c[3] < 0.99 ? 1 : 0;
                if (c[3] > 0.01) {
                    EXPECT_THAT(c, is_near({0.2, 0.4, 0.6, c[3]}, 0.005)) << step << " " << x;
                }
            }
            EXPECT_GT(partial, 0) << step;
        }
    }
}

TEST_F(Alphas, CurvesBendTheTrueColourAndAnUndeclaredEffectSeesWhatIsThere) {
    // Reinhard takes the true 0.5 to a third.
    EXPECT_THAT(rendered("half.exr -e tonemap:curve=reinhard", "o.exr"),
                is_near({1.0 / 6, 1.0 / 6, 1.0 / 6, 0.5}, 1e-4));
    const std::string square =
        "#bind layer &src\n@KERNEL { @src.set((float4)(@src.xyz * @src.xyz, @src.w)); }";
    folder.write("plain.cl", square);
    folder.write("straight.cl", "#alpha straight\n" + square);
    EXPECT_EQ(rendered("half.exr -e plain.cl", "o.exr")[0], 0.0625);
    EXPECT_EQ(rendered("half.exr -e straight.cl", "o.exr")[0], 0.125);
    folder.write("odd.cl", "#alpha streight\n" + square);
    EXPECT_THAT(folder.shell("baton check odd.cl").error, HasSubstr("odd.cl:1"));
}

TEST_F(Alphas, LightWhereNothingCoversIsKeptOrShown) {
    succeed("baton render flame.exr -e none -o o.exr");
    EXPECT_EQ(read("o.exr").pixels, read("flame.exr").pixels);
    EXPECT_THAT(rendered("flame.exr -e grade", "o.exr"), is_near({0.2, 0.1, 0.03, 0}, 1e-5));
    // Over black, the PNG shows the same light.
    succeed("baton render flame.exr -e none -o o.png");
    EXPECT_THAT(rendered("o.png", "o.pfm"), is_near({0.2, 0.1, 0.03, 1}, 0.002));
    // A halo is a share of the height, so it takes a tall picture to reach four pixels.
    const auto lamp = [](int x, int y) {
        return x == 8 && y == 4 ? Colour{90, 90, 90, 1} : Colour{};
    };
    write("lamp.exr", Format::rgba16f, lamp, {16, 1080});
    EXPECT_GT(rendered("lamp.exr -e bloom -e tonemap", "o.png")[3], 2);
}

TEST_F(Alphas, AnOpaquePictureIsNotConvertedUntilAnEffectCutsItOut) {
    write("solid.png", Format::rgba8, [](int, int) { return Colour{1, 1, 1, 1}; });
    const auto source = [](Alpha alpha) {
        return pipeline_with({.effects = parse_chain({"blur", "tonemap", "sharpen"}),
                              .format = {Format::rgba16f, {}, alpha},
                              .out_format = {Format::rgba8, {}, Alpha::straight}})
            .source(0);
    };
    EXPECT_EQ(source(Alpha::opaque), source(Alpha::none));
    EXPECT_NE(source(Alpha::straight), source(Alpha::none));
    folder.write(
        "key.cl",
        "#alpha straight\n#bind layer &src\n@KERNEL { @src.set((float4)(@src.xyz, 0.25f)); }");
    EXPECT_EQ(rendered("solid.png -e key.cl", "o.exr"), (Colour{0.25, 0.25, 0.25, 0.25}));
}

TEST_F(Alphas, ALayerIsConvertedForTheEffectThatBindsIt) {
    folder.write("over.cl",
                 "#alpha premultiplied\n#bind layer &src\n#bind layer top\n@KERNEL { @src.set(@top "
                 "+ @src * (1.0f - @top.w)); }");
    EXPECT_EQ(rendered("half.exr -e over.cl --layer top=cutout.png", "o.exr"),
              (Colour{0.25, 0.25, 0.25, 0.5}));
}

}  // namespace
}  // namespace baton::test
