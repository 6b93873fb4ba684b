// Setting keys from the panel's rows, with a mouse and no window.
#include "demo/ui/keying.hpp"

#include <imgui.h>

#include "support/support.hpp"

namespace baton::test {
namespace {

/// Draws one row in each frame, and clicks on it.
class PanelRow {
public:
    explicit PanelRow(std::function<void()> draw) : draw_(std::move(draw)) {
        ImGuiIO& io = ImGui::GetIO();
        io.DisplaySize = {400, 300};
        io.IniFilename = nullptr;
        io.Fonts->Build();
        frame();
        frame();
    }

    void click_diamond(ImGuiMouseButton button = ImGuiMouseButton_Left) {
        click(6.2F * ImGui::GetFontSize() + 5, button);
    }
    void click_end_of_slider() { click(last_item_.x - 1, ImGuiMouseButton_Left); }

private:
    void click(float x, ImGuiMouseButton button) {
        ImGuiIO& io = ImGui::GetIO();
        io.MousePos = {x, last_item_.y - 5};
        frame();
        for (const bool down : {true, false}) {
            io.MouseDown[button] = down;
            frame();
        }
    }

    void frame() {
        // So slow that no two clicks are a double one.
        ImGui::GetIO().DeltaTime = 1;
        ImGui::NewFrame();
        ImGui::SetNextWindowPos({0, 0});
        ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
        ImGui::Begin("panel", nullptr, ImGuiWindowFlags_NoDecoration);
        draw_();
        last_item_ = ImGui::GetItemRectMax();
        ImGui::End();
        ImGui::Render();
    }

    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context_{ImGui::CreateContext(),
                                                                    ImGui::DestroyContext};
    std::function<void()> draw_;
    ImVec2 last_item_;
};

Key smooth_key(double seconds, double value) {
    return {seconds, {value}, Key::Ease::smooth};
}

TEST(Keying, SetsChangesAndRemovesTheKeysOfAValue) {
    const ParameterInfo stops = describe_effect("exposure").parameters.at(0);
    Step step{"exposure", {{"stops", "2"}}};
    std::optional<double> now = 3;
    PanelRow row([&] { ui::edit_keyed(step, stops, now); });
    row.click_diamond();
    EXPECT_EQ(step.keys, (Keys{{"stops", {smooth_key(3, 2)}}}));

    now = 1;
    row.click_end_of_slider();
    EXPECT_EQ(step.keys, (Keys{{"stops", {smooth_key(1, 8), smooth_key(3, 2)}}}));
    const Preset saved{.effects = Chain{step}};
    EXPECT_EQ(parse_preset(spell_preset(saved, ""), "saved").effects.value().at(0).keys, step.keys);

    // A new key takes the value that the row shows, so the picture does not jump.
    now = 2;
    row.click_diamond();
    EXPECT_EQ(step.keys.at("stops").at(1), smooth_key(2, 5));
    row.click_diamond();
    EXPECT_EQ(step.keys.at("stops").size(), 2U);
    row.click_diamond(ImGuiMouseButton_Right);
    EXPECT_TRUE(step.keys.empty());

    // With no keys, or where there is no time, an edit sets a plain value.
    step.values.clear();
    row.click_end_of_slider();
    EXPECT_EQ(step, (Step{"exposure", {{"stops", "8"}}}));
    step = {"exposure"};
    step.keys["stops"] = {smooth_key(0, 1)};
    now.reset();
    row.click_end_of_slider();
    EXPECT_EQ(step, (Step{"exposure", {{"stops", "8"}}}));
}

TEST(Keying, KeysTheCameraWhereItsOrbitHasBroughtIt) {
    Preset preset{.camera = Camera{.yaw = 10, .distance = 7, .orbit = 5}};
    double now = 4;
    PanelRow row([&] { ui::edit_camera_keys(preset, now); });
    row.click_diamond();
    EXPECT_EQ(preset.camera.value().orbit, 0);
    EXPECT_EQ(preset.camera_keys.at("yaw"), std::vector{smooth_key(4, 30)});

    now = 6;
    preset.camera.value().distance = 9;
    row.click_diamond();
    EXPECT_EQ(value_at(preset.camera_keys.at("distance"), 5), std::vector{8.0});
    row.click_diamond();
    EXPECT_EQ(preset.camera_keys.at("distance"), std::vector{smooth_key(4, 7)});
    row.click_diamond(ImGuiMouseButton_Right);
    EXPECT_TRUE(preset.camera_keys.empty());
}

}  // namespace
}  // namespace baton::test
