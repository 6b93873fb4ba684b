// Setters, reflection, and where effects and messages come from and go.
#include <nlohmann/json.hpp>

#include "support/camera_support.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

// AddressSanitizer has its own, and checks that they are used in pairs.
#ifndef __SANITIZE_ADDRESS__
[[gnu::noinline]] void* operator new(std::size_t bytes) {
    ++allocations;
    void* memory = std::malloc(std::max<std::size_t>(bytes, 1));
    return memory != nullptr ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept {
    std::free(memory);
}
#endif

namespace baton::test {
namespace {

const Image black = Image::zeroed({4, 4}, Format::rgba16f);
constexpr std::string_view adding = R"(// Adds light.
#bind layer src
#bind layer !&dst size=src.res*zoom
#bind parm light float3 val=0 min=0 max=2 ui=color  // How much.
#bind parm times int val=1 min=0 max=9
#bind parm zoom int val=1 min=1 max=4
#bind parm sign int choices=plus|minus
@KERNEL { @dst.set(@src + (float4)(@light * (float)@times * (@sign == @sign.plus ? 1 : -1), 0)); })";

Pipeline& two_steps(const Mode& mode = {}) {
    return pipeline_with({.effects = {{"add"}, {"exposure", {}, false}, {"add"}},
                          .mode = mode,
                          .out_format = Format::rgba32f,
                          .sources = {{"add", std::string(adding)}}});
}

TEST(Values, ASetterAddressesOneStepAtAnyTime) {
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = two_steps(mode);
        pipeline.set_value("add#1", "light", std::array{1.0F, 2.0F, 0.1F});
        gl::write_texture(pipeline.begin(black.size).colour, {black.format, black.size},
                          black.pixels.data());
        pipeline.set_value("add#2", "light", 0.25);
        pipeline.set_value("add#2", "times", 2);
        // These wait for the frame to end.
        pipeline.set_value("add#1", "sign", 1);
        pipeline.set("add#2", "zoom", "3");
        pipeline.set_value("add#2", "times", 4);
        const Image first = image_of(pipeline.end());
        EXPECT_EQ(first.size, black.size);
        EXPECT_EQ(at(first, 1, 1)[1], 3) << mode.name();
        const Image second = run(pipeline, black);
        EXPECT_EQ(second.size, (Size{12, 12}));
        EXPECT_EQ(at(second, 1, 1)[1], -1) << mode.name();
        using Texts = std::map<std::string, std::string>;
        EXPECT_EQ(pipeline.settings().effects[0].values,
                  (Texts{{"light", "1,2,0.1"}, {"sign", "minus"}}));
        EXPECT_EQ(pipeline.value("add#2", "light"), std::vector(3, 0.25));
    }
}

TEST(Values, ASetterAllocatesNothingAndItsValueOutlastsAReload) {
    const Folder folder;
    const std::string file = folder.write("a long name for an effect.cl", adding);
    Pipeline& pipeline = pipeline_with({.effects = {{file}},
                                        .deformers = parse_chain({"particles:points=10"}),
                                        .out_format = Format::rgba32f});
    run(pipeline, black);
    const std::string key = pipeline.describe("particles").parameters.at(0).name;
    const std::size_t before = allocations;
    pipeline.set_value("a long name for an effect", "light", 1.5);
    pipeline.set_value("particles", key, 0.75);
    EXPECT_EQ(allocations, before);
    folder.write(file, std::string(adding) + "\n");
    EXPECT_TRUE(pipeline.reload());
    EXPECT_EQ(at(run(pipeline, black), 0, 0)[0], 1.5);
    EXPECT_EQ(pipeline.value("particles", key).at(0), 0.75);
    pipeline.set("a long name for an effect", "times", 2);
    EXPECT_EQ(at(run(pipeline, black), 0, 0)[0], 3);
#ifndef __SANITIZE_ADDRESS__
    EXPECT_GT(allocations, before);
#endif
}

TEST(Values, AWrongOneIsRefusedWithItsCause) {
    Pipeline& pipeline = two_steps();
    const Settings before = pipeline.settings();
    const auto setting = [&](const char* step, const char* key,
                             const std::vector<double>& numbers) {
        return error_of([&] { pipeline.set_value(step, key, numbers); });
    };
    EXPECT_THAT(setting("add", "light", {1}), HasSubstr("say 'add#1' to 'add#2'"));
    EXPECT_THAT(setting("add#3", "light", {1}), HasSubstr("no step 'add#3'"));
    EXPECT_THAT(setting("exposur", "stops", {1}), HasSubstr("did you mean 'exposure'"));
    EXPECT_THAT(setting("exposure", "stop", {1}), HasSubstr("did you mean 'stops'"));
    EXPECT_THAT(setting("add#1", "light", {1, 2}), HasSubstr("takes 3 numbers, not 2"));
    EXPECT_THAT(setting("add#1", "light", {}), HasSubstr("not 0"));
    EXPECT_THAT(setting("add#1", "light", {1, NAN, 1}), HasSubstr("not a finite number"));
    EXPECT_THAT(setting("add#1", "times", {10}), HasSubstr("add: times: 10 is outside 0 to 9"));
    EXPECT_THAT(setting("add#1", "sign", {2}), HasSubstr("from 0 to 1"));
    EXPECT_TRUE(pipeline.settings() == before);
}

TEST(Values, ReflectionDescribesStepsAndModes) {
    Pipeline& pipeline = two_steps();
    const std::vector<StepInfo> steps = pipeline.steps();
    ASSERT_EQ(steps.size(), 3U);
    EXPECT_EQ(steps[1].address + steps[2].address + steps[2].effect.description,
              "exposureadd#2Adds light.");
    EXPECT_FALSE(steps[1].enabled);
    const ParameterInfo& light = steps[0].effect.parameters.at(0);
    EXPECT_EQ(light.type + light.ui + light.tooltip, "float3colorHow much.");
    EXPECT_EQ(light.max, 2);
    EXPECT_THAT(steps[0].effect.parameters.at(3).choices, testing::ElementsAre("plus", "minus"));
    std::vector<Mode> available;
    for (const ModeInfo& each : pipeline.modes("", true)) {
        if (each.obstacle.empty()) available.push_back(each.mode);
    }
    EXPECT_EQ(available, working_modes());

    const auto json = nlohmann::json::parse(Folder().shell("baton effects fog ripple --json").out);
    EXPECT_EQ(json["effects"][0]["layers"][0]["name"], "depth");
    EXPECT_EQ(json["effects"][0]["parameters"][3]["default_text"], "0.45,0.42,0.5");
    EXPECT_EQ(json["effects"][0]["parameters"][0]["min"], 0.001);
    EXPECT_EQ(json["deformers"][0]["name"], "ripple");
    const auto modes = nlohmann::json::parse(Folder().shell("baton effects --json").out)["modes"];
    EXPECT_EQ(modes.size(), pipeline.modes().size());
    for (const auto& mode : modes) EXPECT_EQ(mode["available"], mode["reason"] == "") << mode;
}

TEST(Values, TheCallerSaysWhereEffectsAreFoundAndKeptAndGetsMessages) {
    const Folder folder;
    folder.write("mine/level.h", "#define LEVEL 2");
    folder.write("mine/exposure.cl",
                 "#bind layer !&dst\n#bind layer &idle\n@KERNEL { @dst.set(7); }");
    Settings settings{.effects = {{"exposure"}, {"typed"}},
                      .mode = backend_modes().at(0),
                      .out_format = Format::rgba32f,
                      .sources = {{"typed",
                                   "\xef\xbb\xbf#include \"level.h\"\r\n#bind layer "
                                   "&src\r\n@KERNEL { @src.set(@src * LEVEL); }"}},
                      .search_folders = {folder.path / "absent", folder.path / "mine"},
                      .cache_folder = folder.path / "kept"};
    Pipeline pipeline(settings);
    std::vector<std::string> log;
    pipeline.set_log([&](const std::string& message) { log.push_back(message); });
    EXPECT_EQ(at(run(pipeline, black), 0, 0)[0], 14);
    EXPECT_THAT(log, testing::IsSupersetOf({HasSubstr(settings.mode.name() + " on "),
                                            HasSubstr("'idle' is never written")}));
    EXPECT_FALSE(files_in(folder.path / "kept", ".bin").empty());
    EXPECT_THAT(effect_names(settings), testing::Contains("typed"));

    log.clear();
    settings.sources["typed"] = "#bind layer &src\n@KERNEL { @src.set(@src + 1); }";
    pipeline.configure(settings);
    EXPECT_EQ(at(run(pipeline, black), 0, 0)[0], 8);
    EXPECT_THAT(log, testing::IsEmpty());
    settings.sources["typed"] = "#bind layer &src\n@KERNEL { oops; }";
    EXPECT_THAT(error_of([&] { pipeline.configure(settings); }), HasSubstr("typed:2:11"));
    EXPECT_EQ(at(run(pipeline, black), 0, 0)[0], 8);
}

}  // namespace
}  // namespace baton::test
