// What lies over the picture: progress, messages, help and generated source.
#include <cmath>
#include "core/error.hpp"
#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {

void show_compiling(App& app, float above) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float em = ImGui::GetFontSize();
    ImGui::SetNextWindowPos({(screen.x + covered(app, 20 * em)) / 2, screen.y - above - 4 * em},
                            ImGuiCond_Always, {0.5F, 1});
    ImGui::SetNextWindowSize({18 * em, 0});
    ImGui::Begin("compiling", nullptr,
                 fixed_window | ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoScrollbar);
    const double built = app.studio.live.status.building ? app.studio.live.status.built : 0;
    bar("Compiling kernels",
        fmt::format("{:.0f}%   {:.0f} s", 100 * built, app.studio.live.build_age.elapsed() / 1000),
        built, accent);
    if (app.studio.live.is_starting())
        wrapped("The scene has no effects until they are ready. The next start will be quick.",
                quiet);
    ImGui::End();
}

void show_messages(App& app, float above) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float em = ImGui::GetFontSize();
    const bool fresh =
        app.studio.messages.notice_age.elapsed() < 4000 && !app.studio.messages.notice.empty();
    if (!fresh && app.studio.messages.error.empty()) return;
    const float room = screen.x - covered(app, 20 * em) - 3 * em;
    ImGui::SetNextWindowPos({screen.x - 0.6F * em, screen.y - above - 0.6F * em}, ImGuiCond_Always,
                            {1, 1});
    ImGui::SetNextWindowSize(
        {app.studio.messages.error.empty()
             ? std::min(room, ImGui::CalcTextSize(app.studio.messages.notice.c_str()).x + 2 * em)
             : room,
         0});
    ImGui::Begin("messages", nullptr,
                 fixed_window | ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoScrollbar);
    if (!app.studio.messages.error.empty()) {
        code_text(app.studio.messages.error, bad, true);
        if (ImGui::Button("Dismiss")) app.studio.messages.error.clear();
    } else {
        wrapped(app.studio.messages.notice);
    }
    ImGui::End();
}

/// Starts a window with a title over all the room beside the panel, at most `widest` across.
static void begin_page(const App& app, const char* title, bool& is_open, float widest, int flags) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float margin = 0.6F * ImGui::GetFontSize();
    const float left = covered(app, 20 * ImGui::GetFontSize()) + 2 * margin;
    const float width = std::min(screen.x - left - margin, widest);
    ImGui::SetNextWindowPos({left, margin});
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, screen.y - 2 * margin});
    ImGui::Begin(title, &is_open,
                 flags | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse |
                     ImGuiWindowFlags_NoMove);
}

void show_source(App& app) {
    bool is_open = true;
    begin_page(app, "Generated source", is_open, INFINITY, ImGuiWindowFlags_HorizontalScrollbar);
    code_text(app.tabs.source, text_colour, false);
    ImGui::End();
    if (!is_open) app.tabs.source.clear();
}

void help_page(App& app) {
    begin_page(app, "Keys and mouse", app.switches.help, 36 * ImGui::GetFontSize(), 0);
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
             {"Drop a file", "Open a picture, model, preset, effect, folder or LUT"},
             {"F1", "This page"},
             {"Esc", "Close a menu, this page or the tour"},
             {"Ctrl+Q", "Quit"}}) {
        ImGui::TextColored(ImGui::ColorConvertU32ToFloat4(accent), "%s", keys);
        ImGui::SameLine(11 * ImGui::GetFontSize());
        wrapped(action);
    }
    ImGui::End();
}

}  // namespace baton::ui
