#include "tools/cli/context.hpp"

#include "core/error.hpp"
#include "device/backends.hpp"
#include "device/gl/window.hpp"
#include "runtime/exec/modes.hpp"

namespace baton::cli {
namespace {

/// Drivers add to a GPU's name, as in "NVIDIA H100/PCIe/SSE2", and some give no UUID.
bool runs_on(const gl::ContextInfo& context, const compute::DeviceInfo& device) {
    if (context.uuid != compute::Uuid{} && device.uuid != compute::Uuid{})
        return context.uuid == device.uuid;
    return context.renderer.find(device.name) != std::string::npos;
}

}  // namespace

HiddenContext open_hidden_context(const Options& options, std::string_view api) {
    const Settings& settings = options.settings;
    if (api == "glx" || settings.device.empty() || settings.device == "auto")
        return {gl::make_hidden_context(api), settings.device};
    runtime::Compiler unused;
    runtime::Modes modes(backends::all(), std::nullopt, unused);
    std::vector<std::string> names = modes.names(&Mode::backend, settings.mode);
    // As in the choice of a mode, a device means another API's before GL's.
    std::ranges::stable_partition(names, [&](auto& name) { return !modes.is_in_gl(name); });
    for (const std::string& backend : names) {
        compute::DeviceInfo device;
        try {
            device = modes.device_named(backend, settings.device);
        } catch (const Error&) {
            if (names.size() == 1 && modes.is_in_gl(backend)) throw;
            continue;
        }
        return {gl::make_egl_context([&](const auto& context) { return runs_on(context, device); }),
                modes.is_in_gl(backend) ? device.name : settings.device};
    }
    return {gl::make_egl_context(), settings.device};
}

}  // namespace baton::cli
