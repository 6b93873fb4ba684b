#include "demo/ui/gui.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>

#include <cmath>

#include "demo/ui/widgets.hpp"

namespace baton::ui {

Gui::Gui(GLFWwindow* window, float fixed_scale) : window_(window), fixed_scale_(fixed_scale) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

Gui::~Gui() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

/// ImGui works in the window's units. On X11 those are pixels; on Wayland the compositor's
/// scale is already in the framebuffer's size, and must not be applied again.
void Gui::follow_display_scale() {
    Size units;
    Size pixels;
    glfwGetFramebufferSize(window_, &pixels.width, &pixels.height);
    glfwGetWindowSize(window_, &units.width, &units.height);
    const float density = units.empty() ? 1
                                        : std::round(20.0F * static_cast<float>(pixels.height) /
                                                     static_cast<float>(units.height)) /
                                              20;
    float scale = 1;
    glfwGetWindowContentScale(window_, &scale, nullptr);
    // A 4K screen often reports 96 dots an inch.
    const auto height = static_cast<float>(units.height);
    scale = std::max(scale / density, std::floor(height / 500) / 2);
    // The layout needs 450 of its own units from top to bottom.
    scale = std::min(scale, std::max(std::floor(4 * height / 450) / 4, 1.0F));
    if (fixed_scale_ > 0) scale = fixed_scale_;
    if (scale == scale_ && density == density_) return;
    set_theme(scale_ = scale, density_ = density);
    ImGui_ImplOpenGL3_DestroyDeviceObjects();
}

void Gui::begin_frame() {
    follow_display_scale();
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
}

void Gui::draw() {
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

}  // namespace baton::ui
