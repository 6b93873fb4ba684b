// mpv's user shaders, pinned by value.
#include "core/text.hpp"
#include "support/shaders.hpp"

namespace baton::test {
namespace {

class Mpv : public WithShaders {
protected:
    static std::string hook(const std::string& commands, const std::string& value) {
        std::string text;
        for (const std::string_view command : split(commands, ';'))
            text += fmt::format("//!{}\n", trim(command));
        return text + fmt::format("vec4 hook() {{ return vec4({}); }}\n", value);
    }
    static std::vector<std::string> warnings() { return shared_pipeline().status().warnings; }
};

TEST_F(Mpv, TheOriginIsAtTheTopLeftInEveryKindOfPass) {
    folder.write("same.glsl", hook("HOOK MAIN; BIND HOOKED", "HOOKED_tex(HOOKED_pos)"));
    EXPECT_EQ(shade({"same.glsl"}).pixels, steps_picture().pixels);
    folder.write("below.glsl", hook("HOOK MAIN; BIND HOOKED", "HOOKED_texOff(vec2(1, 1))"));
    EXPECT_EQ(bytes_at(shade({"below.glsl"}), 0, 1), (Colour{51, 0, 102, 255}));
    for (const std::string slope : {"1.0", "dFdy(gl_FragCoord.y)"}) {
        folder.write("place" + slope.substr(0, 1) + ".glsl",
                     hook("HOOK OUTPUT; BIND HOOKED",
                          "gl_FragCoord.xy * 0.4, HOOKED_pos.y * 0.8 * " + slope + ", 1"));
        EXPECT_EQ(bytes_at(shade({"place" + slope.substr(0, 1) + ".glsl"}), 1, 1),
                  (Colour{153, 51, 51, 255}))
            << slope;
    }
    folder.write(
        "tiles.hook",
        "//!HOOK MAIN\r\n//!BIND HOOKED\r\n//!COMPUTE 2 2 1 1\r\nshared float seen;\r\nvoid hook() "
        "{ seen = 0.2; barrier(); for (int i = 0; i < 4; i++) {\r\n"
        "ivec2 at = 2 * ivec2(gl_WorkGroupID.xy) + ivec2(i & 1, i >> 1);\r\nimageStore(out_image, "
        "at, vec4(HOOKED_tex(HOOKED_map(at)).r, 0.4 * at.y, seen, 1)); } }");
    EXPECT_EQ(bytes_at(shade({"tiles.hook"}), 3, 0), (Colour{153, 102, 51, 255}));
}

TEST_F(Mpv, SizesFollowTheFormulasAndTheResultHasTheTargets) {
    folder.write("sizes.glsl",
                 hook("HOOK MAIN; BIND HOOKED; SAVE wide; WIDTH HOOKED.w 3 * 1 +; HEIGHT "
                      "OUTPUT.height 2 /; COMPONENTS 1",
                      "0.2, 1, 1, 1") +
                     hook("HOOK MAIN; BIND wide",
                          "wide_size / 255.0, wide_texOff(0).r + wide_texOff(0).g, 1"));
    for (const auto& [keys, size] :
         std::map<std::string, Size>{{"", {4, 2}},
                                     {":scale=3", {12, 6}},
                                     {":width=8", {8, 4}},
                                     {":width=5:step.height=8", {5, 8}}}) {
        const Image made = shade({"sizes.glsl" + keys});
        EXPECT_EQ(made.size, size) << keys;
        EXPECT_EQ(bytes_at(made, 1, 1), (Colour{13, size.height / 2.0, 51, 255})) << keys;
    }
}

TEST_F(Mpv, APassThatIsOffTakesThoseThatNeedItAlongAndSaysWhatWouldTurnItOn) {
    folder.write("big.glsl", hook("HOOK MAIN; SAVE mark; WHEN OUTPUT.w MAIN.w / 2.5 >", "0.6") +
                                 hook("HOOK MAIN; BIND mark; WIDTH OUTPUT.w; HEIGHT OUTPUT.h",
                                      "mark_texOff(0)"));
    EXPECT_EQ(shade({"big.glsl"}).pixels, steps_picture().pixels);
    EXPECT_THAT(warnings(), testing::ElementsAre(HasSubstr(
                                "no pass of big runs at this size; scale=3 would turn it on")));
    EXPECT_EQ(bytes_at(shade({"big.glsl:width=11"}), 5, 3), (Colour{153, 153, 153, 255}));
    EXPECT_THAT(warnings(), testing::IsEmpty());
}

TEST_F(Mpv, FilesInARowShareTexturesAndRunInThePlayersOrder) {
    folder.write("first.glsl",
                 "//!PARAM level\n//!TYPE float\n//!MINIMUM 0\n//!MAXIMUM 1\n0.2\n\n" +
                     hook("HOOK MAIN; SAVE noted", "level") +
                     hook("HOOK PREKERNEL; BIND HOOKED", "HOOKED_texOff(0).rg, 1, 1"));
    folder.write("second.glsl", hook("HOOK MAIN; BIND noted; BIND HOOKED",
                                     "noted_texOff(0).r, HOOKED_texOff(0).b, 0, 1"));
    const Image made = shade({"first.glsl:scale=2", "second.glsl"});
    EXPECT_EQ(made.size, (Size{8, 4}));
    EXPECT_EQ(bytes_at(made, 2, 2), (Colour{51, 102, 255, 255}));
    shared_pipeline().set_value(shared_pipeline().steps()[0].address, "level", 0.8);
    EXPECT_EQ(bytes_at(run(shared_pipeline(), steps_picture()), 2, 2)[0], 204);
    // A step with a mix stands alone, and so finds no such texture.
    EXPECT_EQ(bytes_at(shade({"first.glsl", "second.glsl:mix=0.5"}), 1, 1),
              (Colour{51, 51, 255, 255}));
    EXPECT_THAT(warnings(), testing::ElementsAre(HasSubstr("no pass of second runs")));
}

TEST_F(Mpv, ParametersOfEveryTypeAndATextureReachTheShader) {
    folder.write(
        "all.glsl",
        "//!PARAM scale\n//!TYPE DYNAMIC float\n0.2\n//!PARAM TAPS\n//!TYPE DEFINE\n1\n//!PARAM "
        "way\n//!TYPE ENUM int\nLEFT\nRIGHT\n"
        "//!TEXTURE table\n//!SIZE 1 2\n//!FORMAT rg8\n//!BORDER REPEAT\n10203040\n"
        "//!HOOK MAIN\n//!BIND table\n//!WHEN way RIGHT =\nvec4 hook() {\n#if TAPS == 2\nreturn "
        "vec4(scale, texture(table, vec2(0, 1.75)).rg, 1);\n#else\nreturn vec4(0);\n#endif\n}");
    EXPECT_EQ(shade({"all.glsl"}).pixels, steps_picture().pixels);
    EXPECT_EQ(bytes_at(shade({"all.glsl:way=RIGHT"}), 0, 0), (Colour{0, 0, 0, 255}));
    const Image made = shade({"all.glsl:way=RIGHT:TAPS=2:scale=0.6:step.scale=2"});
    EXPECT_EQ(made.size, (Size{8, 4}));
    EXPECT_EQ(bytes_at(made, 0, 0), (Colour{153, 48, 64, 255}));
}

TEST_F(Mpv, AnOffsetIsUndoneByTheLastScaler) {
    folder.write("moved.glsl",
                 hook("HOOK MAIN; BIND HOOKED; OFFSET -1 0", "HOOKED_texOff(vec2(1, 0))"));
    EXPECT_EQ(bytes_at(shade({"moved.glsl"}), 2, 0), (Colour{102, 0, 102, 255}));
}

TEST_F(Mpv, LumaAndChromaAreAClipsOwnOrElseComeFromRgb) {
    folder.write("grey.glsl", hook("HOOK CHROMA; BIND HOOKED", "0.5"));
    EXPECT_THAT(bytes_at(shade({"grey.glsl"}), 3, 1), is_near({76, 76, 76, 255}, 1));
    folder.write("both.glsl", hook("HOOK LUMA; BIND HOOKED", "HOOKED_texOff(0)") +
                                  hook("HOOK LINEAR; BIND HOOKED", "HOOKED_texOff(0)") +
                                  hook("HOOK SIGMOID; BIND HOOKED", "HOOKED_texOff(0)"));
    EXPECT_LT(difference(shade({"both.glsl"}), steps_picture()), 1.1 / 255);

    NEED_PROGRAM("ffmpeg");
    folder.write("planes.glsl",
                 hook("HOOK MAIN; BIND LUMA; BIND CHROMA",
                      "LUMA_texOff(0).r, CHROMA_texOff(0).g, CHROMA_size.x / 255.0, 1"));
    for (const std::string format : {"yuv420p", "yuv420p10le"}) {
        succeed(
            "ffmpeg -v error -y -f lavfi -i "
            "nullsrc=16x16:d=0.04,format=yuv420p,geq=40:100:200,format=" +
            format +
            ",setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709 -c:v ffv1 clip.mkv");
        succeed("baton render clip.mkv -e planes.glsl --frames 1 --bits 8 -o out.png");
        EXPECT_THAT(stored("out.png"), is_near({40, 200, 8, 255}, 1)) << format;
    }
}

TEST_F(Mpv, MistakesHaveTheUsersLines) {
    const std::string good = hook("HOOK MAIN; BIND HOOKED", "0");
    for (int number = 0;
         const auto& [text, wanted] : std::map<std::string, std::string>{
             {good + hook("HOOK MAIN", "nothing"), ".glsl:5:"},
             {good + hook("HOOK MAIN; WIDHT 2", "0"),
              ":5:1: error: this block has no command WIDHT; did you mean 'WIDTH'?"},
             {hook("HOOK MAIN; WIDTH 2 *", "0"),
              ":2:1: error: an operator in this formula has too few operands"},
             {hook("HOOK MAIN; SAVE a+b", "0"), "not a name that GLSL allows"},
             {hook("HOOK MAIN; WIDTH 99999", "0"), "the limit is 16384"},
             {good + "//!TEXTURE t\n//!SIZE 9999 9999\n//!FORMAT r8\n00",
              "has 99980001 bytes, not 1"},
             {good + "//!BUFFER b\n", "a BUFFER block"},
             {"//!HOOK MAIN\nvec4 hook() { float s = 0.;\nwhile ((s += 1.) < 1.6e7 + frame) "
              "{}\nreturn vec4(s); }",
              ":3:1: error: this loop did not end"}}) {
        const std::string name = fmt::format("bad{}.glsl", number++);
        folder.write(name, text);
        EXPECT_THAT(refusal(name), HasSubstr(wanted)) << text;
    }
}

TEST_F(Mpv, AFileMayBeAsLargeAsANetworksWeightsMakeIt) {
    std::string weights;
    for (int i = 0; i < 60'000; ++i) weights += "(0.00000000000000) + ";
    folder.write("large.glsl", "//!HOOK MAIN\n//!BIND HOOKED\n#if 0\n" + weights +
                                   "\n#endif\nvec4 hook() { float sum = 0.0; for (int i = 0; i < "
                                   "2; i++) sum += 0.1; return vec4(sum, 0, 0, 1); }");
    EXPECT_EQ(bytes_at(shade({"large.glsl"}), 0, 0), (Colour{51, 0, 0, 255}));
}

TEST_F(Mpv, ThePublicCollectionsRun) {
    for (const char* name : {"Anime4K", "default-shader-pack"}) {
        if (collection(name).empty())
            GTEST_SKIP() << name << " is absent; name the folder that has it in BATON_TEST_SHADERS";
        for (const Path& file : files_in(collection(name), ".glsl .hook")) {
            const Settings settings{.effects = {{.effect = file, .values = {{"scale", "2"}}}},
                                    .format = Format::rgba8};
            EXPECT_EQ(error_of([&] {
                          EXPECT_EQ(run(pipeline_with(settings), steps_picture()).size,
                                    (Size{8, 4}));
                      }),
                      "no error")
                << file;
        }
    }
}

}  // namespace
}  // namespace baton::test
