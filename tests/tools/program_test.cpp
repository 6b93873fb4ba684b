// The command line, as a user runs it.
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

class Program : public WithFiles {
protected:
    void SetUp() override { folder.write("in.png", encoded(picture, "in.png")); }

    Image picture = random_image({37, 21}, Format::rgba8, 1);
};

TEST_F(Program, APictureComesBackExactlyWhateverItsName) {
    succeed("cp in.png 'é 画.dat' && baton render 'é 画.dat' -o out.png");
    EXPECT_EQ(read("out.png").pixels, picture.pixels);
    succeed(
        "cp in.png my%20dog.png && baton render my%20dog.png -o one/ && "
        "baton render my%20dog.png --frames 2 -o 9%d/ && baton render in.png -o 100%%.png");
    EXPECT_EQ(succeed("ls 100* 9%d/* one/*"),
              "100%%.png\n9%d/my%20dog_0000.png\n9%d/my%20dog_0001.png\none/my%20dog.png\n");
    const Image light = random_image({9, 5}, Format::rgba32f, 2, 1e6);
    folder.write("in.exr", encoded(light, "in.exr"));
    succeed("baton render in.exr -e none -o out.exr");
    EXPECT_EQ(read("out.exr").pixels, light.pixels);
}

TEST_F(Program, FailuresHaveTheirStatusAndCauseAndLoseNothing) {
    folder.write("kept.png", "earlier");
    for (const auto& [command, status, cause] :
         std::vector<std::tuple<std::string, int, std::string>>{
             {"baton render missing.png -o kept.png", 1, "missing.png: cannot open"},
             {": >empty.png; baton render empty.png -o kept.png", 1,
              "empty.png: the file is empty"},
             {"head -c 900 in.png >cut.png; baton render cut.png -o kept.png", 1,
              "cut.png: the file is cut short"},
             {"baton render in.png -e tonemap:curve=soft -o kept.png", 1, "'soft' is not one of"},
             {"baton render in.png -e fog -o kept.png", 1,
              "give a picture with --layer depth=FILE"},
             {"baton render in.png -o nowhere/out.png", 1, "nowhere/out.png: cannot write"},
             {"ln -s /dev/full full.png; baton render in.png -o full.png", 1, "No space left"},
             {"head -c 99 /dev/zero | baton render - --size 4x4 -o -", 1,
              "frame 1 has 35 of 64 bytes"},
             {"(baton render - --size 64x64 -o - </dev/zero; echo $? >status) | true; exit $(cat "
              "status)",
              1, "the pipe was closed"},
             {"ulimit -f 1; baton plan --preset cinema --emit gl >plan.txt", 1, "File too large"},
             {"baton render in.png --pix-fmt rgb24 -o -", 2, "for raw input"},
             {"baton render in.png -o out.gif", 2, "baton writes"},
             {"baton render --frames 3 -o kept.png", 2, "needs a pattern"},
             {"baton render --size 99999x1 -o kept.png", 2, "too large"},
             {"baton render in.png --route textur -o kept.png", 2, "did you mean 'texture'"},
             {"baton plan --precision 40", 2, "32 or 64"},
             {"baton doctor --route textur", 2, "did you mean 'texture'"},
             {"baton rendr", 2, "did you mean 'render'"},
             {"baton render in.png --device nothing -o kept.png", 3, "no device 'nothing'"},
             {"OCL_ICD_VENDORS=/nonexistent baton render in.png --backend opencl -o kept.png", 3,
              "no OpenCL platform"},
             {"__EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent baton render --context egl -o kept.png",
              3, "no OpenGL 4.5"},
             {"DISPLAY= WAYLAND_DISPLAY=absent baton", 3, "cannot open the display"},
             {"DISPLAY= WAYLAND_DISPLAY=absent baton --context glx", 3, "GLX needs an X display"},
             {"baton render in.png -e ripple -o kept.png", 1, "give it to --deform"},
             {"DISPLAY= WAYLAND_DISPLAY= baton", 3, "no display"}}) {
        const Folder::Outcome outcome = folder.shell(command);
        EXPECT_EQ(outcome.status, status) << command;
        EXPECT_THAT(outcome.error, HasSubstr(cause)) << command;
    }
    EXPECT_EQ(folder.read("kept.png"), "earlier");
    EXPECT_THAT(succeed("ls -A"), testing::Not(HasSubstr(".part")));
}

TEST_F(Program, AListingEndsQuietlyWhenItsReaderLeaves) {
    const Folder::Outcome outcome = folder.shell(
        "(env --default-signal baton plan --preset cinema --emit gl; echo $? >status) | true");
    EXPECT_EQ(outcome.error, "");
    EXPECT_EQ(folder.read("status"), "141\n");
}

TEST_F(Program, ABadFileDoesNotStopTheRestAndAnInterruptLeavesWholeFiles) {
    EXPECT_EQ(folder
                  .shell("cp in.png last.png; echo junk >bad.png; baton render in.png bad.png "
                         "last.png -o out/")
                  .status,
              1);
    EXPECT_EQ(succeed("ls -A out"), "in.png\nlast.png\n");
    folder.write("a.gltf", triangle_model());
    EXPECT_EQ(
        folder
            .shell("cp a.gltf b.gltf; mkdir -p m/a.obj; baton render a.gltf b.gltf --ext obj -o m")
            .status,
        1);
    EXPECT_THAT(folder.read("m/b.obj"), testing::StartsWith("v 0 0 10"));
    EXPECT_EQ(
        folder
            .shell(
                "mkdir f; baton render in.png --frames 999999 -o f/%d.png & "
                "until [ -e f/5.png ] || ! kill -0 $!; do sleep 0.05; done; kill -INT $!; wait $!")
            .status,
        130);
    for (const auto& entry : std::filesystem::directory_iterator(folder.path / "f"))
        ASSERT_EQ(read(entry.path()).pixels, picture.pixels);
}

TEST_F(Program, NoNameThatBatonMakesUpLandsOnAnInputOrAnotherOutput) {
    folder.write("m.gltf", triangle_model(R"("translation": [0, 0, 5])", 3,
                                          R"("images": [{"uri": "D/m.png"}],)"));
    const std::string fresh =
        "rm -rf D E; mkdir D E; for n in f f_0001 m; do cp in.png D/$n.png; done; ";
    for (const char* command :
         {"baton render D/f.png D/f_0001.png --frames 2 -o D/",
          "baton render D/f_0001.png --frames 2 -o D/f_%04d.png",
          "baton render D/f_0001.png --frames 1..1 -o ./D/../D/f_%04d.png",
          "cp in.png f.png; baton render f.png --layer depth=D/f.png -e fog -o D/",
          "cp in.png f.png; baton render f.png m.gltf -o D/",
          "ln -s ../D/f.png E/in.png; baton render in.png D/f.png -o E/",
          "cp in.png E/f.png; ln -s f.png E/m.png; baton render D/f.png D/m.png -o E/",
          "baton render - --size 1x1 --frames 2 --layer m=D/f_0001.png -o D/f_%04d.png"}) {
        EXPECT_EQ(folder.shell(fresh + command).status, 2) << command;
        succeed("test $(ls D | wc -l) = 3 && for f in D/*; do cmp in.png $f || exit; done");
    }
}

TEST_F(Program, WhatHasNoEffectGetsAWarning) {
    for (const auto& [arguments, warning] : std::vector<std::pair<std::string, std::string>>{
             {"render in.png -e fog --layer depth=in.png --layer dpeth=in.png -o o.png",
              "no effect binds a picture named 'dpeth'; did you mean 'depth'?"},
             {"plan -e fog --layer dpeth=in.png", "did you mean 'depth'?"},
             {"render in.png --ext jpg -o o.png", "--ext has no effect"},
             {"render in.png --env in.png -o o.png", "--env has no effect"},
             {"render in.png --grid 9x9 -o o.png", "--grid has no effect"},
             {"render in.png --precision 64 -o o.png", "--precision has no effect"},
             {"render in.png -e vignette --iterations 3 -o o.png", "--iterations has no effect"},
             {"render --scene grid --grid 2x2 -e bloom -o o.obj", "--effect has no effect"},
             {"--no-vsync render in.png -o o.png", "--no-vsync has no effect on 'render'"},
             {"render - --size 1x1 --frames 1 --scene grid -o - </dev/zero", "--scene has no"}}) {
        const Folder::Outcome outcome = folder.shell("baton " + arguments);
        EXPECT_EQ(outcome.status, 0) << arguments;
        EXPECT_THAT(outcome.error, HasSubstr(warning)) << arguments;
    }
    EXPECT_THAT(
        folder.shell("baton render in.png -e fog --layer depth=in.png --ext tif -o o/").error,
        testing::Not(HasSubstr("warning")));
}

TEST_F(Program, AnInterruptEndsAWriteThatIsStalled) {
    // The shell holds the pipe open, and takes one byte of the first frame.
    EXPECT_EQ(folder
                  .shell("mkfifo pipe; baton render - --size 999x999 -o - </dev/zero >pipe & "
                         "exec 3<pipe; head -c 1 <&3 >first; kill -INT $!; wait $!")
                  .status,
              130);
    EXPECT_EQ(folder.read("first").size(), 1U);
}

TEST_F(Program, ARangeAndAnyDepthGiveTheWholeRunsFrames) {
    const std::string render = "baton render --size 96x54 -e auto_exposure -e tonemap ";
    succeed(render + "--frames 6 -o a%02d.png && " + render +
            "--frames 4..5 --in-flight 3 -o b%02d.png");
    EXPECT_EQ(succeed("ls b*"), "b04.png\nb05.png\n");
    EXPECT_TRUE(folder.read("a05.png") == folder.read("b05.png"));
    EXPECT_TRUE(folder.read("a04.png") != folder.read("a05.png"));
}

TEST_F(Program, RawVideoIsTopRowFirstInEveryPixelFormat) {
    folder.write("row.cl",
                 "#bind layer &src\n@KERNEL { @src.set(@src * (float4)(@iy, 1, 1, 1)); }");
    const std::string wanted("\xff\xff\0\xff\0\xff\0\xff", 8);
    const std::string one("\0\0\x80\x3f", 4);
    for (const auto& [format, frame] : std::map<std::string, std::string>{
             {"rgba", {"\xff\xff\0\xff\xff\xff\0\xff", 8}},
             {"rgb24", {"\xff\xff\0\xff\xff\0", 6}},
             {"rgba64le", {"\xff\xff\xff\xff\0\0\xff\xff\xff\xff\xff\xff\0\0\xff\xff", 16}},
             {"gbrpf32le", fmt::format("{0}{0}{1}{0}{0}", one, std::string(8, '\0'))}}) {
        folder.write("raw", frame + frame);
        EXPECT_EQ(succeed("__EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent baton render - --size 1x2 "
                          "-e row.cl -o - <raw --pix-fmt " +
                          format),
                  wanted + wanted)
            << format;
    }
}

TEST_F(Program, WritesMeshesPlansEveryLookAndFindsTheUsersEffects) {
    succeed("baton render --scene grid --grid 3x3 --deform ripple -o mesh.obj");
    EXPECT_THAT(folder.read("mesh.obj"),
                testing::AllOf(testing::StartsWith("v -5 -0.000993"), HasSubstr("\nv 0 0.09129452"),
                               HasSubstr("\nf 1//1 4//4 5//5 2//2\n")));
    for (const std::string& look : embedded_names("media")) {
        EXPECT_THAT(succeed("baton plan --preset " + look), HasSubstr("tonemap"));
    }
    succeed(
        "baton new mine && baton check mine.cl && mkdir -p baton/effects && mv mine.cl "
        "baton/effects/ && XDG_CONFIG_HOME=$PWD baton render in.png -e mine -o out.png");
    EXPECT_NE(read("out.png").pixels, picture.pixels);
}

TEST_F(Program, JsonReportsHaveTheirFields) {
    const auto plan = nlohmann::json::parse(succeed("baton plan -e exposure -e sharpen --json"));
    EXPECT_EQ(plan["kernels"][0]["stages"], nlohmann::json({"exposure", "sharpen"}));
    EXPECT_GT(plan["kernels"][0]["shared_bytes"], 0);

    const auto doctor = nlohmann::json::parse(succeed("baton doctor --json"));
    EXPECT_EQ(doctor["modes"].size(), 27U);
    for (const auto& mode : doctor["modes"]) {
        EXPECT_EQ(mode.at("available"), mode.at("reason").get<std::string>().empty()) << mode;
        EXPECT_EQ(mode.at("available"), mode.at("context").is_string()) << mode;
    }
    const auto bench =
        nlohmann::json::parse(succeed("baton bench --json --size 64x64 --route copy --only modes "
                                      "--only expressions --only handover --svg chart.svg"));
    EXPECT_THAT(bench["recommendations"][0].get<std::string>(), HasSubstr("--route copy"));
    EXPECT_THAT(folder.read("chart.svg"),
                testing::AllOf(HasSubstr("opencl/copy/fence"), HasSubstr("then a kernel")));
    EXPECT_EQ(nlohmann::json::parse(succeed("baton doctor --json --route map"))["modes"].size(),
              4U);
}

}  // namespace
}  // namespace baton::test
