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

Input::Input(GLFWwindow* window, Studio& studio, Viewer& viewer, Panel& panel)
    : studio_(studio), viewer_(viewer), panel_(panel) {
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
    for (const std::string& path : std::exchange(dropped_, {})) studio_.open(path);
    follow_mouse(ui_scale);
}

void Input::press(int key, int modifiers) {
    using Shot = Panel::Shot;
    const bool control = (modifiers & GLFW_MOD_CONTROL) != 0;
    const bool shift = (modifiers & GLFW_MOD_SHIFT) != 0;
    // By the letter on the key, whatever the keyboard's layout.
    const char* name = glfwGetKeyName(key, 0);
    const char letter = name != nullptr ? name[0] : '\0';
    if (key == GLFW_KEY_F12)
        panel_.shot = control ? Shot::linear : shift ? Shot::with_panel : Shot::picture;
    if (key == GLFW_KEY_F9) panel_.toggle_recording();
    panel_.help ^= key == GLFW_KEY_F1;
    panel_.full_screen ^= key == GLFW_KEY_F11;
    if (key == GLFW_KEY_F2 || (key == GLFW_KEY_ESCAPE && panel_.tour.is_on())) panel_.toggle_tour();
    panel_.quit |= control && letter == 'q';
    if (ImGui::GetIO().WantTextInput) return;
    if (control && (letter == 'z' || letter == 'y')) studio_.undo(letter == 'y' || shift);
    if (control && letter == 'o') panel_.ask_to_open();
    if (control && letter == 'r') panel_.restore_edits();
    if (control && letter == 's') panel_.ask_to_save();
    if (control || (modifiers & GLFW_MOD_ALT) != 0) return;
    panel_.visible ^= key == GLFW_KEY_TAB;
    studio_.paused ^= key == GLFW_KEY_SPACE;
    panel_.timeline.visible ^= letter == 't';
    panel_.watch().frozen ^= letter == 'f';
    panel_.vsync ^= letter == 'v';
    if (letter == 'p') panel_.timeline.toggle_pin(panel_.watch());
    if (letter == 'm' && panel_.race.left() == 0 && !studio_.is_starting())
        panel_.race.start(studio_);
    if (!panel_.tour.is_on() && (key == GLFW_KEY_RIGHT || key == GLFW_KEY_LEFT))
        return studio_.step(key == GLFW_KEY_RIGHT ? 1 : -1);
    // A presenter's clicker sends the page keys.
    if (key == GLFW_KEY_RIGHT || key == GLFW_KEY_PAGE_DOWN) panel_.move_tour(1);
    if (key == GLFW_KEY_LEFT || key == GLFW_KEY_PAGE_UP) panel_.move_tour(-1);
    if (letter == 'b') studio_.cycle(&Mode::backend);
    if (letter == 'r') studio_.cycle(&Mode::route);
    if (letter == 's') studio_.cycle(&Mode::sync);
    if (letter == 'w')
        viewer_.view =
            viewer_.view == Viewer::View::wipe ? Viewer::View::result : Viewer::View::wipe;
    if (key == GLFW_KEY_0) {
        viewer_.zoom = 1;
        viewer_.pan = {};
    }
}

bool Input::drag_wipe() {
    const ImGuiIO& io = ImGui::GetIO();
    if (viewer_.view != Viewer::View::wipe) return false;
    const float em = ImGui::GetFontSize();
    const float x = viewer_.wipe * io.DisplaySize.x;
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left))
        wiping_ = !io.WantCaptureMouse && std::abs(io.MousePos.x - x) < em;
    wiping_ &= ImGui::IsMouseDown(ImGuiMouseButton_Left);
    if (wiping_) viewer_.wipe = std::clamp(io.MousePos.x / io.DisplaySize.x, 0.0F, 1.0F);
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.AddLine({x, 0}, {x, io.DisplaySize.y}, IM_COL32_WHITE, em / 10);
    list.AddCircleFilled({x, io.DisplaySize.y / 2}, em * 0.6F, accent);
    list.AddText({x - 4 * em, em}, IM_COL32_WHITE, "before");
    list.AddText({x + em, em}, IM_COL32_WHITE, "after");
    return wiping_;
}

/// The third number is negative once the button is up, and the fourth after its first frame.
bool Input::drag_shader() {
    const bool pressed = ImGui::IsMouseClicked(ImGuiMouseButton_Left) && viewer_.cursor;
    if (!pressed && !held_) return false;
    std::array<double, 4> mouse = held_.value_or(std::array<double, 4>{});
    for (int axis = 0; viewer_.cursor && axis < 2; ++axis) {
        mouse[axis] = (*viewer_.cursor)[axis];
        if (pressed) mouse[2 + axis] = mouse[axis];
    }
    const bool down = ImGui::IsMouseDown(ImGuiMouseButton_Left);
    if (!pressed) mouse[3] = -std::abs(mouse[3]);
    if (!down) mouse[2] = -std::abs(mouse[2]);
    const bool taken = studio_.drag_mouse(mouse);
    held_ = taken && down ? std::optional(mouse) : std::nullopt;
    return taken;
}

void Input::follow_mouse(float ui_scale) {
    const ImGuiIO& io = ImGui::GetIO();
    if (drag_wipe() || io.WantCaptureMouse || !ImGui::IsMousePosValid()) return;
    const float density = io.DisplayFramebufferScale.x;
    const float x = (io.MousePos.x + 0.5F) * density;
    const float y = (io.DisplaySize.y - io.MousePos.y - 0.5F) * density;
    viewer_.point_at(x, y, studio_.result.size);
    if (drag_shader()) return;
    const bool clicked =
        ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
        io.MouseDragMaxDistanceSqr[0] < io.MouseDragThreshold * io.MouseDragThreshold;
    if (const auto pixel = viewer_.cursor; clicked && pixel) {
        const Size size = studio_.result.size;
        studio_.focus_at(((*pixel)[0] + 0.5) / size.width, ((*pixel)[1] + 0.5) / size.height);
    }
    std::optional<Camera>& camera = studio_.show.preset.camera;
    const bool dragging = ImGui::IsMouseDragging(ImGuiMouseButton_Left);
    if (camera && dragging) {
        camera->yaw -= io.MouseDelta.x * 0.25 / ui_scale;
        const double lowest = studio_.show.preset.scene == "demo" ? 0 : -89;
        camera->pitch = std::clamp(camera->pitch + io.MouseDelta.y * 0.25 / ui_scale, lowest, 89.0);
    } else if (dragging || ImGui::IsMouseDragging(ImGuiMouseButton_Right) ||
               ImGui::IsMouseDragging(ImGuiMouseButton_Middle)) {
        viewer_.pan = {viewer_.pan[0] + io.MouseDelta.x * density,
                       viewer_.pan[1] - io.MouseDelta.y * density};
    }
    if (camera && !io.KeyCtrl) camera->distance *= std::pow(0.9, io.MouseWheel);
    if (!camera || io.KeyCtrl) viewer_.zoom_at(x, y, std::pow(1.25F, io.MouseWheel));
}

}  // namespace baton::ui
