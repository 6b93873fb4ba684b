#include <GL/glx.h>

#include <array>
#include <optional>
#include <span>

#include "core/error.hpp"
#include "tools/inject/surface.hpp"

namespace baton::inject {
namespace {

/// Xlib's own handler would end the program. What was asked before goes to the program's handler.
class ErrorTrap : Pinned {
public:
    explicit ErrorTrap(Display* display) {
        XSync(display, False);
        trapped = display;
        usual = XSetErrorHandler([](Display* from, XErrorEvent* event) {
            return from == trapped ? 0 : usual(from, event);
        });
    }
    ~ErrorTrap() override {
        XSync(trapped, False);
        XSetErrorHandler(usual);
    }

private:
    static inline Display* trapped = nullptr;
    static inline XErrorHandler usual = nullptr;
};

/// Makes what is current now current again.
class Homecoming : Pinned {
public:
    explicit Homecoming(Display* otherwise)
        : display_(context_ != nullptr ? glXGetCurrentDisplay() : otherwise) {}
    ~Homecoming() override { glXMakeContextCurrent(display_, draw_, read_, context_); }

private:
    GLXContext context_ = glXGetCurrentContext();
    GLXDrawable draw_ = glXGetCurrentDrawable();
    GLXDrawable read_ = glXGetCurrentReadDrawable();
    Display* display_;
};

/// That of the program's context, which a plain X window need not know. Mesa knows none for a
/// context that was made in the old way, from a visual.
GLXFBConfig config_of(Display* display, GLXDrawable drawable) {
    int id = 0;
    int screen = XDefaultScreen(display);
    if (GLXContext current = glXGetCurrentContext()) {
        glXQueryContext(display, current, GLX_FBCONFIG_ID, &id);
        glXQueryContext(display, current, GLX_SCREEN, &screen);
    } else {
        glXQueryDrawable(display, drawable, GLX_FBCONFIG_ID, reinterpret_cast<unsigned*>(&id));
    }
    int name = GLX_FBCONFIG_ID;
    if (XWindowAttributes window;
        id <= 0 && XGetWindowAttributes(display, drawable, &window) != 0) {
        name = GLX_VISUAL_ID;
        id = static_cast<int>(XVisualIDFromVisual(window.visual));
    }
    int count = 0;
    const std::unique_ptr<GLXFBConfig, int (*)(void*)> configs(
        glXGetFBConfigs(display, screen, &count), XFree);
    for (GLXFBConfig config : std::span(configs.get(), count)) {
        int value = 0;
        if (glXGetFBConfigAttrib(display, config, name, &value) == Success && value == id)
            return config;
    }
    unavailable("GLX does not say how the program's window is configured");
}

class GlxSurface : public Surface {
public:
    GlxSurface(Display* display, GLXDrawable drawable, bool borrows)
        : display_(display), drawable_(drawable) {
        if (borrows && has_drawable()) {
            context_ = borrowed_ = glXGetCurrentContext();
            return;
        }
        const auto create = reinterpret_cast<PFNGLXCREATECONTEXTATTRIBSARBPROC>(
            glXGetProcAddressARB(reinterpret_cast<const GLubyte*>("glXCreateContextAttribsARB")));
        constexpr std::array<int, 5> version{GLX_CONTEXT_MAJOR_VERSION_ARB, 4,
                                             GLX_CONTEXT_MINOR_VERSION_ARB, 5, None};
        const ErrorTrap trap(display);
        context_ = create(display, config_of(display, drawable), nullptr, True, version.data());
        if (context_ == nullptr)
            unavailable("the driver gives no OpenGL 4.5 for the program's window");
    }
    ~GlxSurface() override {
        if (borrowed_ != nullptr) return;
        const ErrorTrap trap(display_);
        glXDestroyContext(display_, context_);
    }

    [[nodiscard]] void* borrowed() const override { return borrowed_; }
    [[nodiscard]] bool is_current() const override {
        return glXGetCurrentContext() == context_ && has_drawable();
    }
    [[nodiscard]] Size size() const override {
        const auto side = [&](int name) {
            unsigned value = 0;
            glXQueryDrawable(display_, drawable_, name, &value);
            return static_cast<int>(value);
        };
        return {side(GLX_WIDTH), side(GLX_HEIGHT)};
    }

    void in_context(bool drawable, const std::function<void()>& work) override {
        if (is_current()) return work();
        // A trap takes two round trips to the server, so a frame like the last goes without.
        std::optional<ErrorTrap> trap;
        if (!drawable || !has_drawn_) trap.emplace(display_);
        const Homecoming homecoming(display_);
        const GLXDrawable target = drawable ? drawable_ : None;
        if (glXMakeContextCurrent(display_, target, target, context_) == False)
            unavailable("GLX lets no other context draw in the program's window");
        has_drawn_ |= drawable;
        work();
    }

private:
    [[nodiscard]] bool has_drawable() const {
        return glXGetCurrentDrawable() == drawable_ && glXGetCurrentReadDrawable() == drawable_;
    }

    Display* display_;
    GLXDrawable drawable_;
    GLXContext context_ = nullptr;
    GLXContext borrowed_ = nullptr;
    bool has_drawn_ = false;
};

}  // namespace

std::unique_ptr<Surface> make_glx_surface(void* display, std::uintptr_t drawable, bool borrows) {
    return std::make_unique<GlxSurface>(static_cast<Display*>(display), drawable, borrows);
}

}  // namespace baton::inject
