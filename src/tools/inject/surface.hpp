// One of the program's drawables, with the OpenGL 4.5 context in which baton works on it.
#pragma once

#include <functional>
#include <memory>

#include "baton/image.hpp"
#include "core/handle.hpp"

namespace baton::inject {

class Surface : public Pinned {
public:
    [[nodiscard]] virtual Size size() const = 0;
    /// The program's context, if baton works in that; null if baton has its own.
    [[nodiscard]] virtual void* borrowed() const = 0;
    /// True if that context is current, and draws to and reads from this drawable.
    [[nodiscard]] virtual bool is_current() const = 0;
    /// Runs `work` in that context, and then makes current what was so before. Without `drawable`
    /// there may be no default framebuffer, and the program's may be gone.
    virtual void in_context(bool drawable, const std::function<void()>& work) = 0;
};

/// With `borrows`, baton works in the current context, if that has this drawable. Else it makes its
/// own, so the program's can be of any age or kind. Both throw `unavailable`.
std::unique_ptr<Surface> make_glx_surface(void* display, std::uintptr_t drawable, bool borrows);
std::unique_ptr<Surface> make_egl_surface(void* display, std::uintptr_t surface, bool borrows);

}  // namespace baton::inject
