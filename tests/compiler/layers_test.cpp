// The sizes, formats and levels of layers.
#include "support/support.hpp"

namespace baton::test {
namespace {

Image positions(Size size) {
    return make_image(size, Format::rgba32f,
                      [](int x, int y) { return Colour{1.0 * x, 1.0 * y, 0, 1}; });
}

const std::string crop =
    "#bind layer src\n#bind layer !&dst size={src.xres - 2 * margin, @src.yres / 2}\n"
    "#bind parm margin int val=2 min=0 max=20000\n"
    "@KERNEL { @dst.set(@src.bufferIndex(@ixy + (int2)(@margin, 0)) + (float4)(0, 0, @xres, 0)); }";

TEST(Layers, AnEffectCanCropInEveryModeAndLaterStepsFollow) {
    const std::string name = define(crop);
    for (const Mode& mode : working_modes()) {
        Pipeline& pipeline = pipeline_with({.effects = parse_chain({name, "exposure:stops=1"}),
                                            .mode = mode,
                                            .format = Format::rgba32f,
                                            .out_format = Format::rgba32f});
        for (const int margin : {2, 5}) {
            pipeline.set(name, "margin", margin);
            const Image out = run(pipeline, positions({20, 9}));
            ASSERT_EQ(out.size, (Size{20 - 2 * margin, 4})) << mode.name();
            EXPECT_EQ(pipeline.result_size({20, 9}), out.size);
            EXPECT_EQ(at(out, 1, 3), (Colour{2.0 * (1 + margin), 6, 2.0 * out.size.width, 1}))
                << mode.name();
        }
        pipeline.set(name, "margin", 100);
        EXPECT_EQ(run(pipeline, positions({20, 9})).size, (Size{1, 4}));
    }
}

TEST(Layers, RenderWritesTheResizedPictureAndRefusesOneTooLarge) {
    const Folder folder;
    folder.write(
        "grow.cl",
        "#bind layer src\n#bind layer !&dst size=src.res*scale\n#bind parm scale float val=1.5\n"
        "@KERNEL { @dst.set(@src); }");
    const std::string frame = "head -c 32 /dev/zero | baton render - --size 4x2 -o - ";
    EXPECT_EQ(folder.shell(frame + "-e grow.cl").out.size(), 6U * 3 * 4);
    const Folder::Outcome refused = folder.shell(frame + "-e grow.cl:scale=1e6");
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.error, HasSubstr("16384"));
    ASSERT_EQ(
        folder.shell("baton render --scene grid --grid 4x4 --size 40x20 -e grow.cl -o big.png")
            .status,
        0);
    EXPECT_EQ(folder.shell("baton render big.png -e grow.cl -o -").out.size(), 90U * 45 * 4);
}

TEST(Layers, StateIsKeptInTheFormatThatItNames) {
    const Image in =
        make_image({2, 2}, Format::rgba32f, [](int, int) { return Colour{0.3, 1e6, -1, 1}; });
    const std::vector<std::pair<std::string, Colour>> cases{
        {"format=rgba32f", {0.3F, 1e6, -1, 1}},
        {"format=rgba16f", {0.300048828125, 65504, -1, 1}},
        {"format=rgba8", {76.0 / 255, 1, 0, 1}},
        {"float format=r32f", {0.3F, 0.3F, 0.3F, 0.3F}}};
    for (const auto& [option, wanted] : cases) {
        const std::string name =
            define(fmt::format("#bind layer src\n#bind layer !&dst\n#bind layer &last {} "
                               "state\n@KERNEL {{ @dst.set(@last); @last.set(@src{}); }}",
                               option, option.starts_with("float") ? ".x" : ""));
        for (const Mode& mode : backend_modes()) {
            Pipeline& pipeline = pipeline_with(
                {.effects = {{name}}, .mode = mode, .format = in.format, .out_format = in.format});
            run(pipeline, in);
            const Colour found = at(run(pipeline, in), 1, 1);
            EXPECT_NEAR(found[0], wanted[0], option == "format=rgba8" ? 1.01 / 255 : 1e-7)
                << option;
            for (int c = 1; c < 4; ++c) EXPECT_NEAR(found[c], wanted[c], 1e-6) << option;
        }
    }
}

TEST(Layers, APyramidIsBuiltByLevelsAndSampledBetweenThem) {
    const std::string name = define(R"(#bind layer src
        #bind layer !&dst
        #bind layer !&mips levels=4
        @KERNEL { @mips.set((float4)(1, 0, 0, 0)); }
        @KERNEL down levels(1, 3) { @mips.set((float4)(2 * @mips.level(@Level - 1).x, @Level, @xres, @yres)); }
        @KERNEL {
            if (@iy == 0) @dst.set(@mips.level(@ix - 1).bufferIndex((int2)(0)));
            if (@iy == 1) @dst.set(@mips.textureSample(@P.texture, 0.5f * @ix));
            if (@iy == 2) @dst.set((float4)(@mips.levels, @mips.level(2).xres, @mips.level(3).yres, 0));
        })");
    for (const Mode& mode : backend_modes()) {
        const Image out = run(mode, {name}, positions({13, 5}));
        EXPECT_EQ(at(out, 0, 0), (Colour{1, 0, 0, 0}));
        EXPECT_EQ(at(out, 2, 0), (Colour{2, 1, 7, 3}));
        EXPECT_EQ(at(out, 12, 0), (Colour{8, 3, 2, 1}));
        EXPECT_THAT(at(out, 3, 1),
                    testing::Pointwise(testing::DoubleNear(1e-5), Colour{3, 1.5, 5.5, 2.5}));
        EXPECT_EQ(at(out, 0, 2), (Colour{4, 4, 1, 0}));
    }
}

TEST(Layers, MistakesInThemAreNamed) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"#bind layer !&a size=b.res\n#bind layer !&b size=a.res/2\n@KERNEL { @a.set(1); }",
         "depends on itself"},
        {"#bind layer !&a size=src.x\n@KERNEL {}", "only parameters, and the sizes"},
        {"#bind layer !&a format=rgb\n@KERNEL {}", "rgba16f"},
        {"#bind layer !&a levels=3\n@KERNEL { @a.level(3).set(1); }", "no level 3"},
        {"#bind layer !&a levels=3\n@KERNEL { @dst.set(@a.level(1)); }",
         "before a pass has written it"}};
    for (const auto& [code, wanted] : cases) {
        const std::string text = "#bind layer src\n#bind layer !&dst\n" + code;
        EXPECT_THAT(error_of([&] { pipeline_with({.effects = {{define(text)}}}); }),
                    HasSubstr(wanted))
            << code;
    }
}

TEST(Layers, OneOfFewComponentsOrOfIntegersIsExactUnlessItNamesAFormat) {
    const Image wide = Image::zeroed({3840, 2}, Format::rgba16f);
    for (const Mode& mode : backend_modes()) {
        const auto error_with = [&](std::string_view type, std::string_view option) {
            const std::string text = fmt::format(
                "#bind layer src\n#bind layer !&seed {0} {1}\n#bind layer !&dst\n"
                "@KERNEL a {{ @seed.set(({0})(@ix)); }}\n"
                "@KERNEL b {{ @dst.set(((float4)(@seed.bufferIndex(@ixy + (int2)(0, 1)){2})) - "
                "@ix); }}",
                type, option, type.ends_with('2') ? ".x" : "");
            return difference(run(mode, {define(text)}, wide), wide);
        };
        for (const char* type : {"float", "float2", "int"})
            EXPECT_EQ(error_with(type, ""), 0) << type << " on " << mode.name();
        EXPECT_EQ(error_with("float2", "format=rgba16f"), 1) << mode.name();
    }
}

}  // namespace
}  // namespace baton::test
