#include "gl/window.hpp"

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

}  // namespace

Window::Window(const WindowOptions& options) {
    if (!has_display()) {
        unavailable(
            "there is no display (DISPLAY is not set); 'baton render -o picture.png' needs none");
    }
    if (glfwInit() != GLFW_TRUE) unavailable("cannot open the display: {}", last_error());
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_CONTEXT_CREATION_API,
                   options.egl ? GLFW_EGL_CONTEXT_API : GLFW_NATIVE_CONTEXT_API);
    glfwWindowHint(GLFW_VISIBLE, options.visible ? GLFW_TRUE : GLFW_FALSE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "baton");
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
        attach();
    } catch (const Error&) {
        glfwTerminate();
        throw;
    }
}

Window::~Window() {
    // This destroys the window too.
    glfwTerminate();
}

bool has_display() {
    const char* display = std::getenv("DISPLAY");
    return display != nullptr && *display != '\0';
}

std::unique_ptr<Context> make_hidden_context(std::string_view api) {
    if (api != "glx") return make_egl_context();
    return std::make_unique<Window>(WindowOptions{.size = {16, 16}, .visible = false});
}

}  // namespace baton::gl
