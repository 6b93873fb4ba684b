// A GLFW window and its context. Only the program links this, never the library.
#pragma once

#include "baton/image.hpp"
#include "device/gl/context.hpp"

struct GLFWwindow;

namespace baton::gl {

struct WindowOptions {
    Size size{};
    bool visible = true;
    /// "glx", "egl", or "auto" for the window system's own: GLX on X11, and EGL on Wayland.
    std::string api = "auto";
};

/// One at a time, on the main thread.
class Window : public Context {
public:
    explicit Window(const WindowOptions& options);
    ~Window() override;

    [[nodiscard]] GLFWwindow* handle() const { return window_; }

private:
    GLFWwindow* window_ = nullptr;
};

bool has_x_display();

/// `api` is "egl", or "glx" for a hidden window.
std::unique_ptr<Context> make_hidden_context(std::string_view api);

}  // namespace baton::gl
