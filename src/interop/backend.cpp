#include "interop/backend.hpp"

#include "core/error.hpp"

namespace baton::interop {

std::string other_gpu_obstacle(const compute::DeviceInfo& device) {
    if (device.cpu) {
        return fmt::format("{} is a CPU, which cannot use GL's memory; the map route suits it best",
                           device.name);
    }
    return fmt::format(
        "OpenGL runs on {}, not on {}; choose that GPU with --device, or move OpenGL "
        "(on NVIDIA laptops: __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia)",
        reinterpret_cast<const char*>(glGetString(GL_RENDERER)), device.name);
}

}  // namespace baton::interop
