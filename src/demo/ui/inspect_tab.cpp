// Comparing and measuring the picture.
#include <algorithm>

#include "core/format.hpp"
#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

void histogram(const Readings& readings) {
    constexpr std::array<ImU32, 3> colours{IM_COL32(255, 90, 90, 255), IM_COL32(90, 230, 120, 255),
                                           IM_COL32(100, 150, 255, 255)};
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{ImGui::GetContentRegionAvail().x, 6 * ImGui::GetFontSize()};
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(at, {at.x + size.x, at.y + size.y}, well);
    std::uint32_t tallest = 1;
    for (const auto& bins : readings.bins) tallest = std::max(tallest, std::ranges::max(bins));
    for (std::size_t channel = 0; channel < colours.size(); ++channel) {
        std::array<ImVec2, 64> points;
        for (std::size_t bin = 0; bin < points.size(); ++bin) {
            const float left = at.x + size.x * static_cast<float>(bin) / 64;
            const float height = std::sqrt(static_cast<float>(readings.bins[channel][bin]) /
                                           static_cast<float>(tallest));
            points[bin] = {left + size.x / 128, at.y + size.y * (1 - 0.97F * height)};
            list.AddRectFilled({left, points[bin].y}, {left + size.x / 64, at.y + size.y},
                               faded(colours[channel], 48));
        }
        list.AddPolyline(points.data(), points.size(), colours[channel], 0,
                         ImGui::GetFontSize() / 12);
    }
    ImGui::Dummy(size);
    tooltip(
        "The result's display values, from black to white. Heights are square roots of the "
        "counts.");
}

void pixel_row(const char* name, const std::array<float, 4>& p, Format format) {
    label(name, is_encoded(format) ? "sRGB-encoded, from 0 to 255." : "Linear light.");
    code_text(is_encoded(format)
                  ? fmt::format("{:6.0f} {:6.0f} {:6.0f} {:6.0f}", 255 * p[0], 255 * p[1],
                                255 * p[2], 255 * p[3])
                  : fmt::format("{:6.4g} {:6.4g} {:6.4g} {:6.3g}", p[0], p[1], p[2], p[3]),
              quiet, false);
}

void layer_menu(Studio& studio) {
    ShownLayer& shown = studio.live.base.shown;
    label("layer", "Any layer that an effect reads or writes, as that effect leaves it.");
    const std::string name = shown.step.empty() ? "the result" : shown.step + ": " + shown.layer;
    if (begin_menu_box("##layer", name, ImGuiComboFlags_HeightLarge)) {
        if (ImGui::Selectable("the result")) shown = {};
        std::vector<StepInfo> steps = studio.live.pipeline.steps();
        steps.resize(studio.loaded.preset.effects.value_or(Chain{}).size());
        for (const StepInfo& step : steps) {
            if (!ImGui::BeginMenu(step.address.c_str(), step.enabled)) continue;
            for (const std::string& layer : step.effect.all_layers) {
                if (ImGui::Selectable(layer.c_str())) shown = {step.address, layer};
            }
            ImGui::EndMenu();
        }
        ImGui::EndCombo();
    }
    if (shown.step.empty()) return;
    label("brightness",
          "The layer's values are multiplied by this. A negative one shows what is below 0.");
    auto gain = static_cast<float>(shown.gain);
    if (ImGui::SliderFloat("##brightness", &gain, -100, 100, "%.3f",
                           ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp))
        shown.gain = gain;
}

}  // namespace

void inspect_tab(App& app) {
    using View = Viewer::View;
    app.tabs.inspecting = true;
    const Settings& settings = app.studio.live.pipeline.settings();
    const float third =
        (ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 3;
    for (const auto& [name, view] : {std::pair{"result", View::result},
                                     {"wipe", View::wipe},
                                     {"difference", View::difference}}) {
        if (view != View::result) ImGui::SameLine();
        const bool lost = view != View::result && app.studio.live.status.in_place;
        if (choice(name, app.viewer.view == view,
                   lost ? "The frame is processed in place, so it is gone." : "", third))
            app.viewer.view = view;
    }
    if (app.viewer.view == View::difference) {
        label("against");
        if (begin_menu_box("##other", app.viewer.other_mode.name(), ImGuiComboFlags_HeightLarge)) {
            for (const ModeInfo& each : app.studio.live.pipeline.modes()) {
                if (each.obstacle.empty() && ImGui::Selectable(each.mode.name().c_str()))
                    app.viewer.other_mode = each.mode;
            }
            ImGui::EndCombo();
        }
        label("gain", "The difference is multiplied by this before it is shown.");
        ImGui::SliderFloat("##gain", &app.viewer.gain, 1, 255, "%.0f",
                           ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
        label("largest error");
        const float largest = app.viewer.readings.largest_difference;
        wrapped(is_encoded(settings.out_format) ? fmt::format("{:.0f} of 255", 255 * largest)
                                                : fmt::format("{:.3g}", largest),
                largest > 0 ? accent : text_colour);
    }
    layer_menu(app.studio);
    histogram(app.viewer.readings);
    label("pixel", "Under the cursor, counted from the bottom left.");
    wrapped(app.viewer.cursor
                ? fmt::format("{}, {}", (*app.viewer.cursor)[0], (*app.viewer.cursor)[1])
                : "point at the picture");
    if (app.viewer.cursor) {
        pixel_row("before", app.viewer.readings.drawn_pixel, settings.format);
        pixel_row("after", app.viewer.readings.result_pixel, settings.out_format);
    }
    label("zoom", "Ctrl+wheel zooms, a right drag pans, and 0 fits the picture again.");
    ImGui::SliderFloat("##zoom", &app.viewer.zoom, 0.25F, 64, "%.2f",
                       ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
}

}  // namespace baton::ui
