// ISF and Shadertoy files, pinned by value.
#include "support/support.hpp"

namespace baton::test {
namespace {

/// Red counts across and green upwards, in steps of 51.
const Image staircase = make_image({4, 2}, Format::rgba8,
                                   [](int x, int y) { return Colour{0.2 * x, 0.2 * y, 0.4, 1}; });

Pipeline& pipeline_of_shader(const std::string& text, const std::string& step = "own") {
    return pipeline_with(
        {.effects = parse_chain({step}), .format = Format::rgba8, .sources = {{"own", text}}});
}

auto is_bytes(const Colour& bytes) {
    return is_near({bytes[0] / 255, bytes[1] / 255, bytes[2] / 255, bytes[3] / 255}, 1e-4);
}

std::string isf(const std::string& inputs, const std::string& more, const std::string& code) {
    return fmt::format("/*{{ \"INPUTS\": [{}], {} }}*/\n{}", inputs, more, code);
}
const std::string input_image = R"({"NAME": "inputImage", "TYPE": "image"})";

TEST(Shaders, ShadertoyHasItsOrientationUniformsAndDisplayValues) {
    const Image placed =
        run(pipeline_of_shader("void mainImage(out vec4 O, vec2 U) { float zero; O += "
                               "vec4(U / 5.0 + zero, dFdx(U.x) / iResolution.x, 0); }"),
            staircase);
    EXPECT_THAT(at(placed, 3, 0), is_near({0.7, 0.1, 0.25, 1}, 0.003));
    EXPECT_EQ(
        run(pipeline_of_shader("void mainImage(out vec4 c, in vec2 p) { c = texture(iChannel0, p / "
                               "iChannelResolution[0].xy); }"),
            staircase)
            .pixels,
        staircase.pixels);
    Pipeline& timed = pipeline_of_shader(
        "void mainImage(out vec4 c, in vec2 p) { c = vec4(iTime + iTimeDelta, iFrame, iMouse.y, 1) "
        "/ 255.0; }",
        "own:iMouse=1,9,0,0");
    EXPECT_THAT(at(run(timed, staircase, {2, 1, 7}), 0, 0), is_bytes({3, 7, 9, 255}));
    EXPECT_TRUE(timed.is_animated());
}

/// The red of a Shadertoy shader that has this before `mainImage`, and this inside it.
double shaded(const std::string& before, const std::string& body) {
    const std::string text = before + "\nvoid mainImage(out vec4 O, vec2 U) {" + body + "}";
    const Colour pixel = at(run(pipeline_of_shader(text), staircase), 0, 0);
    EXPECT_THAT(shared_pipeline().status().warnings, testing::IsEmpty()) << text;
    EXPECT_EQ(pixel[3], 1) << text;
    return pixel[0];
}

TEST(Shaders, EveryKindOfVariableStartsAtZero) {
    for (const auto& [before, body] : std::vector<std::pair<std::string, std::string>>{
             {"struct A { float x[2]; }; struct B { A a; bvec2 b; };",
              "float A; B v[2], w; v[1].a.x[1] += .4; O.r = v[1].a.x[1] + w.a.x[0] + A;"},
             {"struct S { float a; } s; float[2] g, h;", "s.a += .4; O.r += s.a + h[1];"},
             {"#define V vec3\n#define D(v) highp float v", "V c; D(x); O.r += c.x + x + .4;"},
             {"struct S { float a; }; float f() { struct S { float b; }; S s; return s.b; }",
              "S s; O.r = s.a + f() + .4;"},
             {"float f(int i) { float a[90]; a[i % 90] += 1.; return a[i % 90] + a[89 - i % 90]; }",
              "for (int i = iFrame; i < 1000; ++i) O.r += f(i) * .0004;"},
             {"void add(out vec3 c, float k) { c += k; }",
              "vec3 c = vec3(1); add(c, .4); O.r = c.r;"},
             {"", "switch (iFrame) { case 0: float q; for (int i; i++ < 2;) q += .2; O.r = q; }"}})
        EXPECT_NEAR(shaded(before, body), 0.4, 1e-3) << body;
}

TEST(Shaders, MacrosCommentsAndNamesMeanWhatTheyDoInWebGl) {
    EXPECT_NEAR(shaded("#define mainImage own(out vec4 O, vec2 U); void mainImage(out vec4 O, vec2 "
                       "U) { own(O, U); O *= .5; } void own",
                       "O.r = .8;"),
                0.4, 1e-3);
    EXPECT_NEAR(
        shaded("/* {Title} it's from ReShade.fxh,\nshader_type x */\n#define N -\n#define "
               "C(n) iChannel##n",
               "float packed = true ^^ false ? N-1. : 0.; O.r = packed * texture(C(0), U).b;"),
        0.4, 1e-3);
    EXPECT_EQ(shaded("", "O += 1.; if (U.x < 1.) discard;"), 0);
    EXPECT_THAT(at(run(pipeline_of_shader("#define mainImage(O, U) O += .4"), staircase), 0, 0),
                is_bytes({102, 102, 102, 255}));
    // baton's preprocessor cannot follow this one. Mesa's can, and NVIDIA's cannot either.
    if (on_gpu()) return;
    EXPECT_NEAR(
        at(run(pipeline_of_shader("#define F(x) x\n#define G F(\nvoid mainImage(out vec4 O, "
                                  "vec2 U) { O = vec4(G .4)); }"),
               staircase),
           0, 0)[0],
        0.4, 1e-3);
    EXPECT_THAT(shared_pipeline().status().warnings,
                testing::Contains(HasSubstr("may not start at zero")));
}

TEST(Shaders, IsfFollowsItsSpecificationInTheDetails) {
    Pipeline& pipeline = pipeline_of_shader(isf(
        R"({"NAME": "sound", "TYPE": "audioFFT", "MAX": 16})", "\"CREDIT\": \"Ren\xe9\"",
        "varying float unset;\nvoid main() { gl_FragData[0] = vec4(TIMEDELTA, IMG_SIZE(sound).x, "
        "0, 255) / 255.0; if (TIME < 0.0) gl_FragColor.b = unset; }"));
    EXPECT_THAT(at(run(pipeline, staircase, {0, 3, 0}), 0, 0), is_bytes({0, 16, 0, 255}));
    EXPECT_THAT(at(run(pipeline, staircase, {3, 3, 1}), 0, 0), is_bytes({3, 16, 0, 255}));
    EXPECT_THAT(pipeline.status().warnings,
                testing::Contains(HasSubstr("nothing sets 'unset', since there is no own.vs")));
}

TEST(Shaders, IsfInputsOfEveryTypeAreParameters) {
    const std::string text = isf(
        R"({"NAME": "a", "TYPE": "float", "DEFAULT": "2"}, {"NAME": "on", "TYPE": "bool", "DEFAULT": true},
        {"NAME": "go", "TYPE": "event"}, {"NAME": "mode", "TYPE": "long", "VALUES": [5, 30], "LABELS": ["Soft", "Hard edge"]},
        {"NAME": "at", "TYPE": "point2D", "DEFAULT": [3, 4]}, {"NAME": "input", "TYPE": "color", "DEFAULT": [0, 0, 0.2, 1]},
        {"NAME": "sound", "TYPE": "audioFFT"},)",
        "",
        "void main() { gl_FragColor = input + IMG_THIS_PIXEL(sound) + vec4(a + at.y + (on && !go ? "
        "10.0 : 0.0), mode, 0, 0) / 255.0; }");
    EXPECT_THAT(at(run(pipeline_of_shader(text), staircase), 0, 0), is_bytes({16, 5, 51, 255}));
    EXPECT_THAT(
        at(run(pipeline_of_shader(text, "own:go=1:mode=hard edge:at=0,1"), staircase), 0, 0),
        is_bytes({3, 30, 51, 255}));
    EXPECT_THAT(shared_pipeline().status().warnings,
                testing::Contains(HasSubstr("'sound' is silent")));
}

TEST(Shaders, IsfPassesHaveTheirSizesAndBuffersTheirKinds) {
    const std::string passes = isf(
        input_image + R"(, {"NAME": "share", "TYPE": "float", "DEFAULT": 0.5})",
        R"x("PASSES": [{"TARGET": "small", "WIDTH": "floor($WIDTH * $share)", "HEIGHT": 1, "FLOAT": true}, {"TARGET": "bytes"}, {}])x",
        "void main() { gl_FragColor = PASSINDEX == 0 ? vec4(RENDERSIZE * 10.0, 0, 0) : PASSINDEX "
        "== 1 ? vec4(9.0) : "
        "vec4(IMG_PIXEL(small, vec2(0.5)).xy / 255.0, IMG_THIS_PIXEL(bytes).z * "
        "IMG_NORM_PIXEL(inputImage, vec2(1, 0)).x, 1); }");
    EXPECT_THAT(at(run(pipeline_of_shader(passes), staircase), 0, 1), is_bytes({20, 10, 153, 255}));
    for (const char* keeping :
         {R"("PASSES": [{"TARGET": "sum", "PERSISTENT": true}])",
          R"("PERSISTENT_BUFFERS": ["sum"], "PASSES": [{"TARGET": "sum"}])"}) {
        Pipeline& pipeline =
            pipeline_of_shader(isf(input_image, keeping,
                                   "void main() { gl_FragColor = IMG_NORM_PIXEL(sum, "
                                   "vv_FragNormCoord) + IMG_THIS_PIXEL(inputImage); }"));
        run(pipeline, staircase);
        EXPECT_THAT(at(run(pipeline, staircase), 1, 0), is_bytes({102, 0, 204, 255}));
        pipeline.restart();
        EXPECT_THAT(at(run(pipeline, staircase), 1, 0), is_bytes({51, 0, 102, 255}));
    }
}

TEST(Shaders, AnIsfInputWithNoDefaultStartsAsInTheReferenceHost) {
    const std::string text =
        isf(R"({"NAME": "amount", "TYPE": "float", "MIN": 0.2, "MAX": 0.6},
                                    {"NAME": "on", "TYPE": "bool"}, {"NAME": "tint", "TYPE": "color"})",
            R"("ISFVSN": "2")", "void main() { gl_FragColor = vec4(amount, on, tint.r, 1); }");
    EXPECT_THAT(at(run(pipeline_of_shader(text), staircase), 0, 0), is_bytes({102, 255, 0, 255}));
}

TEST(Shaders, AShadertoySeesWebGl2AndItsTextureRepeats) {
    EXPECT_NEAR(
        shaded("#if defined(GL_ES) && __VERSION__ == 300\n#define R .4\n#endif", "O.r = R;"), 0.4,
        1e-4);
    EXPECT_NEAR(shaded("", "O = textureLod(iChannel0, vec2(3.625, -1.75), 0.);"), 0.4, 1e-4);
}

TEST(Shaders, AChainWithOneRunsOnGlAndLeavesTheCallersState) {
    const std::string text =
        isf(input_image, "", "void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage).bgra; }");
    Settings settings{.effects = parse_chain({"exposure:stops=1", "own", "exposure:stops=-1"}),
                      .format = Format::rgba8,
                      .sources = {{"own", text}}};
    Pipeline& pipeline = pipeline_with(settings);
    glEnable(GL_BLEND);
    glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
    const std::vector<GLint> before = gl_state();
    EXPECT_THAT(at(run(pipeline, staircase), 1, 1), is_bytes({102, 51, 51, 255}));
    EXPECT_EQ(gl_state(), before);
    glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
    glDisable(GL_BLEND);
    EXPECT_EQ(pipeline.programs()[0].kernels.size(), 3U);
    for (const ModeInfo& each : pipeline.modes())
        EXPECT_EQ(each.obstacle,
                  each.mode.backend == "gl" ? "" : "own is GLSL, which only the gl back end runs");
    settings.mode = {"opencl"};
    EXPECT_THAT(error_of([&] { pipeline.configure(settings); }), HasSubstr("only the gl back end"));
}

class ShaderFiles : public WithFiles {};

TEST_F(ShaderFiles, ATransitionHasItsVertexShaderLayerAndImport) {
    folder.write("in.png", encoded(staircase, "in.png"));
    folder.write("end.png", encoded(make_image({1, 1}, Format::rgba8,
                                               [](int, int) { return Colour{0, 0, 1, 1}; }),
                                    "end.png"));
    folder.write("my wipe.vs",
                 "varying vec2 flipped;\r\nvoid main() { isf_vertShaderInit(); flipped = 1.0 - "
                 "isf_FragNormCoord; }");
    folder.write(
        "my wipe.fs",
        "\xef\xbb\xbf" +
            isf(R"({"NAME": "endImage", "TYPE": "image"}, {"NAME": "startImage", "TYPE": "image"})",
                R"("IMPORTED": {"own": {"PATH": "in.png"}})",
                "// \xc3\xa9\r\nvarying vec2 flipped;\r\nvoid main() { gl_FragColor = "
                "vec4(IMG_NORM_PIXEL(startImage, flipped).r, IMG_THIS_PIXEL(own).g, "
                "IMG_THIS_PIXEL(endImage).b, 1); }"));
    succeed("baton render in.png 'my wipe.fs' --layer endImage=end.png -o out.png");
    EXPECT_EQ(stored("out.png", 0, 1), (Colour{153, 51, 255, 255}));
    EXPECT_THAT(
        messages("mkdir -p c/baton/effects && cp 'my wipe'.?s in.png c/baton/effects && "
                 "XDG_CONFIG_HOME=$PWD/c baton render in.png -e 'my wipe' -o out.png"),
        HasSubstr(
            "gets an empty picture as 'endImage'; give a picture with --layer endImage=FILE"));
    EXPECT_THAT(succeed("baton check 'my wipe.fs'"), HasSubstr("ok under gl"));
    succeed("baton render in.png 'my wipe.fs' --layer endImage=in.png:raw -o out.png");
    EXPECT_EQ(stored("out.png", 0, 1)[2], 102);
    folder.write("my wipe.vs", "varying vec2 flipped;\n\nvoid main() { nothing = 1; }");
    EXPECT_THAT(folder.shell("baton check 'my wipe.fs'").error, HasSubstr("my wipe.vs:3:"));
}

TEST_F(ShaderFiles, ALayerCanTakeTheFirstChannelsPlace) {
    folder.write("steps.png", encoded(staircase, "steps.png"));
    folder.write("black.png", encoded(Image::zeroed({8, 2}, Format::rgba8), "black.png"));
    folder.write("own.glsl",
                 "void mainImage(out vec4 O, vec2 U) { O = texture(iChannel0, U / vec2(4, 2)); }");
    succeed("baton render black.png -e own.glsl --layer iChannel0=steps.png -o o.png");
    EXPECT_EQ(stored("o.png", 6, 1), (Colour{102, 51, 102, 255}));
}

TEST_F(ShaderFiles, ALoopThatDoesNotEndIsAnErrorAtItsLine) {
    folder.write("steps.png", encoded(staircase, "steps.png"));
    // Each would end by itself within a second, so that a fault in the guard cannot hang a GPU.
    const std::string more = "(s += 1.) < 1.6e7 + iTime";
    for (const std::string& loop : std::vector<std::string>{
             "while (" + more + ") {}", "do {} while (" + more + ");",
             "for (; " + more + ";) continue;", "for (;;) if (!(" + more + ")) break;", "LOOP;",
             "s = f();", "for (int i = 0; i < 4; i++) { if (" + more + ") (i)--; }",
             "for (int i = 0; i < 4; i++) if (" + more + ") i = 0;"}) {
        const bool in_function = loop == "s = f();";
        folder.write(
            "own.glsl",
            fmt::format(
                "#define LOOP while ({0})\nfloat f() {{ float s = 0.; while ({0}); return s; }}\n"
                "void mainImage(out vec4 O, vec2 U) {{ float s = 0.;\n{1}\nO = vec4(s); }}",
                more, loop));
        const Folder::Outcome outcome = folder.shell("baton render steps.png -e own.glsl -o o.png");
        EXPECT_EQ(outcome.status, 1) << loop;
        EXPECT_THAT(outcome.error,
                    testing::AllOf(HasSubstr(in_function ? "own.glsl:2:" : "own.glsl:4:"),
                                   HasSubstr("this loop did not end")))
            << loop;
    }
    EXPECT_FALSE(exists(folder.path / "o.png"));
}

TEST_F(ShaderFiles, LongLoopsGiveTheirTrueResultOrAnError) {
    folder.write("steps.png", encoded(staircase, "steps.png"));
    folder.write(
        "own.glsl",
        "void mainImage(out vec4 c, vec2 p) { float s = 0.;\nfor (int i = 0; i < 300; i++) "
        "for (int j = 0; j < 300 + int(iTime); j++) s += 1.;\nc = vec4(s / 90000.); }");
    const Folder::Outcome outcome = folder.shell("baton render steps.png -e own.glsl -o o.png");
    if (outcome.status == 0) {
        EXPECT_EQ(stored("o.png", 0, 0)[0], 255);
    } else {
        EXPECT_THAT(outcome.error,
                    testing::AllOf(HasSubstr("own.glsl:2:"), HasSubstr("a software driver")));
    }
}

TEST_F(ShaderFiles, MistakesHaveTheUsersLinesAndOtherKindsTheirNames) {
    for (const auto& [name, text, wanted] :
         std::vector<std::tuple<std::string, std::string, std::string>>{
             {"a.glsl", "// one\nvoid mainImage(out vec4 c, vec2 p) {\n c = nothing;\n}",
              "a.glsl:3:"},
             {"b.fs", isf("", "", "\nvoid main() { gl_FragColor = nothing; }"), "b.fs:3:"},
             {"c.fs", "/*{\n\"INPUTS\": [}\n}*/", "c.fs:2:12: error: this is not JSON"},
             {"d.fs", isf(R"({"NAME": "x; int y", "TYPE": "float"})", "", ""),
              "not a name that GLSL allows"},
             {"h.fs", isf("", R"("PASSES": [{"TARGET": "b", "WIDTH": "$WIDTH ** 2"}])", ""),
              "'b': baton cannot read its WIDTH"},
             {"i.json", R"({"code": "void mainImage"})", "this is JSON"},
             {"e.glslp", "shaders = 1", "use its twin from slang-shaders"},
             {"f.fx", "#include \"ReShade.fxh\"", "a ReShade effect"},
             {"g.frag", "void main() {}", "no mainImage and no //!HOOK"}}) {
        folder.write(name, text);
        const Folder::Outcome outcome = folder.shell("baton check " + name);
        EXPECT_EQ(outcome.status, 1) << name;
        EXPECT_THAT(outcome.error, HasSubstr(wanted));
    }
}

TEST(Shaders, ThePublicFilesRender) {
    NEED_PUBLIC_DATA();
    for (const char* kind : {"isf", "shadertoy"}) {
        for (const Path& file : files_in(public_data() / kind, ".fs .glsl"))
            EXPECT_EQ(error_of([&] {
                          run(pipeline_with({.effects = {{file}}, .format = Format::rgba8}),
                              staircase);
                      }),
                      "no error");
    }
}

}  // namespace
}  // namespace baton::test
