// The window's chains, and its time.
#include <algorithm>

#include "demo/ui/keying.hpp"
#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {

void Panel::time_row() {
    if (ImGui::Button(studio_.paused ? "Play" : "Pause", {4 * ImGui::GetFontSize(), 0}))
        studio_.paused = !studio_.paused;
    const video::Timeline* clip = studio_.timeline();
    for (const int by : {-1, 1}) {
        ImGui::SameLine(0, 2);
        if (ImGui::ArrowButton(by < 0 ? "back" : "on", by < 0 ? ImGuiDir_Left : ImGuiDir_Right))
            studio_.step(by);
        tooltip("Step one frame");
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-1);
    auto seconds = static_cast<float>(studio_.time.seconds);
    const float length = clip != nullptr ? static_cast<float>(clip->seconds(clip->count()))
                                         : 180 * std::max(std::ceil(seconds / 180), 1.0F);
    const std::string text =
        clip != nullptr ? fmt::format("%.2f s, frame {}", studio_.time.index) : "%.2f s";
    if (ImGui::SliderFloat("##time", &seconds, 0, length, text.c_str(),
                           ImGuiSliderFlags_NoRoundToFormat))
        studio_.seek(seconds);
    mark_keys(studio_.show.preset, length);
    tooltip("Seeking starts particles and adaptation afresh.");
    if (clip != nullptr) ImGui::Checkbox("Loop", &studio_.looping);
    if (studio_.show.preset.camera) edit_camera_keys(studio_.show.preset, studio_.time.seconds);
}

void Panel::effects_tab() {
    Preset& preset = studio_.show.preset;
    time_row();
    const ChainEditor::Sources sources{
        .describe = [&](const std::string& effect) { return studio_.pipeline.describe(effect); },
        .addable =
            [&](bool deformers) {
                std::vector names =
                    (deformers ? deformer_names : effect_names)(studio_.pipeline.settings());
                if (!deformers)
                    names.insert(names.end(), studio_.shelf.begin(), studio_.shelf.end());
                return names;
            },
        .add_folder =
            [&] {
                studio_.attempt([&] {
                    chooser.ask(FileChooser::Purpose::folder, "A folder of effects",
                                [this](const Path& folder) { studio_.open(folder); });
                });
            },
        .seconds = studio_.time.seconds};
    if (preset.effects) chain_editor_.draw(*preset.effects, false, sources);
    if (!studio_.show.scene->mesh || !preset.deformers) return;
    heading("Geometry");
    chain_editor_.draw(*preset.deformers, true, sources);
    label("iterations", "How often steps such as smooth repeat.");
    ImGui::SliderInt("##iterations", &preset.iterations, 1, 50, "%d", ImGuiSliderFlags_AlwaysClamp);
}

}  // namespace baton::ui
