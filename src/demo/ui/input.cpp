#include "demo/ui/input.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>

#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

Input& input_of(GLFWwindow* window) {
    return *static_cast<Input*>(glfwGetWindowUserPointer(window));
}

}  // namespace

Input::Input(GLFWwindow* window, App& app) : app_(app) {
    glfwSetWindowUserPointer(window, this);
    glfwSetKeyCallback(window, [](GLFWwindow* from, int key, int, int action, int modifiers) {
        if (action == GLFW_PRESS) input_of(from).keys_.emplace_back(key, modifiers);
    });
    glfwSetDropCallback(window, [](GLFWwindow* from, int count, const char** paths) {
        input_of(from).dropped_.assign(paths, paths + count);
    });
}

void Input::apply(float ui_scale) {
    for (const auto& [key, modifiers] : std::exchange(keys_, {})) press(key, modifiers);
    for (const std::string& path : std::exchange(dropped_, {})) open_file(studio_, path);
    follow_mouse(ui_scale);
}

void Input::press(int key, int modifiers) {
    const bool control = (modifiers & GLFW_MOD_CONTROL) != 0;
    const bool shift = (modifiers & GLFW_MOD_SHIFT) != 0;
    // By the letter on the key, whatever the keyboard's layout.
    const char* name = glfwGetKeyName(key, 0);
    const char letter = name != nullptr ? name[0] : '\0';
    if (key == GLFW_KEY_F12)
        app_.switches.shot = control ? Shot::linear : shift ? Shot::with_panel : Shot::picture;
    if (key == GLFW_KEY_F9) toggle_recording(app_);
    app_.switches.help ^= key == GLFW_KEY_F1;
    app_.switches.full_screen ^= key == GLFW_KEY_F11;
    if (key == GLFW_KEY_F2 || (key == GLFW_KEY_ESCAPE && app_.tour.is_on())) toggle_tour(app_);
    app_.switches.quit |= control && letter == 'q';
    if (ImGui::GetIO().WantTextInput) return;
    app_.switches.escapes |= key == GLFW_KEY_ESCAPE;
    if (control && (letter == 'z' || letter == 'y'))
        studio_.edits.undo(studio_.loaded.preset, letter == 'y' || shift);
    if (control && letter == 'o') ask_to_open(app_);
    if (control && letter == 'r') restore_edits(app_);
    if (control && letter == 's') ask_to_save(app_);
    if (control || (modifiers & GLFW_MOD_ALT) != 0) return;
    app_.switches.visible ^= key == GLFW_KEY_TAB;
    studio_.playback.paused ^= key == GLFW_KEY_SPACE;
    app_.timeline.visible ^= letter == 't';
    app_.profiler.frozen ^= letter == 'f';
    app_.switches.vsync ^= letter == 'v';
    if (letter == 'p') app_.timeline.toggle_pin(app_.profiler);
    if (letter == 'm' && app_.timings.left() == 0) app_.timings.start();
    if (!app_.tour.is_on() && (key == GLFW_KEY_RIGHT || key == GLFW_KEY_LEFT))
        return studio_.playback.step(key == GLFW_KEY_RIGHT ? 1 : -1);
    // A presenter's clicker sends the page keys.
    if (key == GLFW_KEY_RIGHT || key == GLFW_KEY_PAGE_DOWN) move_tour(app_, 1);
    if (key == GLFW_KEY_LEFT || key == GLFW_KEY_PAGE_UP) move_tour(app_, -1);
    if (letter == 'b') cycle(studio_, &Mode::backend);
    if (letter == 'r') cycle(studio_, &Mode::route);
    if (letter == 's') cycle(studio_, &Mode::sync);
    if (letter == 'w')
        app_.viewer.view =
            app_.viewer.view == Viewer::View::wipe ? Viewer::View::result : Viewer::View::wipe;
    if (key == GLFW_KEY_0) {
        app_.viewer.zoom = 1;
        app_.viewer.pan = {};
    }
}

bool Input::drag_wipe() {
    const ImGuiIO& io = ImGui::GetIO();
    if (app_.viewer.view != Viewer::View::wipe) return false;
    const float em = ImGui::GetFontSize();
    const float x = app_.viewer.wipe * io.DisplaySize.x;
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left))
        wiping_ = !io.WantCaptureMouse && std::abs(io.MousePos.x - x) < em;
    wiping_ &= ImGui::IsMouseDown(ImGuiMouseButton_Left);
    if (wiping_) app_.viewer.wipe = std::clamp(io.MousePos.x / io.DisplaySize.x, 0.0F, 1.0F);
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.AddLine({x, 0}, {x, io.DisplaySize.y}, IM_COL32_WHITE, em / 10);
    list.AddCircleFilled({x, io.DisplaySize.y / 2}, em * 0.6F, accent);
    list.AddText({x - 4 * em, em}, IM_COL32_WHITE, "before");
    list.AddText({x + em, em}, IM_COL32_WHITE, "after");
    return wiping_;
}

/// The third number is negative once the button is up, and the fourth after its first frame.
bool Input::drag_shader() {
    const bool pressed = ImGui::IsMouseClicked(ImGuiMouseButton_Left) && app_.viewer.cursor;
    if (!pressed && !held_) return false;
    std::array<double, 4> mouse = held_.value_or(std::array<double, 4>{});
    for (int axis = 0; app_.viewer.cursor && axis < 2; ++axis) {
        mouse[axis] = (*app_.viewer.cursor)[axis];
        if (pressed) mouse[2 + axis] = mouse[axis];
    }
    const bool down = ImGui::IsMouseDown(ImGuiMouseButton_Left);
    if (!pressed) mouse[3] = -std::abs(mouse[3]);
    if (!down) mouse[2] = -std::abs(mouse[2]);
    const bool taken = drag_mouse(studio_, mouse);
    held_ = taken && down ? std::optional(mouse) : std::nullopt;
    return taken;
}

void Input::follow_mouse(float ui_scale) {
    const ImGuiIO& io = ImGui::GetIO();
    if (drag_wipe() || io.WantCaptureMouse || !ImGui::IsMousePosValid()) return;
    const float density = io.DisplayFramebufferScale.x;
    const float x = (io.MousePos.x + 0.5F) * density;
    const float y = (io.DisplaySize.y - io.MousePos.y - 0.5F) * density;
    app_.viewer.point_at(x, y, studio_.frames.result().size);
    if (drag_shader()) return;
    const bool clicked =
        ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
        io.MouseDragMaxDistanceSqr[0] < io.MouseDragThreshold * io.MouseDragThreshold;
    if (const auto pixel = app_.viewer.cursor; clicked && pixel) {
        const Size size = studio_.frames.result().size;
        focus_at(studio_, ((*pixel)[0] + 0.5) / size.width, ((*pixel)[1] + 0.5) / size.height);
    }
    std::optional<Camera>& camera = studio_.loaded.preset.camera;
    const bool dragging = ImGui::IsMouseDragging(ImGuiMouseButton_Left);
    if (camera && dragging) {
        camera->yaw -= io.MouseDelta.x * 0.25 / ui_scale;
        const double lowest = studio_.loaded.preset.scene == "demo" ? 0 : -89;
        camera->pitch = std::clamp(camera->pitch + io.MouseDelta.y * 0.25 / ui_scale, lowest, 89.0);
    } else if (dragging || ImGui::IsMouseDragging(ImGuiMouseButton_Right) ||
               ImGui::IsMouseDragging(ImGuiMouseButton_Middle)) {
        app_.viewer.pan = {app_.viewer.pan[0] + io.MouseDelta.x * density,
                           app_.viewer.pan[1] - io.MouseDelta.y * density};
    }
    if (camera && !io.KeyCtrl) camera->distance *= std::pow(0.9, io.MouseWheel);
    if (!camera || io.KeyCtrl) app_.viewer.zoom_at(x, y, std::pow(1.25F, io.MouseWheel));
}

}  // namespace baton::ui
