// What a name, a role or a layer means when the user says nothing more.
#include "demo/scene/chains.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

class Defaults : public WithFiles {
protected:
    void SetUp() override {
        const Image grey = make_image({4, 4}, Format::rgba8, [](int, int) {
            return Colour{128 / 255.0, 128 / 255.0, 128 / 255.0, 1};
        });
        folder.write("grey.png", encoded(grey, "grey.png"));
    }

    const std::string head = "#bind layer src\n#bind layer !&dst\n";
};

TEST_F(Defaults, AConstantReadBeyondTheRadiusFailsTheCheckAndStillRenders) {
    const auto reading = [&](std::string_view read) {
        folder.write("own.cl", fmt::format("#bind layer src radius=1\n#bind layer !&dst\n"
                                           "@KERNEL {{ @dst.set({}); }}",
                                           read));
        return folder.shell("baton check --backend gl own.cl");
    };
    EXPECT_EQ(reading("@src.bufferIndex(@ixy + (int2)(1, -1))").status, 0);
    EXPECT_EQ(reading("@src.bufferIndex(@ixy - (int2)(0, 2))").status, 1);
    const Folder::Outcome outcome = reading("@src.bufferIndex(@ixy + (int2)(3, 0))");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.error, testing::AllOf(HasSubstr("own.cl:3:"), HasSubstr("(3, 0)")));
    EXPECT_THAT(messages("baton render grey.png -e own.cl -o o.png"),
                HasSubstr("warning: this reads '@src' at an offset of (3, 0)"));
    EXPECT_EQ(stored("o.png", 0, 0)[0], 128);
}

TEST_F(Defaults, AStepsOwnIterationsCanBeSetBesideAParameterOfThatName) {
    folder.write("own.cl", head +
                               "#bind parm iterations int val=8\n"
                               "@KERNEL { @dst.set((float4)(@iterations, @Iteration, 0, 1)); }");
    succeed("baton render grey.png -e own.cl:iterations=5:step.iterations=3 -o o.pfm");
    EXPECT_EQ(stored("o.pfm", 0, 0), (Colour{5, 2, 0, 1}));
}

TEST_F(Defaults, DepthNormalsAndMotionFromAFileAreDataAndOtherLayersColour) {
    for (const auto& [layer, value] :
         {std::pair{"depth", 0.502}, {"normal", 0.502}, {"motion", 0.502}, {"other", 0.216}}) {
        folder.write("own.cl",
                     fmt::format("{0}#bind layer {1}\n@KERNEL {{ @dst.set(@{1}); }}", head, layer));
        succeed(fmt::format("baton render grey.png -e own.cl --layer {}=grey.png -o o.pfm", layer));
        EXPECT_NEAR(stored("o.pfm", 0, 0)[0], value, 1e-3) << layer;
    }
}

TEST_F(Defaults, AUsersEffectNeverStandsInForOneThatBatonAddsItself) {
    const std::string render = "baton render --scene grid --grid 9x9 --deform ripple -o ";
    succeed(render + "usual.obj");
    folder.write("baton/effects/normals.cl", head + "@KERNEL { @dst.set(@src); }");
    succeed("XDG_CONFIG_HOME=$PWD " + render + "own.obj");
    EXPECT_EQ(folder.read("own.obj"), folder.read("usual.obj"));
    folder.write("baton/effects/exposure.cl", head + "@KERNEL { @dst.set(1); }");
    succeed(
        "export XDG_CONFIG_HOME=$PWD; baton render grey.png -e exposure -o own.png && "
        "baton render grey.png -e @exposure -o built_in.png");
    EXPECT_EQ(stored("own.png", 0, 0)[0], 255);
    EXPECT_EQ(stored("built_in.png", 0, 0)[0], 128);
}

TEST_F(Defaults, AFileThatDeclaresItselfAToneCurveGetsNoSecondOne) {
    NEED_PROGRAM("ffmpeg");
    succeed(
        "ffmpeg -v error -f lavfi -i color=0xb0b0b0:size=32x32 -frames 1 -pix_fmt yuv420p10le "
        "-vf setparams=color_trc=smpte2084:color_primaries=bt2020 "
        "-color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc -c:v ffv1 pq.mkv");
    const std::string half = head + "@KERNEL { @dst.set((float4)(0.5f * @src.xyz, 1)); }";
    folder.write("plain.cl", half);
    folder.write("curve.cl", "#role tone_curve\n" + half);
    succeed("cp " BATON_SOURCE_FOLDER
            "/cl/effects/tonemap.cl copy.cl; "
            "for e in tonemap copy.cl plain.cl curve.cl; do "
            "baton render pq.mkv -e $e --frames 1 -o $e.png || exit; done");
    EXPECT_EQ(read("copy.cl.png").pixels, read("tonemap.png").pixels);
    EXPECT_GT(stored("curve.cl.png")[0], stored("plain.cl.png")[0] + 0.05);
}

TEST_F(Defaults, ANewStepGoesBeforeThoseThatBelongLast) {
    const std::string last =
        folder.write("last.cl", "#role last\n" + head + "@KERNEL { @dst.set(@src); }");
    Chain chain{{"bloom"}, {last}, {"dither"}};
    scene::add_step(chain, {"vignette"});
    EXPECT_EQ(chain, (Chain{{"bloom"}, {"vignette"}, {last}, {"dither"}}));
    folder.write("own.cl", "#role lost\n" + head + "@KERNEL { @dst.set(@src); }");
    EXPECT_THAT(folder.shell("baton check own.cl").error, HasSubstr("'#role last'"));
}

TEST_F(Defaults, ATestCannotPassForWantOfABackEnd) {
    const std::string one = " baton_tests --gtest_filter=Framing.ExposureGoesOnAcrossAResize";
    const Folder::Outcome typo = folder.shell("BATON_TEST_BACKEND=typo" + one);
    EXPECT_EQ(typo.status, 1);
    EXPECT_THAT(typo.out, HasSubstr("need the back end 'typo'"));
    EXPECT_THAT(folder.shell("unset OCL_ICD_FILENAMES; OCL_ICD_VENDORS=/nonexistent" + one).out,
                HasSubstr("need the back end 'opencl'"));
}

}  // namespace
}  // namespace baton::test
