// What depends on the window system: contexts without a window, and the current context's handles.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/handle.hpp"

namespace baton::gl {

/// An OpenGL 4.5 core context, current on the thread that made it.
class Context : public Pinned {};

/// A way to make a context with no window.
struct ContextSource {
    /// Gives null if it has no OpenGL 4.5. It loads GL's functions only if nothing has yet.
    std::function<std::unique_ptr<Context>()> make;
    bool is_default = false;  ///< It usually leads to a device that another source names.
};
/// The devices that EGL lists, Mesa's default, and GLX; which is first if it is current.
std::vector<ContextSource> context_sources();

/// `glGetString`.
std::string text_of(unsigned name);

struct ContextInfo {
    std::string api;  ///< "egl" or "glx".
    void* display = nullptr;
    void* context = nullptr;
    std::string renderer;
    std::string version;
    std::array<unsigned char, 16> uuid{};  ///< Zeros if the driver does not say.
    bool software = false;
    int max_texture_side = 0;
};

/// The UUID of the current context's GPU; zeros if the driver does not say.
std::array<unsigned char, 16> device_uuid();

/// The driver's own part of GL_VERSION. The rest differs between the contexts of one driver.
std::string driver_version();

using ContextTest = std::function<bool(const ContextInfo&)>;

/// On the first GPU that passes the test, or else on the first of all. Needs no display. Throws
/// `unavailable`, naming the cause.
std::unique_ptr<Context> make_egl_context(const ContextTest& is_wanted = {});

/// True if a renderer or device of this name is a GPU's driver running on the CPU.
bool is_software(std::string_view name);

/// Loads GL's functions for whatever context is current, and describes it.
/// Throws `unavailable` if there is none, or if it is older than 4.5.
ContextInfo attach(void* (*loader)(const char*) = nullptr);
/// True if that context is current on this thread.
bool is_current(const ContextInfo& info);

}  // namespace baton::gl
