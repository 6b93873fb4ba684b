#include "device/gl/window.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <cstdlib>

#include "core/error.hpp"

namespace baton::gl {
namespace {

std::string last_error() {
    const char* text = nullptr;
    glfwGetError(&text);
    return text == nullptr ? "no reason given" : text;
}

bool is_set(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0';
}

void start_glfw(bool glx) {
    if (!has_x_display() && !is_set("WAYLAND_DISPLAY")) {
        unavailable(
            "there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set); "
            "'baton render -o picture.png' needs none");
    }
    if (glx && !has_x_display())
        unavailable("GLX needs an X display, and DISPLAY is not set; start XWayland, or use EGL");
#ifdef GLFW_PLATFORM
    // Left to itself, GLFW trusts XDG_SESSION_TYPE over the displays that are there.
    glfwInitHint(GLFW_PLATFORM, glx || !is_set("WAYLAND_DISPLAY") ? GLFW_PLATFORM_X11
                                : has_x_display()                 ? GLFW_ANY_PLATFORM
                                                                  : GLFW_PLATFORM_WAYLAND);
    constexpr bool one_platform = false;
#else
    constexpr bool one_platform = true;
#endif
    if (glfwInit() == GLFW_TRUE) return;
    unavailable("cannot open the display: {}{}", last_error(),
                one_platform && !has_x_display()
                    ? "; a GLFW before 3.4 is built for either X11 or Wayland, so start XWayland, "
                      "or install libglfw3-wayland"
                    : "");
}

}  // namespace

Window::Window(const WindowOptions& options) {
    start_glfw(options.api == "glx");
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_CONTEXT_CREATION_API,
                   options.api == "egl" ? GLFW_EGL_CONTEXT_API : GLFW_NATIVE_CONTEXT_API);
    glfwWindowHint(GLFW_VISIBLE, options.visible ? GLFW_TRUE : GLFW_FALSE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "baton");
#ifdef GLFW_WAYLAND_APP_ID
    glfwWindowHintString(GLFW_WAYLAND_APP_ID, "baton");
#endif
    window_ = glfwCreateWindow(options.size.width, options.size.height,
                               options.visible ? "baton" : "offscreen context", nullptr, nullptr);
    if (window_ == nullptr) {
        const std::string cause = last_error();
        glfwTerminate();
        unavailable("no OpenGL 4.5 window: {}; install your GPU's driver, or libgl1-mesa-dri",
                    cause);
    }
    glfwMakeContextCurrent(window_);
    try {
        if (attach().api != "glx" && options.api == "glx")
            unavailable("this GLFW is built for Wayland, which has no GLX; use EGL");
    } catch (const Error&) {
        glfwTerminate();
        throw;
    }
}

Window::~Window() {
    // This destroys the window too.
    glfwTerminate();
}

bool has_x_display() {
    return is_set("DISPLAY");
}

std::unique_ptr<Context> make_hidden_context(std::string_view api) {
    if (api != "glx") return make_egl_context();
    return std::make_unique<Window>(
        WindowOptions{.size = {16, 16}, .visible = false, .api = "glx"});
}

}  // namespace baton::gl
