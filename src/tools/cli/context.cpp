#include "tools/cli/context.hpp"

#include "core/error.hpp"
#include "device/gl/window.hpp"

namespace baton::cli {
namespace {

/// Drivers add to a GPU's name, as in "NVIDIA H100/PCIe/SSE2", and some give no UUID.
bool runs_on(const gl::ContextInfo& context, const DeviceDescription& device) {
    if (context.uuid != decltype(device.uuid){} && device.uuid != decltype(device.uuid){})
        return context.uuid == device.uuid;
    return context.renderer.find(device.name) != std::string::npos;
}

}  // namespace

HiddenContext open_hidden_context(const Options& options, std::string_view api) {
    const Settings& settings = options.settings;
    if (api == "glx" || settings.device.empty() || settings.device == "auto")
        return {gl::make_hidden_context(api), settings.device};
    Toolchain toolchain = plain_toolchain();
    std::vector<ModeInfo> modes = toolchain.modes();
    std::erase_if(modes, [&](const ModeInfo& each) { return !matches(settings.mode, each.mode); });
    // As in the choice of a mode, a device means another API's before GL's.
    std::ranges::stable_partition(modes, &ModeInfo::hands_over);
    for (const ModeInfo& each : modes) {
        DeviceDescription device;
        try {
            device = toolchain.device(each.mode.backend, settings.device);
        } catch (const Error&) {
            if (modes.size() == 1 && !each.hands_over) throw;
            continue;
        }
        return {gl::make_egl_context([&](const auto& context) { return runs_on(context, device); }),
                each.hands_over ? settings.device : device.name};
    }
    return {gl::make_egl_context(), settings.device};
}

}  // namespace baton::cli
