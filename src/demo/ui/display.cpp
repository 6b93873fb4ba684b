#include "demo/ui/display.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <span>
#include <utility>

namespace baton::ui {
namespace {

/// The one that has the window's middle, where the window system tells; else the primary.
GLFWmonitor* monitor_of(GLFWwindow* window) {
    std::array<int, 4> own{};
    glfwGetWindowPos(window, own.data(), &own[1]);
    glfwGetWindowSize(window, &own[2], &own[3]);
    int count = 0;
    GLFWmonitor** monitors = glfwGetMonitors(&count);
    for (GLFWmonitor* monitor : std::span(monitors, count)) {
        std::array<int, 4> area{};
        glfwGetMonitorWorkarea(monitor, area.data(), &area[1], &area[2], &area[3]);
        const auto holds = [&](int axis) {
            const int middle = own[axis] + own[2 + axis] / 2 - area[axis];
            return middle >= 0 && middle < area[2 + axis];
        };
        if (holds(0) && holds(1)) return monitor;
    }
    return glfwGetPrimaryMonitor();
}

}  // namespace

void Display::set(bool vsync, bool full_screen) {
    if (std::exchange(vsync_, vsync) != vsync) glfwSwapInterval(vsync ? 1 : 0);
    if (full_screen == windowed_.has_value()) return;
    if (const auto place = std::exchange(windowed_, {})) {
        glfwSetWindowMonitor(window_, nullptr, (*place)[0], (*place)[1], (*place)[2], (*place)[3],
                             GLFW_DONT_CARE);
    } else if (GLFWmonitor* monitor = monitor_of(window_)) {
        auto& [x, y, width, height] = windowed_.emplace();
        glfwGetWindowPos(window_, &x, &y);
        glfwGetWindowSize(window_, &width, &height);
        const GLFWvidmode& mode = *glfwGetVideoMode(monitor);
        glfwSetWindowMonitor(window_, monitor, 0, 0, mode.width, mode.height, mode.refreshRate);
    }
    vsync_.reset();
}

}  // namespace baton::ui
