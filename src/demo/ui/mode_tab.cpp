// The device, the schedule, what the route does, and every mode's measurement.
#include <algorithm>

#include "core/limits.hpp"
#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {

/// Frame time to the right and latency upwards, so the best is at the bottom left.
static const ModeTimings::Entry* timings_chart(App& app) {
    const float em = ImGui::GetFontSize();
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{ImGui::GetContentRegionAvail().x, 9 * em};
    const double slowest = 1.1 * app.timings.finished.back().frame.median;
    const double latest =
        1.25 * std::ranges::max(app.timings.finished, {}, &ModeTimings::Entry::latency).latency;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(at, {at.x + size.x, at.y + size.y}, well);
    list.AddText({at.x + em / 4, at.y}, quiet,
                 fmt::format("up: latency, to {} ms", format_time(latest)).c_str());
    const std::string across = fmt::format("right: time, to {} ms", format_time(slowest));
    list.AddText({at.x + size.x - ImGui::CalcTextSize(across.c_str()).x - em / 4, at.y}, quiet,
                 across.c_str());
    ImGui::InvisibleButton("chart", size);
    const ModeTimings::Entry* hovered = nullptr;
    for (const ModeTimings::Entry& entry : app.timings.finished) {
        const ImVec2 dot{at.x + size.x * static_cast<float>(entry.frame.median / slowest),
                         at.y + size.y * static_cast<float>(1 - entry.latency / latest)};
        const ImU32 colour = colour_of(entry.mode.backend);
        entry.in_flight > 1 ? list.AddCircle(dot, em / 3.5F, colour, 0, em / 8)
                            : list.AddCircleFilled(dot, em / 3.5F, colour);
        if (ImGui::IsMouseHoveringRect({dot.x - em / 2, dot.y - em / 2},
                                       {dot.x + em / 2, dot.y + em / 2}))
            hovered = &entry;
    }
    return hovered;
}

static void measurements(App& app) {
    ImGui::Spacing();
    if (choice(app.timings.left() > 0 ? fmt::format("Measuring, {} to go", app.timings.left())
                                      : "Measure the modes",
               false, "", -1) &&
        app.timings.left() == 0)
        app.timings.start();
    tooltip("Times this chain in each mode, on a grey frame of this size. Key: M.");
    if (app.timings.finished.empty()) return;
    const auto name_of = [](const ModeTimings::Entry& entry) {
        return title_of({entry.mode}, {.in_flight = entry.in_flight});
    };
    const auto offer = [&](const ModeTimings::Entry& entry) {
        tooltip(fmt::format("{}\n{} ms a frame ({} to {}), {} ms of latency\nClick to use it.",
                            name_of(entry), format_time(entry.frame.median),
                            format_time(entry.frame.low), format_time(entry.frame.high),
                            format_time(entry.latency)));
        if (!ImGui::IsItemClicked()) return;
        app.studio.live.choose(entry.mode);
        app.studio.live.base.in_flight = entry.in_flight;
    };
    if (const ModeTimings::Entry* hovered = timings_chart(app)) offer(*hovered);
    for (const ModeTimings::Entry& entry : app.timings.finished) {
        bar(name_of(entry), format_time(entry.frame.median) + " ms",
            entry.frame.median / app.timings.finished.back().frame.median,
            colour_of(entry.mode.backend));
        offer(entry);
    }
    for (const std::string& failure : app.timings.failures) wrapped(failure, quiet);
}

void mode_tab(App& app) {
    app.tabs.wants_times = true;
    Settings& base = app.studio.live.base;
    const PipelineStatus& status = app.studio.live.status;
    label("device");
    if (begin_menu_box("##device", status.device)) {
        int index = 0;
        for (const std::string& device : app.studio.live.pipeline.devices(status.mode.backend)) {
            if (ImGui::Selectable(fmt::format("{}: {}", index, device).c_str(),
                                  device == status.device)) {
                base.device = std::to_string(index);
                base.mode = {status.mode.backend};
            }
            ++index;
        }
        ImGui::EndCombo();
    }
    tooltip(
        fmt::format("{}\n{}\nOpenGL runs on {}", status.device, status.driver, status.gl_renderer));
    if (!status.detail.empty()) wrapped("Using " + status.detail, quiet);

    label("in flight", "More frames in flight share the cost of a hand-over, and arrive later.");
    ImGui::SliderInt("##depth", &base.in_flight, 1, limits::frames_in_flight, "%d",
                     ImGuiSliderFlags_AlwaysClamp);
    label("tiles",
          "A filter reads its neighbours from a tile in shared memory, or straight from memory.");
    constexpr std::array<std::optional<bool>, 3> tiles{std::nullopt, true, false};
    auto chosen = static_cast<int>(std::ranges::find(tiles, base.schedule.tiles) - tiles.begin());
    if (ImGui::Combo("##tiles", &chosen, "where they pay\0always\0never\0"))
        base.schedule.tiles = tiles.at(chosen);
    label("");
    ImGui::Checkbox("fuse kernels", &base.schedule.fuse);
    tooltip("Join neighbouring passes into one kernel. The picture changes only within rounding.");
    ImGui::SameLine();
    ImGui::Checkbox("vsync", &app.switches.vsync);
    tooltip("Wait for the display. Key: V.");
    if (app.studio.loaded.scene->mesh) {
        label("size", "The frame's size against the window's.");
        ImGui::Checkbox("auto", &app.pace.automatic_scale);
        ImGui::SameLine();
        ImGui::SetNextItemWidth(-1);
        if (ImGui::SliderFloat("##scale", &app.pace.render_scale, 0.2F, 1, "%.2f",
                               ImGuiSliderFlags_AlwaysClamp))
            app.pace.automatic_scale = false;
        label("");
        ImGui::Checkbox("dynamic resolution", &app.pace.upscales);
        tooltip(
            "A temporal upscale takes each frame to the window's size, in place of stretching it. "
            "The size can then change in every frame, with no pause and no jump.");
    }
    route_view(app);
    measurements(app);
}

}  // namespace baton::ui
