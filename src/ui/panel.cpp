// The panel's frame: menus, the frame graph, messages and help.
#include "ui/panel.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "ui/widgets.hpp"

namespace baton::ui {
namespace {

constexpr int fixed = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                      ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoSavedSettings;

float total(const FrameCost& cost) {
    return std::accumulate(cost.ms.begin(), cost.ms.end(), 0.0F);
}

void save_preset(Studio& studio, std::string path) {
    if (!path.ends_with(".toml")) path += ".toml";
    if (!write_file(path, spell_preset(studio.snapshot(), path), Existing::keep))
        bad_input("{} exists already; choose another name", path);
    studio.tell("saved " + std::filesystem::absolute(path).string());
}

}  // namespace

float Panel::width() {
    return 23 * ImGui::GetFontSize();
}

/// How much of the window's left side to keep clear of: the panel, if that leaves `needed`.
float Panel::covered(float needed) const {
    return visible && ImGui::GetIO().DisplaySize.x - width() >= needed ? width() : 0;
}

double Panel::recent_frame_time() const {
    std::vector<double> frames(std::min<std::size_t>(history.size(), 9));
    for (std::size_t i = 0; i < frames.size(); ++i) frames[i] = total(history[i]);
    return std::max(median(frames), 1e-3);
}

void Panel::menus() {
    if (!ImGui::BeginMenuBar()) return;
    if (ImGui::BeginMenu("File")) {
        ImGui::SetNextItemWidth(19 * ImGui::GetFontSize());
        const bool entered = text_input("##path", "a file's path", path_);
        if (ImGui::MenuItem("Open this path", "or drop a file", false, !path_.empty()) || entered)
            studio_.open(path_);
        if (ImGui::MenuItem("Save a preset to this path", nullptr, false, !path_.empty()))
            studio_.attempt([&] { save_preset(studio_, path_); });
        const bool shown = studio_.show.preset.scene.ends_with(".png");
        const std::string screenshot = !path_.empty() ? path_
                                       : shown        ? studio_.show.preset.scene
                                                      : last_screenshot.string();
        if (ImGui::MenuItem("Restore a screenshot's preset", nullptr, false, !screenshot.empty()))
            studio_.use_preset(screenshot);
        tooltip(
            "From the path above; else from the PNG that is open; else from the last screenshot.");
        ImGui::Separator();
        if (ImGui::MenuItem("Screenshot", "F12")) shot = Shot::picture;
        if (ImGui::MenuItem("Screenshot with the panel", "Shift+F12")) shot = Shot::with_panel;
        if (ImGui::MenuItem("Screenshot as linear EXR", "Ctrl+F12")) shot = Shot::linear;
        ImGui::Separator();
        quit |= ImGui::MenuItem("Quit", "Ctrl+Q");
        ImGui::EndMenu();
    }
    if (ImGui::BeginMenu("Edit")) {
        if (ImGui::MenuItem("Undo", "Ctrl+Z", false, studio_.can_undo(false))) studio_.undo(false);
        if (ImGui::MenuItem("Redo", "Ctrl+Y", false, studio_.can_undo(true))) studio_.undo(true);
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
    constexpr std::array<const char*, FrameCost::parts> names{"draw", "acquire", "kernels",
                                                              "release", "present"};
    constexpr std::array<ImU32, FrameCost::parts> colours{
        IM_COL32(105, 155, 255, 255), IM_COL32(190, 135, 255, 255), accent,
        IM_COL32(255, 115, 150, 255), IM_COL32(110, 190, 175, 255)};
    FrameCost mean;
    std::vector<double> totals;
    const std::size_t recent = std::min<std::size_t>(history.size(), 20);
    for (std::size_t i = 0; i < history.size(); ++i) {
        totals.push_back(total(history[i]));
        for (int part = 0; i < recent && part < FrameCost::parts; ++part)
            mean.ms[part] += history[i].ms[part] / static_cast<float>(recent);
    }
    const float frame = std::max(total(mean), 1e-3F);
    wrapped(studio_.status.mode.name(), studio_.status.zero_copy ? good : accent);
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
    for (std::size_t i = 0; i < history.size(); ++i) {
        const float right = at.x + size.x * (1 - static_cast<float>(i) / 100);
        float y = at.y + size.y;
        for (int part = 0; part < FrameCost::parts; ++part) {
            const float top = std::max(y - size.y * history[i].ms[part] / tallest, at.y);
            list.AddRectFilled({right - size.x / 100, top}, {right, y}, colours[part]);
            y = top;
        }
    }
    ImGui::Dummy(size);
    tooltip(
        "Where the render thread's time goes. Waiting for GL counts as acquire, and waiting for "
        "the display as present.");
    for (int part = 0; part < FrameCost::parts; ++part) {
        if (part > 0)
            ImGui::SameLine(ImGui::GetStyle().WindowPadding.x +
                            size.x * static_cast<float>(part) / static_cast<float>(names.size()));
        ImGui::TextColored(ImGui::ColorConvertU32ToFloat4(colours[part]), "%s\n%.2f", names[part],
                           mean.ms[part]);
    }
    if (render_scale < 1 && studio_.show.scene->mesh) {
        wrapped(fmt::format("Drawn at {:.0f}% size{}", 100 * render_scale,
                            automatic_scale ? ", to keep the frame rate up" : ""),
                quiet);
    }
}

void Panel::messages() {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float em = ImGui::GetFontSize();
    const bool fresh = studio_.notice_age.elapsed() < 4000 && !studio_.notice.empty();
    if (!fresh && studio_.error.empty()) return;
    const float room = screen.x - covered(20 * em) - 3 * em;
    ImGui::SetNextWindowPos({screen.x - em, screen.y - em}, ImGuiCond_Always, {1, 1});
    ImGui::SetNextWindowSize(
        {studio_.error.empty()
             ? std::min(room, ImGui::CalcTextSize(studio_.notice.c_str()).x + 2 * em)
             : room,
         0});
    ImGui::Begin("messages", nullptr,
                 fixed | ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoScrollbar);
    if (!studio_.error.empty()) {
        code_text(studio_.error, bad, true);
        if (ImGui::Button("Dismiss")) studio_.error.clear();
    } else {
        wrapped(studio_.notice);
    }
    ImGui::End();
}

void Panel::help_page() {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({(screen.x + covered(33 * ImGui::GetFontSize())) / 2, screen.y / 2},
                            ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::Begin("Keys and mouse", &help,
                 ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse);
    for (const auto& [keys, action] : std::initializer_list<std::pair<const char*, const char*>>{
             {"B, R, S", "Next back end, route or sync"},
             {"Space", "Pause"},
             {"Tab", "Hide the panel"},
             {"W", "Wipe between before and after"},
             {"F12", "Screenshot, with its preset inside"},
             {"Shift+F12", "Screenshot with the panel"},
             {"Ctrl+F12", "Screenshot as linear EXR"},
             {"Ctrl+Z, Ctrl+Y", "Undo, redo"},
             {"Drag, wheel", "Orbit and approach; on a picture, pan and zoom"},
             {"Click", "Focus there"},
             {"Right drag, Ctrl+wheel", "Pan and zoom"},
             {"0", "Fit the picture again"},
             {"Ctrl+click a slider", "Type a value"},
             {"Drop a file", "Open a picture, model, preset, effect or .cube"},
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
    if (visible || !studio_.error.empty()) messages();
    if (!visible) return;
    const float margin = ImGui::GetFontSize() * 0.6F;
    ImGui::SetNextWindowPos({margin, margin});
    ImGui::SetNextWindowSizeConstraints(
        {width(), 0}, {width(), std::max(ImGui::GetIO().DisplaySize.y - 2 * margin, margin)});
    ImGui::Begin("baton", nullptr,
                 fixed | ImGuiWindowFlags_MenuBar | ImGuiWindowFlags_AlwaysAutoResize |
                     ImGuiWindowFlags_NoBringToFrontOnFocus);
    menus();
    frame_graph();
    ImGui::Spacing();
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
