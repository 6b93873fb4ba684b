// A stop's caption, with its figures beside those of an earlier stop.
#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

void compare(const Stop& stop, const Recording& now, const Recording& before) {
    using trace::Figures;
    if (!ImGui::BeginTable("figures", 3)) return;
    for (const float fraction : {3.0F, 5.0F, 2.0F})
        ImGui::TableSetupColumn(nullptr, ImGuiTableColumnFlags_WidthStretch, fraction);
    const auto cell = [](const std::string& text, ImU32 colour) {
        ImGui::TableNextColumn();
        wrapped(text, colour);
    };
    const bool has_before = !before.title.empty();
    cell("medians", quiet);
    cell(has_before ? "before: " + (before.stop.empty() ? before.title : before.stop) : "", quiet);
    cell(has_before ? "after" : "this stop", quiet);
    for (const auto& [name, figure] : {std::pair{"frame to frame", &Figures::frame},
                                       {"latency", &Figures::latency},
                                       {"kernels", &Figures::kernels},
                                       {"the host waits", &Figures::host_waits},
                                       {"copied", &Figures::bytes_copied}}) {
        const auto formatted = [member = figure](const Recording& recording) {
            const double value = recording.figures.*member;
            return member == &Figures::bytes_copied ? fmt::format("{:.1f} MB", value / 1e6)
                                                    : format_time(value) + " ms";
        };
        const bool stands_out = figure == stop.figure;
        cell(name, stands_out ? accent : quiet);
        cell(has_before ? formatted(before) : "", stands_out ? accent : quiet);
        cell(formatted(now), stands_out ? accent : ImGui::GetColorU32(ImGuiCol_Text));
    }
    ImGui::EndTable();
}

}  // namespace

void tour_view(App& app) {
    const float em = ImGui::GetFontSize();
    const Stop& stop = app.tour.stops[app.tour.position];
    ImGui::SetNextWindowPos({0.6F * em, 0.6F * em});
    ImGui::SetNextWindowSize({std::min(31 * em, ImGui::GetIO().DisplaySize.x - 1.2F * em), 0});
    ImGui::Begin("tour", nullptr, fixed_window | ImGuiWindowFlags_NoScrollbar);
    large_text(stop.title, accent);
    wrapped(stop.caption);
    ImGui::Spacing();
    const Settings& running = app.studio.live.pipeline.settings();
    const bool arrived = running.mode == stop.mode && running.in_flight == stop.in_flight &&
                         running.schedule == stop.schedule;
    if (!arrived || !app.profiler.is_current()) {
        wrapped(app.studio.live.status.building
                    ? "Compiling; the timeline still shows the last stop."
                : arrived ? "Recording..."
                          : "This stop could not be set up.",
                quiet);
    } else {
        compare(stop, app.profiler.latest, app.timeline.pinned);
    }
    ImGui::Spacing();
    const std::string place = fmt::format("{} of {}    arrow keys; Esc leaves",
                                          app.tour.position + 1, app.tour.stops.size());
    const bool back =
        choice("Back", false, app.tour.position == 0 ? "This is the first stop." : "", 5 * em);
    ImGui::SameLine();
    const bool next = choice(app.tour.position + 1 == std::ssize(app.tour.stops) ? "End" : "Next",
                             true, "", 5 * em);
    ImGui::SameLine(0, em);
    wrapped(place, quiet);
    ImGui::End();
    if (back || next) move_tour(app, next ? 1 : -1);
}

}  // namespace baton::ui
