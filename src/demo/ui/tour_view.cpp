// A stop's caption, with its figures beside those of an earlier stop.
#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

void compare(const Stop& stop, const Recording& now, const Recording& before) {
    using trace::Figures;
    if (!ImGui::BeginTable("figures", 3)) return;
    for (const float fraction : {3.0F, 4.5F, 2.5F})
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
        cell(formatted(now), stands_out ? accent : text_colour);
    }
    ImGui::EndTable();
}

void figures(App& app, const Stop& stop) {
    const LivePipeline& live = app.studio.live;
    const bool arrived = stop.runs_with(live.pipeline.settings());
    if (!app.tour.has_entered()) {
        wrapped(stop.look.empty() ? "Switching..." : "The library is compiling its own kernels...",
                quiet);
    } else if (live.status.building) {
        wrapped(fmt::format("Compiling, {:.0f}% done. The timeline still shows the previous stop.",
                            100 * live.status.built),
                quiet);
    } else if (!arrived || !app.profiler.is_current()) {
        wrapped(arrived ? "Recording..." : "This stop could not be set up.", quiet);
    } else {
        compare(stop, app.profiler.typical, app.timeline.pinned);
    }
}

/// Gives the number of stops to move by.
int buttons(const Tour& tour) {
    const float em = ImGui::GetFontSize();
    const bool back =
        choice("Back", false, tour.position == 0 ? "This is the first stop." : "", 5 * em);
    ImGui::SameLine();
    const bool next =
        choice(tour.position + 1 == std::ssize(tour.stops) ? "End" : "Next", true, "", 5 * em);
    ImGui::SameLine(0, em);
    wrapped(fmt::format("{} of {}    arrow keys; Esc leaves", tour.position + 1, tour.stops.size()),
            quiet);
    return next ? 1 : back ? -1 : 0;
}

}  // namespace

float tour_view(App& app) {
    const float em = ImGui::GetFontSize();
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const Stop& stop = app.tour.stops[app.tour.position];
    // In a low window the figures stand beside the caption, and leave room for the timeline.
    const bool is_wide = screen.y < 42 * em && screen.x > 50 * em;
    ImGui::SetNextWindowPos({0.6F * em, 0.6F * em});
    ImGui::SetNextWindowSize({std::min((is_wide ? 58.0F : 31.0F) * em, screen.x - 1.2F * em), 0});
    ImGui::Begin("tour", nullptr, fixed_window | ImGuiWindowFlags_NoScrollbar);
    int move = 0;
    if (ImGui::BeginTable("parts", is_wide ? 2 : 1)) {
        ImGui::TableNextColumn();
        large_text(stop.title, accent);
        ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - em);
        ImGui::TextUnformatted(stop.caption.c_str());
        ImGui::PopTextWrapPos();
        ImGui::TableNextColumn();
        figures(app, stop);
        move = buttons(app.tour);
        ImGui::EndTable();
    }
    const float bottom = ImGui::GetCursorScreenPos().y + ImGui::GetStyle().WindowPadding.y;
    ImGui::End();
    if (move != 0) move_tour(app, move);
    return bottom;
}

}  // namespace baton::ui
