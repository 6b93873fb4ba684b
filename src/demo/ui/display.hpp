// Vsync and the full screen.
#pragma once

#include <array>
#include <optional>

struct GLFWwindow;

namespace baton::ui {

class Display {
public:
    explicit Display(GLFWwindow* window) : window_(window) {}
    /// Changes the window only where it differs.
    void set(bool vsync, bool full_screen);

private:
    GLFWwindow* window_;
    std::optional<bool> vsync_;
    std::optional<std::array<int, 4>>
        windowed_;  ///< The window's place and size before it filled the screen.
};

}  // namespace baton::ui
