// A GLX context with no window. NVIDIA's driver gives no EGL context to a process that uses GLX.
#pragma once

#include "device/gl/context.hpp"

namespace baton::gl {

/// On the X server that DISPLAY names, and current on this thread; null if there is none to be had.
std::unique_ptr<Context> try_glx_context();

}  // namespace baton::gl
