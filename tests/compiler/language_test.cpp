// The parser's messages, the meaning of bindings and blocks, and live reloading.
#include <rapidcheck.h>

#include "compiler/effect/resolve.hpp"
#include "core/text.hpp"
#include "device/compute/kernel_cache.hpp"
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

const std::string head = "#bind layer src\n#bind layer !&dst\n#bind parm amount float val=1\n";

std::string complaint(const std::string& text) {
    return error_of([&] { effect::Library().define("e", text); });
}

TEST(Language, UsualMistakesGetSpecificHelp) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {head + "@KERNEL { @dst.set(@src * @amuont); }",
         "e:4:27: error: '@amuont' is not bound; did you mean '@amount'?"},
        {head + "@KERNEL { @dst = @src; }",
         "e:4:11: error: '@dst' cannot be assigned; write @dst.set(value)"},
        {head + "@KERNEL { @src.set(1); }", "'@src' is read-only; bind it as '&src'"},
        {head + "@KERNEL { @amount += 1; }", "no error"},
        {head + "@KERNEL { @dst.set(@dst); }", "no error"},
        {head + "@KERNEL { float4 c = @dst; }", "read before it is written"},
        {head + "@KERNEL { @dst.set(@src.bufferIdex(@ixy)); }", "did you mean 'bufferIndex'?"},
        {head + "@KERNEL { @dst.set(float4(1)); }", "writes this (float4)(...)"},
        {head + "@KERNEL { half x; }", "outside the subset"},
        {head + "@KERNEL { @dst.set(lerp(1, 2, 3)); }", "'lerp' is not a built-in"},
        {head + "@KERNEL { int i = threadIdx.x; }", "outside the subset"},
        {head + "@KERNEL { @dst.set((@src); }", "the '(' on line 4 is still open"},
        {head + "const float k = @amount;\n@KERNEL {}", "constant"},
        {head + "float x = 1;\n@KERNEL {}", "must be 'constant'"},
        {head + "#include \"nothing.h\"", "cannot find"},
        {head + "#define A A B\n#define B B A\n#if A\n", "expected an operator in #if"},
        {head + "#if 1\n", "has no #endif"},
        {"#bind parm x int choices=a|b min=5\n", "take no min or max"},
        {head, "no @KERNEL"},
        {"#bind parm float gain\n",
         "e:1:12: error: the name comes before the type: write '#bind parm gain float'"},
        {"#bind layer & dst\n", "'&' must touch the name"},
        {"#bind layer dst &\n", "'&' must touch the name, as in '&dst'"},
        {"#bind layr src\n", "did you mean 'layer'?"},
        {"#bind parm x float vall=1\n", "did you mean 'val'?"},
        {"#bind parm x float3 val={1, 2}\n", "give 1 or 3"},
        {"#bind layer &src radius=r\n#bind parm r int\n", "with max="},
        {"#bind layer &src radius=9999\n", "from 0 to 256"}};
    for (const auto& [text, wanted] : cases)
        EXPECT_THAT(complaint(text), HasSubstr(wanted)) << text;

    effect::Library library;
    const auto resolving = [&](const std::string& step) {
        return error_of(
            [&] { effect::resolve(library, parse_chain({step}), effect::Library::Kind::effects); });
    };
    EXPECT_THAT(resolving("tonemap:curv=aces"),
                HasSubstr("no parameter 'curv'; did you mean 'curve'?"));
    EXPECT_THAT(resolving("tonmap"), HasSubstr("did you mean 'tonemap'?"));
    EXPECT_THAT(resolving("exposure:stops=1,5"), HasSubstr("decimals take a point"));
    EXPECT_THAT(resolving("blur:radius=65"), HasSubstr("outside 0 to 64"));
    EXPECT_THAT(resolving("ripple"), HasSubstr("among the deformers"));
    library.define("w", head + "#bind layer &spare\n@KERNEL { @spare.set(1); @dst.set(@src); }");
    EXPECT_THAT(library.load("w")->warnings,
                testing::ElementsAre(HasSubstr("the write to '@spare' goes nowhere")));
}

TEST(Language, FilesParseAsAnyEditorSavesThem) {
    const Folder folder;
    const std::string plain = "// Hello.\n" + head + "@KERNEL { @dst.set(@src * @amount); }";
    std::string windows = "\xef\xbb\xbf";
    std::string utf16 = "\xff\xfe";
    for (const char c : plain) {
        windows += c == '\n' ? "\t\r\n\r\n" : c == ' ' ? "\t" : std::string(1, c);
        utf16 += {c, '\0'};
    }
    for (const std::string& text : {windows, utf16}) {
        const auto effect = effect::Library().load(folder.write("saved.cl", text));
        EXPECT_EQ(effect->description, "Hello.");
        EXPECT_EQ(effect->bindings.at(2).initial, effect::Numbers{1});
    }
    EXPECT_THAT(error_of([&] {
                    effect::Library().load(folder.write("self.cl", "#include \"self.cl\"\n"));
                }),
                HasSubstr("more than 16 deep"));
    EXPECT_THAT(error_of([&] {
                    effect::Library().load(folder.write("big.cl", std::string(2 << 20, ' ')));
                }),
                HasSubstr("too large"));
}

TEST(Language, StepsAndValuesSurviveTheirSpelling) {
    EXPECT_EQ(parse_chain({"a:b/c.cl:file=d:e.cube:tint=1,0.5,0", "none"}),
              (Chain{{"a:b/c.cl", {{"file", "d:e.cube"}, {"tint", "1,0.5,0"}}}}));
    EXPECT_TRUE(rc::check([](std::array<float, 3> parts, const std::string& junk) {
        const effect::Binding binding{.type = {.components = 3}};
        const std::string step = "e:v=" + spell_value(binding, {parts.begin(), parts.end()});
        const effect::Numbers read = parse_value(binding, parse_chain({step})[0].values.at("v"));
        RC_ASSERT(std::vector<float>(read.begin(), read.end()) ==
                  std::vector<float>(parts.begin(), parts.end()));
        // Anything else is a step or a baton::Error.
        error_of([&] { parse_value(binding, parse_chain({"e:v=" + junk})[0].values.at("v")); });
    }));
}

TEST(Language, PositionsSamplingAndOptionalLayers) {
    const Image in = make_image({4, 2}, Format::rgba32f,
                                [](int x, int y) { return Colour{x + 10.0 * y, 0, 0, 1}; });
    const std::string probe = define(head + R"(#bind layer ?extra float val=7
        @KERNEL {
        #ifdef HAS_extra
            @dst.set(-1);
        #else
            if (@iy == 0) @dst.set((float4)(@P, @P.texture));
            if (@iy == 1) @dst.set((float4)(@src.bufferSample((float2)(1.5f, 0.5f)).x, @src.imageSample(@P).x,
                                            @src.textureSample((float2)(0.25f)).x, @extra + @extra.bound + @src.xres));
        #endif
        })");
    for (const Mode& mode : backend_modes()) {
        const Image out = run(mode, {probe}, in);
        EXPECT_EQ(at(out, 0, 0), (Colour{-0.75, -0.25, 0.125, 0.25}));
        EXPECT_EQ(at(out, 2, 1), (Colour{6.5, 12, 0.5, 11}));
    }
}

TEST(Language, WritebackIterationsStateAndRepeatedEffects) {
    const Image in =
        make_image({5, 1}, Format::rgba32f, [](int x, int) { return Colour{x * 1.0, 0, 0, 1}; });
    const std::string shift = define(
        "#bind layer &src border=WRAP\n#bind layer !&moved\n"
        "@KERNEL { @moved.set(@src.bufferIndex(@ixy + (int2)(1, 0)) + (float4)(0, @Iteration, 0, "
        "0)); }\n"
        "@WRITEBACK { @src.set(@moved); }");
    const std::string sum = define(head +
                                   "#bind layer &total state val=100\n@KERNEL { @total.set(@total "
                                   "+ @src); @dst.set(@total); }");
    const std::string add = define(head +
                                   "float4 help(float4 c, float k) { return c + k; }\n@KERNEL { "
                                   "@dst.set(help(@src, @amount)); }");
    const std::string scale = define(head +
                                     "float4 help(float4 c, float k) { return c * k; }\n@KERNEL { "
                                     "@dst.set(help(@src, @amount)); }");
    for (const Mode& mode : backend_modes()) {
        EXPECT_EQ(at(run(mode, {shift + ":iterations=3"}, in), 4, 0), (Colour{2, 3, 0, 1}));
        EXPECT_EQ(at(run(mode, {add + ":amount=1", scale + ":amount=3", add + ":amount=20"}, in), 2,
                     0)[0],
                  29);
        Settings settings{.effects = {{sum}},
                          .mode = mode,
                          .format = Format::rgba32f,
                          .out_format = Format::rgba32f};
        Pipeline& pipeline = pipeline_with(settings);
        double expected = 100;
        for (const Mode& next : working_modes()) {
            settings.mode = next;
            pipeline.configure(settings);
            EXPECT_EQ(at(run(pipeline, in), 2, 0)[0], expected += 2)
                << "state must survive a switch to " << next.name();
        }
        pipeline.restart();
        EXPECT_EQ(at(run(pipeline, in), 2, 0)[0], 102);
    }
}

TEST(Language, SlidersNeverRecompileAndReloadKeepsTheLastGoodVersion) {
    const Folder folder;
    const auto save = [&](const std::string& code) {
        return folder.write("live.cl", head + "@KERNEL { @dst.set(" + code + "); }");
    };
    const std::string file = save("@amount");
    const Image in = Image::zeroed({8, 8}, Format::rgba32f);
    Settings settings{.effects = {{file}, {"blur"}}, .format = in.format, .out_format = in.format};
    Pipeline& pipeline = pipeline_with(settings);
    settings.background_build = true;
    pipeline.configure(settings);
    const int builds = tools_of(pipeline).compiler.builds;
    pipeline.set(file, "amount", 3);
    pipeline.set("blur", "radius", 2);
    EXPECT_NEAR(at(run(pipeline, in), 0, 0)[0], 3, 1e-5);
    EXPECT_EQ(tools_of(pipeline).compiler.builds, builds);

    const auto after_reload = [&] {
        EXPECT_TRUE(pipeline.reload());
        while (pipeline.status().building) run(pipeline, in);
        return at(run(pipeline, in), 0, 0)[0];
    };
    save("undeclared");
    EXPECT_NEAR(after_reload(), 3, 1e-5);
    EXPECT_THAT(pipeline.take_error().value_or(""), HasSubstr("live.cl:4:20"));
    // Settings that were refused must not come back with the next save.
    EXPECT_THAT(error_of([&] { pipeline.set(file, "amuont", 1); }), HasSubstr("live.cl:4:20"));
    save("@amount * 2");
    EXPECT_NEAR(after_reload(), 6, 1e-5);
    EXPECT_FALSE(pipeline.reload());

    const auto program = [&] {
        const runtime::Build build = make_build(settings, tools_of(pipeline));
        return build.chains[0].compilation.get()->programs.at(0).program;
    };
    const auto loaded = program();
    save("@amount * 2");
    EXPECT_NEAR(after_reload(), 6, 1e-5);
    EXPECT_EQ(program(), loaded);
}

TEST(Language, TheDiskCacheRebuildsDamageAndKeepsToItsSize) {
    const Folder folder;
    compute::Device& device = *executor_of(pipeline_with({})).effects().device();
    const auto build = [&](Format format, std::uintmax_t limit) {
        const plan::Plan plan =
            plan::plan_pixels({.target = runtime::target_of(device.info()), .format = format});
        build_cached(device, runtime::source_of(plan, device.language()), {folder.path, limit});
    };
    build(Format::rgba8, 1 << 26);
    const std::string name = std::filesystem::directory_iterator(folder.path)->path().filename();
    std::string entry = folder.read(name);
    entry[entry.size() / 2] ^= 0x55;
    folder.write(name, entry);
    build(Format::rgba8, 1 << 26);
    EXPECT_NE(folder.read(name), entry);
    build(Format::rgba16f, entry.size() * 8 / 5);
    EXPECT_FALSE(std::filesystem::exists(folder.path / name));
    EXPECT_FALSE(std::filesystem::is_empty(folder.path));
}

TEST(Language, TheManualsExamplesRun) {
    const Path manual = Path(BATON_SOURCE_FOLDER) / "docs/effects.md";
    if (!std::filesystem::exists(manual)) GTEST_SKIP() << "the source tree is not on this machine";
    const std::string text = read_text(manual, 1 << 20) +
                             read_text(manual.parent_path() / "guides/write-an-effect.md", 1 << 20);
    const Folder folder;
    int examples = 0;
    for (auto from = text.find("```c\n"); from != std::string::npos;
         from = text.find("```c\n", from + 1), ++examples) {
        const std::string code = text.substr(from + 5, text.find("```", from + 5) - from - 5);
        folder.write("example.cl", code);
        const Folder::Outcome outcome = folder.shell(
            std::string("baton check example.cl && baton render --scene grid --grid 9x9 --size "
                        "32x20 -o out.png ") +
            (code.find("#bind point") == std::string::npos ? "-e example.cl"
                                                           : "-e none --deform example.cl"));
        EXPECT_EQ(outcome.status, 0) << code << outcome.error;
        EXPECT_THAT(outcome.error, testing::Not(HasSubstr("warning")));
    }
    EXPECT_GE(examples, 7);
}

}  // namespace
}  // namespace baton::test
