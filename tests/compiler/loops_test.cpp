// Loops that never end. Each has its guard, so they are safe on a GPU.
#include "compiler/effect/resolve.hpp"
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

std::string effect_with(const std::string& loop) {
    return "#bind layer src\n#bind layer !&dst\n#bind parm iterations int val=3\n@KERNEL {\nfloat4 "
           "c = "
           "@src;\n" +
           loop + "\n@dst.set(c + 1);\n}";
}

TEST(Loops, OneThatDoesNotEndIsAnErrorAtItsLine) {
    const Image in = Image::zeroed({300, 200}, Format::rgba32f);
    for (const Mode& mode : backend_modes()) {
        for (const char* loop :
             {"int i = 0; while (i < 4) c *= 0.9f;", "for (uchar i = 0; i < 300; ++i) c.x += 1;",
              "for (int i = 0; i < 4; ++i) i = c.x;",
              "do { if (c.x < 1) continue; break; } while (1);",
              "for (int i = 0; i < 2e9; ++i) for (int j = 0; j < INT_MAX; ++j) c = c * c.y + j;",
              "for (;;) {\nfor (int i = 0; i < c.x + 3; ++i) c.y += i; }"}) {
            EXPECT_THAT(error_of([&] { run(mode, {define(effect_with(loop))}, in); }),
                        testing::AllOf(HasSubstr(":6:"), HasSubstr("did not end")))
                << loop << " under " << mode.backend;
        }
        const auto count_to = [&](int end) {
            const std::string loop = fmt::format("while (c.x < {}) c.x += 1;", end);
            return at(run(mode, {define(effect_with(loop))}, Image::zeroed({2, 2}, in.format)), 1,
                      1)[0];
        };
        EXPECT_EQ(count_to(60000), 60001);
        // Older versions of llvmpipe end a loop early, which must never pass for a result.
        const std::string error = error_of([&] { EXPECT_EQ(count_to(900000), 900001); });
        const bool emulated = executor_of(shared_pipeline()).effects().device()->info().emulated;
        EXPECT_THAT(error, testing::AnyOf("no error",
                                          HasSubstr(emulated ? "65535 iterations" : "no error")));
    }
}

TEST(Loops, BuiltInEffectsNeedNoGuard) {
    effect::Library library;
    for (const std::string& name : library.names(effect::Library::Kind::effects)) {
        const auto steps =
            effect::resolve(library, parse_chain({name}), effect::Library::Kind::effects);
        EXPECT_TRUE(
            plan::plan_pixels({.graph = steps, .inputs = renderer_inputs()}).guarded_loops.empty())
            << name;
    }
}

TEST(Loops, AnEndThatCanBeNanNeedsAGuard) {
    const auto guards = [](const std::string& end) {
        effect::Library library;
        const std::string loop = "for (int i = 0; i < " + end + "; ++i) c.y += 1;";
        library.define("own", effect_with(loop));
        const auto steps = effect::resolve(library, {{"own"}}, effect::Library::Kind::effects);
        return plan::plan_pixels({.graph = steps}).guarded_loops.size();
    };
    EXPECT_EQ(guards("clamp(c.x, 0.0f, 9.0f)"), 0);
    EXPECT_EQ(guards("9.0f * sin(1.0f / c.x)"), 1);
}

TEST(Loops, TheLastGoodVersionRunsOn) {
    const Folder folder;
    const Image in = Image::zeroed({64, 64}, Format::rgba32f);
    const std::string file = folder.write("live.cl", effect_with("c += 1;"));
    Settings settings{.effects = {{file}}, .format = in.format, .out_format = in.format};
    Pipeline& pipeline = pipeline_with(settings);
    settings.background_build = true;
    pipeline.configure(settings);
    EXPECT_EQ(at(run(pipeline, in), 0, 0)[0], 2);

    folder.write("live.cl", effect_with("while (c.x < 1) c *= 0.9f;"));
    ASSERT_TRUE(pipeline.reload());
    EXPECT_THAT(error_of([&] {
                    while (pipeline.status().building) run(pipeline, in);
                }),
                HasSubstr("live.cl:6:1"));
    EXPECT_EQ(at(run(pipeline, in), 0, 0)[0], 2);
    EXPECT_FALSE(pipeline.reload());
}

TEST(Loops, RenderFailsAndWritesNothing) {
    const Folder folder;
    folder.write("spin.cl", effect_with("while (c.x > -1) c = fabs(c) * 0.9f;"));
    folder.write(
        "points.cl",
        "#bind point &P float3\n@KERNEL { float3 p = @P; while (p.y < 9) p *= 0.9f; @P.set(p); }");
    for (const auto& [step, place] :
         {std::pair{"-e spin.cl", "spin.cl:6:1"}, {"--deform points.cl", "points.cl:2:"}}) {
        const Folder::Outcome outcome = folder.shell(fmt::format(
            "baton render --scene grid --grid 20x20 --size 640x360 {} -o out.png", step));
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.error, HasSubstr(place));
        EXPECT_FALSE(std::filesystem::exists(folder.path / "out.png"));
    }
}

}  // namespace
}  // namespace baton::test
