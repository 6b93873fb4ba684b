// The panel's frame: menus, the frame graph and the tabs.
#include "demo/ui/panel.hpp"

#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>

#include "core/error.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {

float panel_width() {
    return 23 * ImGui::GetFontSize();
}

float covered(const App& app, float needed) {
    return app.switches.visible && ImGui::GetIO().DisplaySize.x - panel_width() >= needed
               ? panel_width()
               : 0;
}

static void menus(App& app) {
    if (!ImGui::BeginMenuBar()) return;
    if (ImGui::BeginMenu("File")) {
        if (ImGui::MenuItem("Open...", "Ctrl+O")) ask_to_open(app);
        if (ImGui::MenuItem("Save a preset...", "Ctrl+S")) ask_to_save(app);
        const bool shown = app.studio.loaded.preset.scene.ends_with(".png");
        const std::string screenshot =
            shown ? app.studio.loaded.preset.scene : app.last_screenshot.string();
        if (ImGui::MenuItem("Restore a screenshot's preset", nullptr, false, !screenshot.empty()))
            use_preset(app.studio, screenshot);
        tooltip("From the PNG that is open; else from the last screenshot.");
        ImGui::Separator();
        if (ImGui::MenuItem("Screenshot", "F12")) app.switches.shot = Shot::picture;
        if (ImGui::MenuItem("Screenshot with the panel", "Shift+F12"))
            app.switches.shot = Shot::with_panel;
        if (ImGui::MenuItem("Screenshot as linear EXR", "Ctrl+F12"))
            app.switches.shot = Shot::linear;
        if (ImGui::MenuItem("Record a video", "F9", app.recorder.is_recording()))
            toggle_recording(app);
        ImGui::Separator();
        app.switches.quit |= ImGui::MenuItem("Quit", "Ctrl+Q");
        ImGui::EndMenu();
    }
    if (ImGui::BeginMenu("Edit")) {
        if (ImGui::MenuItem("Undo", "Ctrl+Z", false, app.studio.edits.can_undo(false)))
            app.studio.edits.undo(app.studio.loaded.preset, false);
        if (ImGui::MenuItem("Redo", "Ctrl+Y", false, app.studio.edits.can_undo(true)))
            app.studio.edits.undo(app.studio.loaded.preset, true);
        ImGui::EndMenu();
    }
    if (ImGui::BeginMenu("View")) {
        if (ImGui::MenuItem("Take the tour", "F2")) toggle_tour(app);
        ImGui::MenuItem("Timeline", "T", &app.timeline.visible);
        ImGui::MenuItem("Full screen", "F11", &app.switches.full_screen);
        ImGui::MenuItem("Vsync", "V", &app.switches.vsync);
        ImGui::EndMenu();
    }
    if (ImGui::BeginMenu("Scene")) {
        for (const char* name : {"demo", "grid"}) {
            if (ImGui::MenuItem(name, nullptr, app.studio.loaded.preset.scene == name))
                use_scene(app.studio, name);
        }
        ImGui::EndMenu();
    }
    if (ImGui::BeginMenu("Looks")) {
        for (const std::string& name : embedded_names("media")) {
            if (ImGui::MenuItem(name.c_str())) use_preset(app.studio, name);
            if (ImGui::IsItemHovered()) tooltip(load_preset(name).description);
        }
        ImGui::EndMenu();
    }
    app.switches.help ^= ImGui::MenuItem("Help");
    ImGui::EndMenuBar();
}

static void frame_graph(App& app) {
    std::vector<double> totals(app.pace.history.size());
    std::ranges::transform(app.pace.history, totals.begin(), &PastFrame::milliseconds);
    const double frame = app.pace.recent_frame_time();
    if (ImGui::SmallButton("Tour (F2)")) toggle_tour(app);
    ImGui::SameLine();
    if (ImGui::SmallButton("Measure (M)") && app.timings.left() == 0) app.timings.start();
    const std::string rate = app.studio.live.status.building ? "compiling..."
                             : totals.empty()
                                 ? ""
                                 : fmt::format("{:.0f} fps   {:.1f} ms", 1000 / frame, frame);
    ImGui::SameLine(ImGui::GetContentRegionMax().x - ImGui::CalcTextSize(rate.c_str()).x);
    ImGui::TextUnformatted(rate.c_str());

    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{ImGui::GetContentRegionAvail().x, 2.8F * ImGui::GetFontSize()};
    const auto tallest = static_cast<float>(1.25 * percentile(totals, 0.9));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(at, {at.x + size.x, at.y + size.y}, well);
    const auto right_of = [&](std::size_t i) {
        return at.x + size.x * (1 - static_cast<float>(i) / 100);
    };
    for (std::size_t i = 0; i < app.pace.history.size(); ++i) {
        const std::string& title = app.pace.history[i].title;
        list.AddRectFilled(
            {right_of(i + 1),
             at.y + size.y * std::max(1 - app.pace.history[i].milliseconds / tallest, 0.0F)},
            {right_of(i), at.y + size.y}, faded(colour_of(title.substr(0, title.find('/'))), 112));
    }
    float room = at.x + size.x;
    for (std::size_t i = 0; i + 1 < app.pace.history.size(); ++i) {
        if (app.pace.history[i].title == app.pace.history[i + 1].title) continue;
        const float x = right_of(i + 1);
        const char* title = app.pace.history[i].title.c_str();
        const float width = ImGui::CalcTextSize(title).x;
        list.AddLine({x, at.y}, {x, at.y + size.y}, text_colour);
        // The newest title waits at the edge for its line. An older one is whole, or left out.
        const float start = room == at.x + size.x ? std::min(x + 3, room - width) : x + 3;
        if (start + width <= room) list.AddText({start, at.y}, text_colour, title);
        room = std::min(x, start) - 3;
    }
    ImGui::Dummy(size);
    tooltip(
        "The time from each frame to the next. A line marks each switch. The timeline (T) shows "
        "where the time goes.");
}

static void size_remark(const App& app) {
    if (app.pace.render_scale == 1 || !app.studio.loaded.scene->mesh) return;
    const bool is_refined = app.studio.frames.form().size != app.studio.frames.drawn_size();
    wrapped(is_refined && app.studio.playback.paused
                ? "Paused, and drawn again at full size"
                : fmt::format("Drawn at {:.0f}% size{}", 100 * app.pace.render_scale,
                              app.pace.automatic_scale ? ", to keep the frame rate up" : ""),
            quiet);
}

static void close_topmost(App& app) {
    if (ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup))
        return ImGui::ClosePopupsOverWindow(nullptr, false);
    if (std::exchange(app.switches.help, false) || !std::exchange(app.tabs.source, {}).empty())
        return;
    app.timings.is_shown = false;
}

static void side_bar(App& app) {
    const float margin = ImGui::GetFontSize() * 0.6F;
    ImGui::SetNextWindowPos({margin, margin});
    ImGui::SetNextWindowSizeConstraints(
        {panel_width(), 0},
        {panel_width(), std::max(ImGui::GetIO().DisplaySize.y - 2 * margin, margin)});
    ImGui::Begin("baton", nullptr,
                 fixed_window | ImGuiWindowFlags_MenuBar | ImGuiWindowFlags_AlwaysAutoResize |
                     ImGuiWindowFlags_NoBringToFrontOnFocus);
    menus(app);
    mode_bar(app);
    frame_graph(app);
    size_remark(app);
    ImGui::Spacing();
    if (app.studio.loaded.preset.scene == "demo" && !app.studio.live.is_starting() &&
        app.invitation.draw())
        toggle_tour(app);
    app.recovery.draw_offer([&app] { restore_edits(app); });
    if (ImGui::BeginTabBar("tabs")) {
        for (const auto& [name, tab] : {std::pair{"Effects", &effects_tab},
                                        {"Interop", &mode_tab},
                                        {"Inspect", &inspect_tab},
                                        {"Kernels", &kernels_tab}}) {
            if (!ImGui::BeginTabItem(name)) continue;
            tab(app);
            ImGui::EndTabItem();
        }
        ImGui::EndTabBar();
    }
    ImGui::End();
}

/// The tour takes the side bar's place. The help and the source each take all the room beside it.
void draw_panel(App& app) {
    app.tabs.inspecting = app.tabs.wants_times = false;
    if (std::exchange(app.switches.escapes, false)) close_topmost(app);
    const float em = ImGui::GetFontSize();
    const LivePipeline& live = app.studio.live;
    const bool has_error = !app.studio.messages.error.empty();
    const bool tours = app.switches.visible && app.tour.is_on();
    if (app.switches.visible && !tours) side_bar(app);
    const bool shows_source = app.switches.visible && !tours && !app.tabs.source.empty();
    if (app.switches.help || shows_source || !app.switches.visible) {
        if (app.switches.help) {
            help_page(app);
        } else if (shows_source) {
            show_source(app);
        }
        if (has_error) show_messages(app, 0);
        return;
    }

    const float top = tours ? tour_view(app) : 0;
    const float beside = tours ? 0 : covered(app, 20 * em);
    const bool ranks = !tours && app.timings.is_shown;
    // In a low window, the ranking needs the timeline's room.
    const bool has_room = (tours || beside > 0) && !live.is_starting() &&
                          (!ranks || ImGui::GetIO().DisplaySize.y > 40 * em);
    const float above =
        has_room ? app.timeline.draw(app.profiler, beside > 0 ? beside + 0.6F * em : 0, top) : 0;
    app.tabs.wants_times |= above > 0 || tours;
    // The tour and the ranking say themselves what is going on.
    if (has_error || (!tours && !ranks)) show_messages(app, above);
    if (ranks) return show_ranking(app, above);
    if (!tours && (live.is_starting() || (live.status.building && live.build_age.elapsed() > 400)))
        show_compiling(app, above);
}

}  // namespace baton::ui
