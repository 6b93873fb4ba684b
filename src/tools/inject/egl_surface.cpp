#define EGL_NO_X11
#include <EGL/egl.h>

#include <array>

#include "core/error.hpp"
#include "tools/inject/surface.hpp"

namespace baton::inject {
namespace {

/// Makes what is current now current again. OpenGL and OpenGL ES share that place.
class Homecoming : Pinned {
public:
    explicit Homecoming(EGLDisplay otherwise)
        : display_(context_ != EGL_NO_CONTEXT ? eglGetCurrentDisplay() : otherwise) {}
    ~Homecoming() override {
        if (context_ != EGL_NO_CONTEXT) eglBindAPI(api_);
        eglMakeCurrent(display_, draw_, read_, context_);
        eglBindAPI(api_);
    }

private:
    EGLenum api_ = eglQueryAPI();
    EGLContext context_ = eglGetCurrentContext();
    EGLSurface draw_ = eglGetCurrentSurface(EGL_DRAW);
    EGLSurface read_ = eglGetCurrentSurface(EGL_READ);
    EGLDisplay display_;
};

class EglSurface : public Surface {
public:
    EglSurface(EGLDisplay display, EGLSurface surface, bool borrows)
        : display_(display), surface_(surface) {
        if (borrows && has_drawable()) {
            context_ = borrowed_ = eglGetCurrentContext();
            return;
        }
        const std::array<EGLint, 3> wanted{EGL_CONFIG_ID, query(EGL_CONFIG_ID), EGL_NONE};
        constexpr std::array<EGLint, 5> version{EGL_CONTEXT_MAJOR_VERSION, 4,
                                                EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
        EGLConfig config = nullptr;
        EGLint count = 0;
        eglChooseConfig(display, wanted.data(), &config, 1, &count);
        const Homecoming homecoming(display);
        if (count == 1 && eglBindAPI(EGL_OPENGL_API) == EGL_TRUE)
            context_ = eglCreateContext(display, config, EGL_NO_CONTEXT, version.data());
        if (context_ == EGL_NO_CONTEXT)
            unavailable("the driver gives no OpenGL 4.5 for the program's window");
    }
    ~EglSurface() override {
        if (borrowed_ == EGL_NO_CONTEXT) eglDestroyContext(display_, context_);
    }

    [[nodiscard]] void* borrowed() const override { return borrowed_; }
    [[nodiscard]] bool is_current() const override {
        return eglGetCurrentContext() == context_ && has_drawable();
    }

    [[nodiscard]] Size size() const override { return {query(EGL_WIDTH), query(EGL_HEIGHT)}; }

    void in_context(bool drawable, const std::function<void()>& work) override {
        if (is_current()) return work();
        const Homecoming homecoming(display_);
        EGLSurface target = drawable ? surface_ : EGL_NO_SURFACE;
        eglBindAPI(EGL_OPENGL_API);
        if (eglMakeCurrent(display_, target, target, context_) == EGL_FALSE)
            unavailable("EGL lets no other context draw in the program's window (error {:#x})",
                        eglGetError());
        work();
    }

private:
    [[nodiscard]] bool has_drawable() const {
        return eglGetCurrentSurface(EGL_DRAW) == surface_ &&
               eglGetCurrentSurface(EGL_READ) == surface_;
    }
    [[nodiscard]] EGLint query(EGLint name) const {
        EGLint value = 0;
        eglQuerySurface(display_, surface_, name, &value);
        return value;
    }

    EGLDisplay display_;
    EGLSurface surface_;
    EGLContext context_ = EGL_NO_CONTEXT;
    EGLContext borrowed_ = EGL_NO_CONTEXT;
};

}  // namespace

std::unique_ptr<Surface> make_egl_surface(void* display, std::uintptr_t surface, bool borrows) {
    return std::make_unique<EglSurface>(display, reinterpret_cast<EGLSurface>(surface), borrows);
}

}  // namespace baton::inject
