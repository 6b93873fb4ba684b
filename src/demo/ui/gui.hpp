// Dear ImGui in a GLFW window, at the display's scale.
#pragma once

#include "core/handle.hpp"

struct GLFWwindow;

namespace baton::ui {

class Gui : Pinned {
public:
    /// A `fixed_scale` of 0 follows the display.
    Gui(GLFWwindow* window, float fixed_scale);
    ~Gui() override;

    void begin_frame();
    /// After `ImGui::Render`.
    static void draw();

    [[nodiscard]] float scale() const { return scale_; }
    /// Pixels for each of the window's units.
    [[nodiscard]] float density() const { return density_; }

private:
    void follow_display_scale();

    GLFWwindow* window_;
    float fixed_scale_;
    float scale_ = 0;
    float density_ = 1;
};

}  // namespace baton::ui
