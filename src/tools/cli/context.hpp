// The GL context of a command that has no window.
#pragma once

#include "device/gl/context.hpp"
#include "tools/cli/options.hpp"

namespace baton::cli {

struct HiddenContext {
    std::unique_ptr<gl::Context> context;
    /// For `Settings::device`. One of GL's GPUs is given by its name, because in a context gl has
    /// only that device, and its index is 0.
    std::string device;
};

/// `api` is "glx" for a hidden window, which is on the display's GPU. Otherwise the context is
/// EGL's, on the GPU that --device names if GL can run there.
HiddenContext open_hidden_context(const Options& options, std::string_view api);

}  // namespace baton::cli
