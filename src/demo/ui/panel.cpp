// The panel's frame: menus, the frame graph, messages and help.
#include "demo/ui/panel.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "demo/ui/saving.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {

float Panel::width() {
    return 23 * ImGui::GetFontSize();
}

/// How much of the window's left side to keep clear of: the panel, if that leaves `needed`.
float Panel::covered(float needed) const {
    return visible && ImGui::GetIO().DisplaySize.x - width() >= needed ? width() : 0;
}

double Panel::recent_frame_time() const {
    std::vector<double> frames(std::min<std::size_t>(history.size(), 9));
    for (std::size_t i = 0; i < frames.size(); ++i) frames[i] = history[i].milliseconds;
    return std::max(median(frames), 1e-3);
}

void Panel::ask_to_open() {
    studio_.attempt([&] {
        chooser.ask(FileChooser::Purpose::open, "Open a picture, clip, model, preset or effect",
                    [this](const Path& file) { studio_.open(file); });
    });
}

void Panel::ask_to_save() {
    studio_.attempt([&] {
        chooser.ask(FileChooser::Purpose::save, "Save a preset", [this](const Path& file) {
            const Preset& defaults = studio_.show.scene->defaults;
            studio_.tell("saved " + save_chosen_preset(studio_.as_edited(), defaults, file));
            studio_.edits.mark_saved(studio_.show.preset);
        });
    });
}

void Panel::restore_edits() {
    if (recovery.offered().empty() || !studio_.use_preset(recovery.offered())) return;
    studio_.edits.mark_saved(std::nullopt);
    studio_.attempt([&] {
        recovery.keep(studio_.as_edited());
        recovery.discard_offered();
        studio_.tell("restored the unsaved edits");
    });
}

void Panel::menus() {
    if (!ImGui::BeginMenuBar()) return;
    if (ImGui::BeginMenu("File")) {
        if (ImGui::MenuItem("Open...", "Ctrl+O")) ask_to_open();
        if (ImGui::MenuItem("Save a preset...", "Ctrl+S")) ask_to_save();
        const bool shown = studio_.show.preset.scene.ends_with(".png");
        const std::string screenshot = shown ? studio_.show.preset.scene : last_screenshot.string();
        if (ImGui::MenuItem("Restore a screenshot's preset", nullptr, false, !screenshot.empty()))
            studio_.use_preset(screenshot);
        tooltip("From the PNG that is open; else from the last screenshot.");
        ImGui::Separator();
        if (ImGui::MenuItem("Screenshot", "F12")) shot = Shot::picture;
        if (ImGui::MenuItem("Screenshot with the panel", "Shift+F12")) shot = Shot::with_panel;
        if (ImGui::MenuItem("Screenshot as linear EXR", "Ctrl+F12")) shot = Shot::linear;
        if (ImGui::MenuItem("Record a video", "F9", recorder.is_recording())) toggle_recording();
        ImGui::Separator();
        quit |= ImGui::MenuItem("Quit", "Ctrl+Q");
        ImGui::EndMenu();
    }
    if (ImGui::BeginMenu("Edit")) {
        if (ImGui::MenuItem("Undo", "Ctrl+Z", false, studio_.edits.can_undo(false)))
            studio_.undo(false);
        if (ImGui::MenuItem("Redo", "Ctrl+Y", false, studio_.edits.can_undo(true)))
            studio_.undo(true);
        ImGui::EndMenu();
    }
    if (ImGui::BeginMenu("View")) {
        if (ImGui::MenuItem("Take the tour", "F2")) toggle_tour();
        ImGui::MenuItem("Timeline", "T", &timeline.visible);
        ImGui::MenuItem("Full screen", "F11", &full_screen);
        ImGui::MenuItem("Vsync", "V", &vsync);
        ImGui::EndMenu();
    }
    if (ImGui::BeginMenu("Scene")) {
        for (const char* name : {"demo", "grid"}) {
            if (ImGui::MenuItem(name, nullptr, studio_.show.preset.scene == name))
                studio_.use_scene(name);
        }
        ImGui::EndMenu();
    }
    if (ImGui::BeginMenu("Looks")) {
        for (const std::string& name : embedded_names("media")) {
            if (ImGui::MenuItem(name.c_str())) studio_.use_preset(name);
            if (ImGui::IsItemHovered()) tooltip(load_preset(name).description);
        }
        ImGui::EndMenu();
    }
    help ^= ImGui::MenuItem("Help");
    ImGui::EndMenuBar();
}

void Panel::frame_graph() {
    std::vector<double> totals(history.size());
    std::ranges::transform(history, totals.begin(), &PastFrame::milliseconds);
    const double frame = recent_frame_time();
    wrapped(studio_.is_starting() ? "starting" : studio_.status.mode.name(),
            colour_of(studio_.status.mode.backend));
    tooltip(studio_.status.zero_copy ? "Zero-copy."
                                     : "This route copies. " + studio_.status.fallback);
    const std::string rate = studio_.status.building
                                 ? "compiling..."
                                 : fmt::format("{:.0f} fps   {:.1f} ms", 1000 / frame, frame);
    ImGui::SameLine(ImGui::GetContentRegionMax().x - ImGui::CalcTextSize(rate.c_str()).x);
    ImGui::TextUnformatted(rate.c_str());

    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{ImGui::GetContentRegionAvail().x, 2.8F * ImGui::GetFontSize()};
    const auto tallest = static_cast<float>(1.25 * percentile(totals, 0.9));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(at, {at.x + size.x, at.y + size.y}, IM_COL32(10, 11, 16, 200));
    const auto right_of = [&](std::size_t i) {
        return at.x + size.x * (1 - static_cast<float>(i) / 100);
    };
    for (std::size_t i = 0; i < history.size(); ++i) {
        const std::string& title = history[i].title;
        list.AddRectFilled({right_of(i + 1),
                            at.y + size.y * std::max(1 - history[i].milliseconds / tallest, 0.0F)},
                           {right_of(i), at.y + size.y},
                           (colour_of(title.substr(0, title.find('/'))) & 0xffffffU) | 0x70000000U);
    }
    float room = at.x + size.x;
    for (std::size_t i = 0; i + 1 < history.size(); ++i) {
        if (history[i].title == history[i + 1].title) continue;
        const float x = right_of(i + 1);
        const float end = std::exchange(room, x);
        const ImVec4 clip{x, at.y, end, at.y + size.y};
        const char* title = history[i].title.c_str();
        list.AddLine({x, at.y}, {x, at.y + size.y}, IM_COL32_WHITE);
        // The newest title slides in from the edge. An older one is whole, or left out.
        if (end == at.x + size.x || x + 3 + ImGui::CalcTextSize(title).x <= end)
            list.AddText(nullptr, 0, {x + 3, at.y}, IM_COL32_WHITE, title, nullptr, 0, &clip);
    }
    ImGui::Dummy(size);
    tooltip(
        "The time from each frame to the next. A line marks each switch. The timeline (T) shows "
        "where the time goes.");
    if (render_scale < 1 && studio_.show.scene->mesh) {
        wrapped(fmt::format("Drawn at {:.0f}% size{}", 100 * render_scale,
                            automatic_scale ? ", to keep the frame rate up" : ""),
                quiet);
    }
}

void Panel::compiling(float above) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float em = ImGui::GetFontSize();
    ImGui::SetNextWindowPos({(screen.x + covered(20 * em)) / 2, screen.y - above - 4 * em},
                            ImGuiCond_Always, {0.5F, 1});
    ImGui::SetNextWindowSize({18 * em, 0});
    ImGui::Begin("compiling", nullptr,
                 fixed_window | ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoScrollbar);
    const double built = studio_.status.building ? studio_.status.built : 0;
    bar("Compiling kernels",
        fmt::format("{:.0f}%   {:.0f} s", 100 * built, studio_.build_age.elapsed() / 1000), built,
        accent);
    if (studio_.is_starting())
        wrapped("The scene has no effects until then. The next start will be quick.", quiet);
    ImGui::End();
}

void Panel::messages(float above) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float em = ImGui::GetFontSize();
    const bool fresh = studio_.notice_age.elapsed() < 4000 && !studio_.notice.empty();
    if (!fresh && studio_.error.empty()) return;
    const float room = screen.x - covered(20 * em) - 3 * em;
    ImGui::SetNextWindowPos({screen.x - 0.6F * em, screen.y - above - 0.6F * em}, ImGuiCond_Always,
                            {1, 1});
    ImGui::SetNextWindowSize(
        {studio_.error.empty()
             ? std::min(room, ImGui::CalcTextSize(studio_.notice.c_str()).x + 2 * em)
             : room,
         0});
    ImGui::Begin("messages", nullptr,
                 fixed_window | ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoScrollbar);
    if (!studio_.error.empty()) {
        code_text(studio_.error, bad, true);
        if (ImGui::Button("Dismiss")) studio_.error.clear();
    } else {
        wrapped(studio_.notice);
    }
    ImGui::End();
}

void Panel::toggle_recording() {
    if (recorder.is_recording()) return recorder.stop();
    if (studio_.attempt([&] { recorder.start(); })) studio_.tell("recording; F9 ends it");
}

void Panel::help_page() {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({(screen.x + covered(33 * ImGui::GetFontSize())) / 2, screen.y / 2},
                            ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::Begin("Keys and mouse", &help,
                 ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse);
    for (const auto& [keys, action] : std::initializer_list<std::pair<const char*, const char*>>{
             {"B, R, S", "Next back end, route or sync"},
             {"F2", "The tour; the arrow keys move through it"},
             {"T, F, P", "Show, freeze or pin the timeline"},
             {"M", "Measure the modes"},
             {"F11, V", "Full screen; vsync"},
             {"Ctrl+O, Ctrl+S", "Open a file; save a preset"},
             {"Ctrl+R", "Restore the edits that were not saved last time"},
             {"Space", "Pause"},
             {"Left, Right", "Step one frame"},
             {"Tab", "Hide the panel"},
             {"W", "Wipe between before and after"},
             {"F12", "Screenshot, with its preset inside"},
             {"Shift+F12", "Screenshot with the panel"},
             {"Ctrl+F12", "Screenshot as linear EXR"},
             {"F9", "Start or end recording a video"},
             {"Ctrl+Z, Ctrl+Y", "Undo, redo"},
             {"Drag, wheel", "Orbit and approach; on a picture, pan and zoom"},
             {"Click", "Focus there"},
             {"Right drag, Ctrl+wheel", "Pan and zoom"},
             {"0", "Fit the picture again"},
             {"Ctrl+click a slider", "Type a value"},
             {"Drop a file", "Open a picture, model, preset, effect, folder or .cube"},
             {"F1", "This page"},
             {"Ctrl+Q", "Quit"}}) {
        ImGui::TextColored(ImGui::ColorConvertU32ToFloat4(accent), "%s", keys);
        ImGui::SameLine(11 * ImGui::GetFontSize());
        ImGui::TextUnformatted(action);
    }
    ImGui::End();
}

void Panel::draw() {
    inspecting = false;
    if (help) help_page();
    const float margin = ImGui::GetFontSize() * 0.6F;
    // The tour takes the panel's place.
    const float beside = tour.is_on() ? 0 : covered(20 * ImGui::GetFontSize());
    const bool has_room = visible && (tour.is_on() || beside > 0) && !studio_.is_starting();
    const float above = has_room ? timeline.draw(watch_, beside > 0 ? beside + margin : 0) : 0;
    wants_times = above > 0 || tour.is_on();
    if (visible || !studio_.error.empty()) messages(above);
    if (!visible) return;
    if (studio_.is_starting() || (studio_.status.building && studio_.build_age.elapsed() > 400))
        compiling(above);
    if (tour.is_on()) return tour_view();
    ImGui::SetNextWindowPos({margin, margin});
    ImGui::SetNextWindowSizeConstraints(
        {width(), 0}, {width(), std::max(ImGui::GetIO().DisplaySize.y - 2 * margin, margin)});
    ImGui::Begin("baton", nullptr,
                 fixed_window | ImGuiWindowFlags_MenuBar | ImGuiWindowFlags_AlwaysAutoResize |
                     ImGuiWindowFlags_NoBringToFrontOnFocus);
    menus();
    frame_graph();
    ImGui::Spacing();
    recovery.draw_offer([this] { restore_edits(); });
    if (ImGui::BeginTabBar("tabs")) {
        for (const auto& [name, tab] : {std::pair{"Effects", &Panel::effects_tab},
                                        {"Interop", &Panel::mode_tab},
                                        {"Inspect", &Panel::inspect_tab},
                                        {"Kernels", &Panel::kernels_tab}}) {
            if (!ImGui::BeginTabItem(name)) continue;
            (this->*tab)();
            ImGui::EndTabItem();
        }
        ImGui::EndTabBar();
    }
    ImGui::End();

    if (source_.empty()) return;
    bool open = true;
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float left = covered(width()) + 2 * margin;
    ImGui::SetNextWindowPos({left, margin});
    ImGui::SetNextWindowSize({screen.x - left - margin, screen.y - 2 * margin});
    ImGui::Begin("Generated source", &open,
                 ImGuiWindowFlags_HorizontalScrollbar | ImGuiWindowFlags_NoCollapse |
                     ImGuiWindowFlags_NoResize);
    code_text(source_, ImGui::GetColorU32(ImGuiCol_Text), false);
    ImGui::End();
    if (!open) source_.clear();
}

}  // namespace baton::ui
