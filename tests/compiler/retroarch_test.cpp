// RetroArch's presets and shaders, pinned by value.
#include "core/text.hpp"
#include "support/shaders.hpp"

namespace baton::test {
namespace {

class RetroArch : public WithShaders {
protected:
    RetroArch() {
        folder.write(
            "vertex.inc",
            "layout(set = 0, binding = 0, std140) uniform UBO { mat4 MVP; } global;\n#pragma stage "
            "vertex\n"
            "layout(location = 0) in vec4 Position;\nlayout(location = 1) in vec2 "
            "TexCoord;\nlayout(location = 0) out vec2 place;\n"
            "void main() { gl_Position = global.MVP * Position; place = TexCoord; }\n#pragma stage "
            "fragment\n"
            "layout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 FragColor;\n");
        shader("same.slang", "", "Source", "texture(Source, uv)");
    }

    /// Its code is on line 5, after the lines of `pragmas`.
    void shader(const std::string& name, const std::string& uniforms, std::string_view samplers,
                const std::string& value, const std::string& pragmas = "") {
        std::string declared;
        for (int binding = 1; const std::string_view sampler : words(samplers))
            declared +=
                fmt::format("layout(binding = {}) uniform sampler2D {}; ", binding++, sampler);
        folder.write(
            name, fmt::format(
                      "#version 450\n{}layout(push_constant) uniform Push {{ float unused; {} }} "
                      "p;\n#include \"vertex.inc\"\n{}\nvoid main() {{ FragColor = vec4({}); }}\n",
                      pragmas, uniforms, declared, value));
    }
};

TEST_F(RetroArch, TheOriginIsAtTheTopLeft) {
    EXPECT_EQ(shade({"same.slang"}).pixels, steps_picture().pixels);
    shader("place.slang", "", "", "uv * vec2(1.6, 0.8), gl_FragCoord.y * 0.4, 0");
    EXPECT_EQ(bytes_at(shade({"place.slang"}), 0, 1), (Colour{51, 51, 51, 255}));
}

TEST_F(RetroArch, ScalesAliasesAndTheSourceSizeGiveEachPassItsSize) {
    shader("sizes.slang",
           "vec4 OriginalSize; vec4 FirstSize; vec4 SourceSize; vec4 OutputSize; vec4 "
           "FinalViewportSize;",
           "",
           "(p.OriginalSize.x + 10 * p.FirstSize.y) / 255, (p.SourceSize.x + 1 / p.SourceSize.w) / "
           "255, (p.OutputSize.x + p.FinalViewportSize.y) / 255, 1");
    folder.write("a.slangp",
                 "shaders = \"3\"  # Three.\r\nshader0 = same.slang\r\nalias0 = "
                 "First\r\nscale_type0 = source\r\nscale0 = 3.0\r\n"
                 "shader1 = \".\\same.slang\"\r\nscale_type_x1 = absolute\r\nscale_x1 = "
                 "100\r\nscale_type_y1 = viewport\r\nscale_y1 = 0.5\r\nshader2 = sizes.slang\r\n");
    const Image made = shade({"a.slangp:scale=4"});
    EXPECT_EQ(made.size, (Size{16, 8}));
    EXPECT_EQ(bytes_at(made, 0, 0), (Colour{64, 104, 24, 255}));
    EXPECT_EQ(bytes_at(shade({"a.slangp:source_size=2,1"}), 0, 0), (Colour{32, 101, 6, 255}));
}

TEST_F(RetroArch, HistoryAndFeedbackStartEmptyAndFollowTheFrames) {
    shader("count.slang", "", "CountFeedback", "texture(CountFeedback, uv) + 100.0",
           "#pragma name Count\n#pragma format R16G16B16A16_SFLOAT\n");
    shader("show.slang", "uint FrameCount;", "Count OriginalHistory2",
           "texture(Count, uv).r / 2550, texture(OriginalHistory2, uv).g, p.FrameCount / 255.0, 1");
    folder.write("a.slangp",
                 "shaders = 2\nshader0 = count.slang\nshader1 = show.slang\nframe_count_mod1 = 3");
    Pipeline& pipeline = open({"a.slangp"});
    const Image black = Image::zeroed({4, 2}, Format::rgba8);
    for (int frame = 0; frame < 4; ++frame) {
        const Image made = run(pipeline, frame == 0 ? steps_picture() : black, {.index = frame});
        EXPECT_EQ(bytes_at(made, 0, 1),
                  (Colour{10.0 * (frame + 1), frame == 2 ? 51.0 : 0, 1.0 * (frame % 3), 255}))
            << frame;
    }
}

TEST_F(RetroArch, EachUseOfAShaderHasItsOwnFilterAndWrapMode) {
    shader("beyond.slang", "", "Source",
           "texture(Source, vec2(1.125, 0.25)).rb, texture(Source, vec2(0.22, 0.25)).r, 1");
    for (const auto& [lines, wanted] : std::map<std::string, Colour>{
             {"", {0, 0, 0, 255}},
             {"wrap_mode0 = repeat", {0, 102, 0, 255}},
             {"wrap_mode0 = mirrored_repeat", {153, 102, 0, 255}},
             {"wrap_mode0 = clamp_to_edge\nfilter_linear0 = true", {153, 102, 19, 255}}}) {
        const std::string name = fmt::format("a{}.slangp", lines.size());
        folder.write(name, "shaders = 1\nshader0 = beyond.slang\n" + lines);
        EXPECT_THAT(bytes_at(shade({name}), 0, 0), is_near(wanted, 1)) << lines;
    }
    shader("mean.slang", "", "Source", "textureLod(Source, uv, 9.0)");
    folder.write("mean.slangp",
                 "shaders = 1\nshader0 = mean.slang\nmipmap_input0 = true\nfilter_linear0 = "
                 "true\nwrap_mode0 = repeat");
    EXPECT_THAT(bytes_at(shade({"mean.slangp"}), 0, 0), is_near({76, 25, 102, 255}, 1.1));
}

TEST_F(RetroArch, AReferenceTakesParametersAndPicturesAndASavedFileReloads) {
    folder.write("table.png", encoded(steps_picture(), "table.png"));
    shader("own.slang", "float GAIN; float scale;", "Table",
           "p.GAIN, p.scale, texelFetch(Table, ivec2(0), 0).g, 1",
           "#pragma parameter GAIN \"The gain\" 0.2 0.0 1.0 0.1\n#pragma parameter scale \"Its "
           "own\" .4 0 1\n#pragma parameter HEADING \"--\" 0 0 0\n");
    folder.write(
        "base.slangp",
        "shaders = 1\nshader0 = own.slang\ntextures = \"Table\"\nTable = table.png\nGAIN = 1.0");
    std::filesystem::create_directory(folder.path / "more");
    folder.write("more/a.slangp", "#reference \"../base.slangp\"\nGAIN = \"0.6\"");
    EXPECT_EQ(bytes_at(shade({"more/a.slangp"}), 0, 0), (Colour{153, 102, 51, 255}));
    std::vector<std::string> names;
    const auto steps = shared_pipeline().steps();
    for (const ParameterInfo& parameter : steps[0].effect.parameters)
        names.push_back(parameter.name);
    EXPECT_THAT(names, testing::ElementsAre("step.scale", "width", "height", "source_size", "GAIN",
                                            "scale"));
    EXPECT_EQ(bytes_at(shade({"more/a.slangp:GAIN=0:scale=1"}), 0, 0), (Colour{0, 255, 51, 255}));
    shader("own.slang", "float GAIN; float scale;", "", "1, 1, p.GAIN, p.scale",
           "#pragma parameter GAIN \"\" 0 0 1\n#pragma parameter scale \"\" 0 0 1\n");
    EXPECT_TRUE(shared_pipeline().reload());
    EXPECT_EQ(bytes_at(run(shared_pipeline(), steps_picture()), 0, 0), (Colour{255, 255, 0, 255}));
}

TEST_F(RetroArch, MistakesAndPresetsPastALimitAreRefused) {
    shader("wrong.slang", "", "", "nothing");
    shader("later.slang", "", "PassOutput0", "texture(PassOutput0, uv)");
    shader("whole.slang", "", "", "0", "#pragma format R32_UINT\n");
    folder.write("loop.slang",
                 "#version 450\n#include \"vertex.inc\"\nvoid main() { float s = 0.;\nwhile ((s += "
                 "1.) < 1.6e7 + uv.x) {}\nFragColor = vec4(s); }");
    folder.write("self.slang", "#version 450\n#include \"self.slang\"");
    folder.write("circle.slangp", "#reference other.slangp");
    folder.write("other.slangp", "#reference circle.slangp");
    folder.write("long.slangp", "shaders = 1000000");
    folder.write("gone.slangp", "shaders = 1\nshader0 = gone.slang");
    for (int level = 0; level < 20; ++level) {
        folder.write(fmt::format("deep{}.slangp", level),
                     fmt::format("#reference deep{}.slangp", level + 1));
        folder.write(
            fmt::format("wide{}.slang", level),
            level == 14
                ? std::string(9999, ' ')
                : fmt::format("#include \"wide{0}.slang\"\n#include \"wide{0}.slang\"", level + 1));
    }
    for (const auto& [file, wanted] : std::map<std::string, std::string>{
             {"wrong.slang", "wrong.slang:5:"},
             {"later.slang", "reads the texture 'PassOutput0'"},
             {"whole.slang", "not into R32_UINT"},
             {"loop.slang", "loop.slang:4:1: error: this loop did not end"},
             {"self.slang", "leads in a circle"},
             {"circle.slangp", "other.slangp:1:1: error: this reference leads in a circle"},
             {"long.slangp", "from 1 to 64 shaders"},
             {"gone.slangp", "gone.slangp:2:1: error: cannot find"},
             {"deep0.slangp", "nested more than 16 deep"},
             {"wide0.slang", "more than 8 MiB"}})
        EXPECT_THAT(refusal(file), HasSubstr(wanted));
}

TEST_F(RetroArch, ASampleOfThePublicPresetsRuns) {
    const Path all = collection("slang-shaders");
    if (all.empty())
        GTEST_SKIP()
            << "slang-shaders is absent; name the folder that has it in BATON_TEST_SHADERS";
    for (const char* name :
         {"crt/crt-royale", "crt/crt-guest-advanced", "handheld/lcd-grid-v2",
          "edge-smoothing/scalefx/scalefx", "ntsc/ntsc-adaptive", "motionblur/mix_frames"}) {
        const Settings settings{.effects = {{.effect = (all / name).string() + ".slangp",
                                             .values = {{"step.scale", "4"}}}},
                                .format = Format::rgba8};
        EXPECT_EQ(error_of([&] {
                      run(pipeline_with(settings), random_image({32, 24}, Format::rgba8, 1));
                  }),
                  "no error")
            << name;
    }
}

}  // namespace
}  // namespace baton::test
