// The keys, the mouse and dropped files, outside the panel.
#pragma once

#include "demo/ui/app.hpp"

struct GLFWwindow;

namespace baton::ui {

class Input : Pinned {
public:
    /// Sets the window's callbacks. Make it before ImGui's back end, which passes events on to
    /// them.
    Input(GLFWwindow* window, App& app);

    /// Acts on all that has come since the last call. It needs an ImGui frame to be open.
    void apply(float ui_scale);

private:
    void press(int key, int modifiers);
    /// Returns true while the wipe's handle is held.
    bool drag_wipe();
    /// Returns true while a shader has the mouse.
    bool drag_shader();
    void follow_mouse(float ui_scale);

    App& app_;
    Studio& studio_ = app_.studio;
    std::optional<std::array<double, 4>> held_;  ///< As Shadertoy's iMouse.
    bool wiping_ = false;
    std::vector<std::pair<int, int>> keys_;
    std::vector<std::string> dropped_;
};

}  // namespace baton::ui
