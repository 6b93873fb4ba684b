// A chain as a graph: the step keys as, from, mix and mask, and layers that are bound to results.
#include "baton/links.hpp"

#include <nlohmann/json.hpp>
#include <random>

#include "baton/preset.hpp"
#include "core/text.hpp"
#include "support/internals.hpp"
#include "support/shots.hpp"

namespace baton::test {
namespace {

constexpr Size usual_size{45, 37};

Settings graph_settings(const Mode& mode, const std::vector<std::string>& steps,
                        Alpha alpha = Alpha::none) {
    return {.effects = parse_chain(steps),
            .mode = mode,
            .format = {Format::rgba32f, {}, alpha},
            .out_format = Format::rgba32f};
}

Image flat(const Colour& colour, Format format = Format::rgba32f) {
    return make_image(usual_size, format, [&](int, int) { return colour; });
}

std::shared_ptr<const Image> as_layer(Image image) {
    return std::make_shared<const Image>(std::move(image));
}

std::string refusal_of(const std::vector<std::string>& steps) {
    return error_of([&] { run(backend_modes()[0], steps, flat(grey(0.5))); });
}

int launches_of(const Pipeline& pipeline) {
    const std::vector<ProgramInfo> programs = pipeline.programs();
    int count = 0;
    for (const ProgramInfo::Kernel& kernel : programs[0].kernels) count += kernel.launches;
    return count;
}

/// Builds a random graph, and beside it the same picture from one render for each step.
class RandomGraph {
public:
    RandomGraph(unsigned seed, const Mode& mode)
        : frame(random_image(usual_size, Format::rgba32f, seed)), random_(seed), mode_(mode) {
        layers["paint"] = as_layer(random_image(usual_size, Format::rgba32f, seed + 1));
        images_ = {{"frame", frame}, {"paint", *layers["paint"]}};
        result = frame;
        for (int count = 3 + below(4); count > 0; --count) add_step();
    }

    std::vector<std::string> steps;
    Image frame;
    Image result;
    std::map<std::string, std::shared_ptr<const Image>> layers;

private:
    int below(std::size_t count) { return static_cast<int>(random_() % count); }
    std::string any_name() { return std::next(images_.begin(), below(images_.size()))->first; }

    void add_step() {
        constexpr std::array effects{"exposure:stops=-1",    "grade:saturation=0.3",
                                     "blur:radius=3",        "vignette",
                                     "chromatic_aberration", "bloom:amount=0.5",
                                     "blend:mode=multiply",  "blend:mode=difference",
                                     "blend:mode=max",       "matte:low=0.4:softness=1"};
        const std::string effect = effects.at(below(effects.size()));
        std::string step = effect;
        const auto link = [&](const char* key) -> const Image& {
            const std::string name = any_name();
            step += fmt::format(":{}={}", key, name);
            return images_.at(name);
        };
        const Image input = below(2) == 0 ? link("from") : result;
        Settings alone = graph_settings(mode_, {effect});
        if (effect.starts_with("blend")) alone.layers["with"] = as_layer(link("with"));
        result = run(pipeline_with(alone), input);

        const double mix = std::array{1.0, 1.0, 0.0, 0.25, 0.7}.at(below(5));
        if (mix != 1) step += fmt::format(":mix={}", mix);
        const Image mask = below(3) == 0 ? link("mask") : flat(grey(1));
        result = make_image(usual_size, Format::rgba32f, [&](int x, int y) {
            const Colour by = at(mask, x, y);
            const double t = mix * std::clamp((by[0] + by[1] + by[2]) / 3, 0.0, 1.0);
            Colour c = at(input, x, y);
            for (int i = 0; i < 4; ++i) c[i] = std::lerp(c[i], at(result, x, y)[i], t);
            return c;
        });
        const std::string name = fmt::format("n{}", steps.size());
        images_[name] = result;
        steps.push_back(step + ":as=" + name);
    }

    std::mt19937 random_;
    Mode mode_;
    std::map<std::string, Image> images_;
};

void expect_random_graphs(unsigned first, unsigned end) {
    for (const Mode& mode : backend_modes()) {
        for (unsigned seed = first; seed < end; ++seed) {
            const RandomGraph graph(seed, mode);
            Settings settings = graph_settings(mode, graph.steps);
            settings.layers = graph.layers;
            settings.schedule.fuse = seed % 5 != 4;
            EXPECT_LT(difference(run(pipeline_with(settings), graph.frame), graph.result), 2e-4)
                << mode.name() << " seed " << seed << ": " << join(graph.steps, " ");
        }
    }
}

TEST(Links, RandomGraphsMatchSeparateRendersJoinedOnTheHost) {
    expect_random_graphs(0, 4);
}

TEST(RandomGraphs, ManyMoreMatchToo) {
    expect_random_graphs(4, 30);
}

TEST(Links, BranchesFuseAndPlainStepsGainNothing) {
    const auto stages = [](const std::vector<std::string>& steps) {
        std::vector<std::string> found;
        for (const auto& kernel :
             Toolchain({.use_gl = false}).plan({.effects = parse_chain(steps)}, usual_size).kernels)
            found.push_back(kernel.stages);
        return found;
    };
    EXPECT_THAT(stages({"exposure:as=a", "grade:from=frame:mix=0.5", "blend:with=a:mode=add"}),
                testing::ElementsAre("exposure > grade > mix > blend"));
    EXPECT_EQ(stages({"bloom:as=a", "tonemap:from=a"}), stages({"bloom", "tonemap"}));
}

TEST(Links, MovingMixCompilesNothingAndZeroSkipsTheStep) {
    const Image frame = random_image(usual_size, Format::rgba32f, 1, 4);
    for (const Mode& mode : backend_modes()) {
        const Image whole = run(mode, {"bloom:amount=0.5"}, frame);
        Settings settings = graph_settings(mode, {"bloom:amount=0.5:mix=0"});
        Pipeline& pipeline = pipeline_with(settings);
        const int builds = tools_of(pipeline).compiler.builds;
        EXPECT_EQ(run(pipeline, frame).pixels, frame.pixels) << mode.name();
        EXPECT_EQ(launches_of(pipeline), 1);
        pipeline.set_value("bloom", "mix", 1);
        EXPECT_LT(difference(run(pipeline, frame), whole), 1e-5) << mode.name();
        EXPECT_GT(launches_of(pipeline), 1);
        pipeline.set("bloom", "step.mix", "0.5");
        pipeline.set_value("bloom", "mix", 0.25);
        EXPECT_EQ(pipeline.value("bloom", "mix"), std::vector{0.25});
        EXPECT_NEAR(at(run(pipeline, frame), 9, 9)[1],
                    std::lerp(at(frame, 9, 9)[1], at(whole, 9, 9)[1], 0.25), 1e-5);
        EXPECT_LE(tools_of(pipeline).compiler.builds, builds + 1) << "only for the other spelling";
        EXPECT_THAT(error_of([&] { pipeline.set_value("bloom", "mix", 1.5); }),
                    HasSubstr("bloom: mix: 1.5 is outside 0 to 1"));
    }
}

TEST(Links, MixFollowsKeysAndStateStandsStillWhileItIsZero) {
    const std::string counter = define(
        "#bind layer !&dst\n#bind layer &n float state\n"
        "@KERNEL { @n.set(@n + 1.0f); }\n@KERNEL { @dst.set((float4)(@n)); }");
    for (const Mode& mode : backend_modes()) {
        Settings settings = graph_settings(mode, {counter});
        settings.effects[0].keys["mix"] = {
            {0, {1}, Key::Ease::hold}, {2, {0}, Key::Ease::hold}, {5, {0.5}}};
        Pipeline& pipeline = pipeline_with(settings);
        const int builds = tools_of(pipeline).compiler.builds;
        std::vector<double> seen;
        seen.reserve(6);
        for (int second = 0; second < 6; ++second)
            seen.push_back(at(run(pipeline, flat(grey(9)), {1.0 * second, 1, second}), 3, 3)[0]);
        EXPECT_EQ(seen, (std::vector<double>{1, 2, 9, 9, 9, 6})) << mode.name();
        EXPECT_EQ(tools_of(pipeline).compiler.builds, builds);
    }
}

TEST(Links, AStepsOwnLayersCanBeReadEvenWhileItsMixIsZero) {
    const std::string maker = define(
        "#bind layer src\n#bind layer !&dst\n#bind layer !&twice downscale=2\n"
        "@KERNEL { @twice.set(2.0f * @src); }\n@KERNEL { @dst.set(@twice + 1.0f); }");
    for (const Mode& mode : backend_modes()) {
        EXPECT_THAT(
            at(run(mode, {maker + ":as=a:mix=0", "blend:with=a.twice:mode=add"}, flat(grey(0.25))),
               5, 5),
            is_near(grey(0.75), 1e-6))
            << mode.name();
    }
}

TEST(Links, AMaskFromAFileIsDataAndTheSameFileElsewhereIsColour) {
    for (const Mode& mode : backend_modes()) {
        Settings settings = graph_settings(mode, {"blend:with=sky:mask=sky"});
        settings.layers["sky"] = as_layer(flat({0.2, 0.4, 0.6, 1}, Format::rgba8));
        EXPECT_THAT(
            at(run(pipeline_with(settings), flat(grey(0))), 2, 2),
            is_near({0.4 * srgb_decode(0.2), 0.4 * srgb_decode(0.4), 0.4 * srgb_decode(0.6), 1},
                    1e-4));
        EXPECT_TRUE(shared_pipeline().status().warnings.empty());
    }
}

TEST(Links, MixIsInLinearLightAndWeighsByCover) {
    const Mode mode = backend_modes()[0];
    const std::string white =
        define("#bind layer !&dst\n#space display\n@KERNEL { @dst.set((float4)(1.0f)); }");
    EXPECT_NEAR(
        at(run(mode, {white + ":mix=0.5"}, flat(grey(0), Format::rgba8), Format::rgba8), 1, 1)[0],
        srgb_encode(0.5), 0.003);

    for (const std::string kind : {"straight", "premultiplied"}) {
        const std::string blue =
            define("#bind layer !&dst\n#alpha " + kind +
                   "\n@KERNEL { @dst.set((float4)(0.0f, 0.0f, 1.0f, 1.0f)); }");
        EXPECT_THAT(
            at(run(pipeline_with(graph_settings(mode, {blue + ":mix=0.5"}, Alpha::straight)),
                   flat({1, 0, 0, 0.25})),
               1, 1),
            is_near({0.2, 0, 0.8, 0.625}, 1e-5))
            << kind;
    }
}

TEST(Links, EachBranchHasItsOwnAlpha) {
    const Mode mode = backend_modes()[0];
    const Image frame = flat({0.8, 0.4, 0.2, 0.5});
    // One branch is premultiplied and the other straight when they meet.
    const Image out =
        run(pipeline_with(graph_settings(
                mode, {"blur:as=soft", "grade:from=frame", "blend:with=soft"}, Alpha::straight)),
            frame);
    EXPECT_THAT(at(out, 20, 20), is_near({0.8, 0.4, 0.2, 0.75}, 1e-3));
}

TEST(Links, BranchesLineUpAfterACrop) {
    const Image frame = random_image(usual_size, Format::rgba32f, 2);
    for (const Mode& mode : backend_modes()) {
        const Image out =
            run(mode,
                {"crop:x=3:y=2:width=30:height=30:as=wide", "crop:x=5:y=6:width=20:height=11",
                 "blend:with=wide:mode=difference", "blend:with=frame:mode=add"},
                frame);
        EXPECT_LT(difference(out, run(mode, {"crop:x=8:y=8:width=20:height=11"}, frame)), 1e-6)
            << mode.name();
    }
}

TEST(Links, AnEffectsOwnBindingWinsOverAKey) {
    const std::string own = define(
        "#bind layer !&dst\n#bind parm mix float\n#bind parm from float\n#bind layer ?mask float\n"
        "@KERNEL { @dst.set((float4)(@mix, @from, @mask, 1.0f)); }");
    EXPECT_THAT(
        at(run(backend_modes()[0], {own + ":mix=4:from=2:mask=8:step.mix=0.5"}, flat(grey(0))), 0,
           0),
        is_near({2, 1, 4, 1}, 0));
    EXPECT_THAT(at(run(backend_modes()[0], {own + ":mask=frame"}, flat(grey(3))), 0, 0),
                is_near({0, 0, 3, 1}, 0));
    EXPECT_EQ(shared_pipeline().value(own, "mask"), std::vector{0.0});
    shared_pipeline().set_value(own, "mask", 5);
    EXPECT_EQ(at(run(shared_pipeline(), flat(grey(3))), 0, 0)[2], 5);
}

TEST(Links, ADisabledStepPassesItsInputOnAndMasksNothing) {
    Settings settings =
        graph_settings(backend_modes()[0],
                       {"exposure:stops=3", "matte:from=frame:as=m", "exposure:stops=1:mask=m"});
    settings.effects[1].enabled = false;
    EXPECT_NEAR(at(run(pipeline_with(settings), flat(grey(0.1))), 0, 0)[0], 0.2, 1e-6);
    EXPECT_THAT(shared_pipeline().status().warnings,
                testing::ElementsAre(HasSubstr("nothing reads the result of step 1, exposure")));
}

TEST(Links, MistakesAreNamed) {
    for (const auto& [steps, message] :
         std::vector<std::pair<std::vector<std::string>, std::string>>{
             {{"blur:as=soft", "blend:with=sofft"},
              "blend: with=sofft: no result or layer has that name; did you mean 'soft'?"},
             {{"grade:from=soft", "blur:as=soft"},
              "'soft' is the result of step 2, blur; a step can read only the steps before it"},
             {{"blur:as=a:mask=a"}, "the result of this step itself"},
             {{"bloom:as=b", "grade:from=b.glo"},
              "bloom writes no such layer; did you mean 'b.glow'?"},
             {{"blur:as=a", "grade:as=a"}, "blur and grade both name their result 'a'"},
             {{"blur:as=frame"}, "'frame' already names"},
             {{"blur:as=1"}, "cannot name a result"},
             {{"blur:mix=2"}, "blur: mix: 2 is outside 0 to 1"},
             {{"blur:mix=half"}, "'half' is not a finite number"},
             {{"blur:msk=a"}, "did you mean 'mask'?"},
             {{"blur:mask=depth"}, "no result or layer has that name"},
             {{"blend"}, "blend needs the layer 'with'"},
             {{"resize:width=20:mix=0.5"},
              "resize changes the size from 45x37 to 20x16, so it cannot have a mix or a mask"}})
        EXPECT_THAT(refusal_of(steps), HasSubstr(message));
    EXPECT_EQ(refusal_of({"resize:width=45:mix=0.5"}), "no error");
}

TEST(Links, APresetKeepsLinksInVersionOneAndTakesNoLayerForAPath) {
    const Preset preset{
        .effects = parse_chain({"bloom:as=b:mix=0.5", "blend:with=b.glow:step.mask=b.glow.2"})};
    const std::string text = spell_preset(preset, "/far/away/look.toml");
    EXPECT_THAT(text, HasSubstr("version = 1"));
    EXPECT_EQ(parse_preset(text, "/else/where/look.toml").effects, preset.effects);
}

class LinksInFiles : public WithFiles {};

TEST_F(LinksInFiles, AMatteThatIsSavedMasksAsItDoesInTheChain) {
    folder.write("in.png", encoded(random_image(usual_size, Format::rgba8, 3), "in.png"));
    succeed(
        "baton render in.png -e matte:by=shape:softness=1 -o m.png && "
        "baton render in.png --layer m=m.png -e exposure:stops=-2:mask=m -o saved.png && "
        "baton render in.png -e matte:by=shape:softness=1:as=m -e "
        "exposure:stops=-2:from=frame:mask=m -o whole.png");
    EXPECT_LT(difference(read("saved.png"), read("whole.png")), 1.5 / 255);
    EXPECT_GT(difference(read("in.png"), read("whole.png")), 0.2);
}

TEST_F(LinksInFiles, ShadersTakeTheKeysToo) {
    folder.write("in.png", encoded(flat(grey(0), Format::rgba8), "in.png"));
    folder.write("white.glsl", "void mainImage(out vec4 c, in vec2 p) { c = vec4(1.0); }");
    folder.write(
        "other.fs",
        R"(/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}, {"NAME": "second", "TYPE": "image"}]}*/
void main() { gl_FragColor = IMG_THIS_PIXEL(second) + IMG_THIS_PIXEL(inputImage); })");
    EXPECT_THAT(messages("baton render in.png -e white.glsl:mix=0.5:as=w -e "
                         "other.fs:from=frame:second=w -e white.glsl:mix=0 -o out.png"),
                testing::Not(HasSubstr("warning")));
    EXPECT_NEAR(stored("out.png")[0], 188, 1);
}

TEST_F(LinksInFiles, PlanShowsTheGraph) {
    const std::string chain =
        "baton plan -e blur:as=soft -e sharpen:from=frame -e blend:with=soft:mix=0.5 -e "
        "bloom:mix=0";
    EXPECT_THAT(succeed(chain),
                testing::AllOf(testing::ContainsRegex("3  blend +from 2, with 1, mix 0.5"),
                               HasSubstr(", skipped")));
    EXPECT_EQ(nlohmann::json::parse(succeed(chain + " --json"))["steps"][1]["inputs"]["from"],
              "frame");
}

}  // namespace
}  // namespace baton::test
