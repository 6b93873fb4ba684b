// baton/baton.h. tests/scripts/installed.sh compiles it as C, and runs the SDL2 example.
#include "baton/baton.h"

#include "support/camera_support.hpp"

namespace baton::test {
namespace {

using Owner = std::unique_ptr<baton_pipeline, decltype(&baton_destroy)>;

template <class Struct>
Struct sized() {
    Struct blank{};
    blank.struct_size = sizeof blank;
    return blank;
}

Owner create(const baton_settings& settings) {
    baton_pipeline* made = nullptr;
    EXPECT_EQ(baton_create(&settings, &made), BATON_OK) << baton_last_error();
    return {made, baton_destroy};
}

void expect_failure(baton_status got, baton_status wanted, std::string_view cause) {
    EXPECT_EQ(got, wanted) << cause;
    EXPECT_THAT(baton_last_error(), HasSubstr(cause));
}

TEST(CInterface, PackingsAndMemoryAreRefusedWhereTheyMeanNothing) {
    working_modes();
    auto settings = sized<baton_settings>();
    settings.backend = "gl";
    const Owner pipeline = create(settings);
    const auto refused = [&](std::string_view cause) {
        expect_failure(baton_configure(pipeline.get(), &settings), BATON_BAD_USAGE, cause);
    };
    settings.packing = {3, 0};
    refused("not for a texture");
    settings.packing = {5, 0};
    settings.flags = BATON_FROM_MEMORY;
    refused("1 to 4 channels");
    settings.packing = {3, 1};
    settings.format = BATON_RGB8;
    refused("rgb8 cannot be packed");
    settings.format = BATON_RGBA8;
    ASSERT_EQ(baton_configure(pipeline.get(), &settings), BATON_OK);

    std::array<std::uint8_t, 4> pixel{};
    const baton_canvas* canvas = nullptr;
    expect_failure(baton_begin(pipeline.get(), 1, 1, nullptr, &canvas), BATON_BAD_USAGE,
                   "process_memory");
    expect_failure(
        baton_process_memory(pipeline.get(), pixel.data(), 0, pixel.data(), 0, 1, 1, nullptr),
        BATON_BAD_USAGE, "the result is a texture");
    expect_failure(
        baton_process_cuda(pipeline.get(), pixel.data(), nullptr, 1, 1, nullptr, nullptr),
        BATON_BAD_USAGE, "only the cuda back end");
    EXPECT_EQ(baton_process_memory(pipeline.get(), pixel.data(), 0, nullptr, 0, 1, 1, nullptr),
              BATON_OK);
}

TEST(CInterface, AnImageDescribesTheFrameAndTheResult) {
    auto frame = sized<baton_image>();
    frame.format = BATON_RGBA8;
    frame.ycbcr.matrix = 1;
    auto result = sized<baton_image>();
    result.format = BATON_RGBA32F;
    result.space = "srgb";
    auto settings = sized<baton_settings>();
    settings.flags = BATON_HOST_MEMORY;
    settings.frame = &frame;
    settings.result = &result;
    const Owner pipeline = create(settings);
    const std::array<std::uint8_t, 6> grey{126, 126, 126, 126, 128, 128};
    std::array<float, 16> out{};
    ASSERT_EQ(baton_process_memory(pipeline.get(), grey.data(), 0, out.data(), 0, 2, 2, nullptr),
              BATON_OK);
    EXPECT_NEAR(out[1], (126 - 16) / 219.0, 1e-4);
    result.space = "sRBG";
    expect_failure(baton_configure(pipeline.get(), &settings), BATON_BAD_USAGE, "sRBG");

    // A program that was compiled before these members existed has no such pointers.
    settings.struct_size = offsetof(baton_settings, frame);
    EXPECT_EQ(baton_configure(pipeline.get(), &settings), BATON_OK) << baton_last_error();
}

TEST(CInterface, HoldsStateAndGivesTimings) {
    const baton_source source{
        sizeof source, "count",
        "#bind layer &sum float state\n#bind layer !&dst\n"
        "@KERNEL { const float next = @sum + 1; @sum.set(next); @dst.set((float4)(next)); }"};
    const std::array<const baton_source*, 2> sources{&source};
    const std::array<const char*, 2> effects{"count"};
    auto settings = sized<baton_settings>();
    settings.flags = BATON_HOST_MEMORY | BATON_TIME_KERNELS;
    settings.sources = sources.data();
    settings.effects = effects.data();
    settings.format = settings.out_format = BATON_RGBA32F;
    const Owner pipeline = create(settings);
    const auto frame = [&] {
        const std::array<float, 4> in{};
        std::array<float, 4> out{};
        EXPECT_EQ(baton_process_memory(pipeline.get(), in.data(), 0, out.data(), 0, 1, 1, nullptr),
                  BATON_OK);
        return out[0];
    };
    EXPECT_EQ(frame(), 1);
    ASSERT_EQ(baton_hold_state(pipeline.get(), 1), BATON_OK);
    const float held = frame();
    EXPECT_EQ(frame(), held);
    ASSERT_EQ(baton_hold_state(pipeline.get(), 0), BATON_OK);
    EXPECT_EQ(frame(), 2);
    const baton_timings* timings = nullptr;
    ASSERT_EQ(baton_get_timings(pipeline.get(), &timings), BATON_OK);
    ASSERT_NE(timings->kernels[0], nullptr);
    EXPECT_THAT(timings->kernels[0]->stages, HasSubstr("count"));
}

TEST(CInterface, RunsLentFramesWithInputsSourcesAndALog) {
    working_modes();
    const std::string text = showing("mask");
    const baton_source source{sizeof source, "show", text.c_str()};
    const baton_input mask{sizeof mask, "mask", BATON_RGBA32F, 0, 0, 0, {}, nullptr};
    const std::array<const baton_source*, 2> sources{&source};
    const std::array<const baton_input*, 2> inputs{&mask};
    const std::array<const char*, 3> effects{"show", "exposure"};
    std::string log;
    auto settings = sized<baton_settings>();
    settings.effects = effects.data();
    settings.sources = sources.data();
    settings.inputs = inputs.data();
    settings.out_format = BATON_RGBA32F;
    settings.log = [](const char* message, void* data) {
        *static_cast<std::string*>(data) += message;
    };
    settings.log_data = &log;
    const Owner pipeline = create(settings);
    const baton_state* state = nullptr;
    ASSERT_EQ(baton_get_state(pipeline.get(), &state), BATON_OK);
    EXPECT_THAT(log, HasSubstr(fmt::format("{} on {}", state->mode->sync, state->device)));

    const baton_canvas* canvas = nullptr;
    const baton_result* result = nullptr;
    const baton_time time{sizeof time, 0, 0, 41};
    ASSERT_EQ(baton_begin(pipeline.get(), 6, 4, &time, &canvas), BATON_OK);
    EXPECT_STREQ(canvas->inputs[0]->name, "mask");
    EXPECT_EQ(canvas->inputs[1], nullptr);
    glClearNamedFramebufferfv(canvas->framebuffer, GL_COLOR, canvas->inputs[0]->attachment,
                              std::array{3.0F, 0.0F, 0.0F, 1.0F}.data());
    EXPECT_EQ(baton_set_int(pipeline.get(), "exposure", "stops", 2), BATON_OK);
    ASSERT_EQ(baton_end(pipeline.get(), &result), BATON_OK);
    EXPECT_EQ(result->frame, 41);
    EXPECT_EQ(result->format, BATON_RGBA32F);
    EXPECT_NEAR(
        at(gl::read_image(result->texture, Format::rgba32f, {result->width, result->height}), 5,
           3)[0],
        12, 1e-5);
}

TEST(CInterface, PresetsAndReflectionFollowTheValues) {
    baton_preset* preset = nullptr;
    ASSERT_EQ(baton_preset_parse("version = 1\n[[effects]]\nname = 'exposure'\nvalues.stops = 1",
                                 nullptr, &preset),
              BATON_OK);
    const std::array<const char*, 2> effects{"tonemap:curve=clip"};
    auto settings = sized<baton_settings>();
    settings.preset = preset;
    settings.effects = effects.data();
    settings.flags = BATON_HOST_MEMORY;
    settings.format = settings.out_format = BATON_RGBA32F;
    const Owner pipeline = create(settings);
    baton_preset_destroy(preset);
    std::array pixels{0.1F, 0.2F, 0.7F, 1.0F};
    ASSERT_EQ(
        baton_process_memory(pipeline.get(), pixels.data(), 0, pixels.data(), 0, 1, 1, nullptr),
        BATON_OK);
    EXPECT_THAT(pixels, testing::Pointwise(testing::FloatNear(1e-6), {0.2, 0.4, 1.0, 1.0}));

    EXPECT_EQ(baton_set_float(pipeline.get(), "exposure", "stops", -0.5), BATON_OK);
    const baton_effect* const* steps = nullptr;
    ASSERT_EQ(baton_steps(pipeline.get(), &steps), BATON_OK);
    EXPECT_EQ(*steps[0]->parameters[0]->value, -0.5);
    const baton_parameter& curve = *steps[1]->parameters[0];
    EXPECT_EQ(curve.kind, BATON_CHOICE);
    EXPECT_STREQ(curve.choices[static_cast<int>(*curve.value)], "clip");
    EXPECT_STREQ(curve.choices[static_cast<int>(*curve.initial)], "agx");
    EXPECT_EQ(steps[2], nullptr);
    const char* text = nullptr;
    ASSERT_EQ(baton_preset_of(pipeline.get(), &preset), BATON_OK);
    ASSERT_EQ(baton_preset_text(preset, nullptr, &text), BATON_OK);
    EXPECT_THAT(text, HasSubstr("stops = -0.5"));
    baton_preset_destroy(preset);

    const baton_effect* const* all = nullptr;
    ASSERT_EQ(baton_effects(nullptr, &all), BATON_OK);
    for (const std::string& name : effect_names()) EXPECT_EQ((*all++)->name, name);
    const baton_mode* const* modes = nullptr;
    ASSERT_EQ(baton_modes(pipeline.get(), 0, &modes), BATON_OK);
    std::set<std::string> usable;
    for (; *modes != nullptr; ++modes) {
        if (*(*modes)->obstacle == '\0') usable.insert((*modes)->backend);
    }
    EXPECT_THAT(usable, testing::Contains("opencl"));
}

TEST(CInterface, WrongUseGivesAStatusAndItsCause) {
    working_modes();
    const baton_canvas* canvas = nullptr;
    const baton_effect* const* steps = nullptr;
    const char* text = nullptr;
    for (const baton_status status :
         {baton_end(nullptr, nullptr), baton_begin(nullptr, 1, 1, nullptr, &canvas),
          baton_restart(nullptr), baton_set_float(nullptr, "a", "b", 0),
          baton_present(nullptr, 0, 0, 0, 0, 0), baton_steps(nullptr, &steps),
          baton_create(nullptr, nullptr), baton_configure(nullptr, nullptr),
          baton_preset_text(nullptr, nullptr, &text), baton_set_camera(nullptr, nullptr),
          baton_jitter(0, nullptr)})
        expect_failure(status, BATON_BAD_USAGE, "is NULL");
    baton_destroy(nullptr);

    // A later release's struct is taken if its new members are left alone.
    struct Later {
        baton_settings known;
        std::size_t more;
    } later{sized<baton_settings>(), 0};
    later.known.struct_size = sizeof later;
    const Owner pipeline = create(later.known);
    later.more = 1;
    expect_failure(baton_configure(pipeline.get(), &later.known), BATON_BAD_USAGE,
                   "this release of baton lacks");
    baton_settings settings{};
    expect_failure(baton_configure(pipeline.get(), &settings), BATON_BAD_USAGE, "struct_size is 0");
    const std::array<const char*, 2> effects{"blurr"};
    settings = sized<baton_settings>();
    settings.effects = effects.data();
    expect_failure(baton_configure(pipeline.get(), &settings), BATON_BAD_INPUT,
                   "did you mean 'blur'");
    settings.effects = nullptr;
    settings.device = "no such device";
    expect_failure(baton_configure(pipeline.get(), &settings), BATON_UNAVAILABLE, "has no device");
    settings.gl_loader = [](const char*) -> void* { return nullptr; };
    baton_pipeline* other = pipeline.get();
    expect_failure(baton_create(&settings, &other), BATON_BAD_USAGE, "the GL loader");
    EXPECT_EQ(other, nullptr);
    expect_failure(baton_end(pipeline.get(), nullptr), BATON_BAD_USAGE, "needs a begin()");
    ASSERT_EQ(baton_begin(pipeline.get(), 2, 2, nullptr, &canvas), BATON_OK);
    const baton_canvas* second = nullptr;
    expect_failure(baton_begin(pipeline.get(), 2, 2, nullptr, &second), BATON_BAD_USAGE,
                   "between begin() and end()");
    EXPECT_EQ(baton_end(pipeline.get(), nullptr), BATON_OK);
    expect_failure(baton_process(pipeline.get(), 9999, 0, nullptr, nullptr), BATON_BAD_USAGE,
                   "not a texture");
    EXPECT_EQ(
        baton_process(pipeline.get(), texture_of(GL_RGBA8, {3, 3}).get(), 0, nullptr, nullptr),
        BATON_OK);
}

}  // namespace
}  // namespace baton::test
