// The window's chains, and its time.
#include <algorithm>

#include "demo/ui/keying.hpp"
#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {

static void time_row(App& app) {
    if (ImGui::Button(app.studio.playback.paused ? "Play" : "Pause", {4 * ImGui::GetFontSize(), 0}))
        app.studio.playback.paused = !app.studio.playback.paused;
    const video::Timeline* clip = app.studio.playback.clip();
    for (const int by : {-1, 1}) {
        ImGui::SameLine(0, 2);
        if (ImGui::ArrowButton(by < 0 ? "back" : "on", by < 0 ? ImGuiDir_Left : ImGuiDir_Right))
            app.studio.playback.step(by);
        tooltip("Step one frame");
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-1);
    auto seconds = static_cast<float>(app.studio.playback.time.seconds);
    const float length = clip != nullptr ? static_cast<float>(clip->seconds(clip->count()))
                                         : 180 * std::max(std::ceil(seconds / 180), 1.0F);
    const std::string text = clip != nullptr
                                 ? fmt::format("%.2f s, frame {}", app.studio.playback.time.index)
                                 : "%.2f s";
    if (ImGui::SliderFloat("##time", &seconds, 0, length, text.c_str(),
                           ImGuiSliderFlags_NoRoundToFormat))
        app.studio.playback.seek(seconds);
    mark_keys(app.studio.loaded.preset, length);
    tooltip("Seeking starts particles and adaptation afresh.");
    if (clip != nullptr) ImGui::Checkbox("Loop", &app.studio.playback.looping);
    if (app.studio.loaded.preset.camera)
        edit_camera_keys(app.studio.loaded.preset, app.studio.playback.time.seconds);
}

void effects_tab(App& app) {
    Preset& preset = app.studio.loaded.preset;
    time_row(app);
    ChainEditor::Sources sources{
        .describe =
            [&](const std::string& effect) { return app.studio.live.pipeline.describe(effect); },
        .addable =
            [&](bool deformers) {
                std::vector names = (deformers ? deformer_names
                                               : effect_names)(app.studio.live.pipeline.settings());
                if (!deformers)
                    names.insert(names.end(), app.studio.extra_effects.begin(),
                                 app.studio.extra_effects.end());
                return names;
            },
        .add_folder =
            [&] {
                app.studio.messages.attempt([&] {
                    app.chooser.ask(FileChooser::Purpose::folder, "A folder of effects",
                                    [&app](const Path& folder) { open_file(app.studio, folder); });
                });
            },
        .seconds = app.studio.playback.time.seconds};
    for (const auto& layer : preset.layers) sources.layers.insert(layer.first);
    if (preset.effects) app.tabs.chain_editor.draw(*preset.effects, false, sources);
    if (!app.studio.loaded.scene->mesh || !preset.deformers) return;
    heading("Geometry");
    app.tabs.chain_editor.draw(*preset.deformers, true, sources);
    label("iterations", "How often steps such as smooth repeat.");
    ImGui::SliderInt("##iterations", &preset.iterations, 1, 50, "%d", ImGuiSliderFlags_AlwaysClamp);
}

}  // namespace baton::ui
