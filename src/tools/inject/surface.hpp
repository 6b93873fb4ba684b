// One of the program's drawables, with an OpenGL 4.5 context of baton's own. The program's context
// is never touched, so it can be of any age or kind.
#pragma once

#include <functional>
#include <memory>

#include "baton/image.hpp"
#include "core/handle.hpp"

namespace baton::inject {

class Surface : public Pinned {
public:
    [[nodiscard]] virtual Size size() const = 0;
    /// Runs `work` in baton's context, and then makes the program's current again. Without
    /// `drawable` there is no default framebuffer, and the program's may be gone.
    virtual void in_context(bool drawable, const std::function<void()>& work) = 0;
};

/// Both throw `unavailable`.
std::unique_ptr<Surface> make_glx_surface(void* display, std::uintptr_t drawable);
std::unique_ptr<Surface> make_egl_surface(void* display, std::uintptr_t surface);

}  // namespace baton::inject
