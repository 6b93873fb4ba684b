#include "device/interop/backend.hpp"

#include <algorithm>
#include <numeric>

#include "core/advice.hpp"
#include "core/error.hpp"

namespace baton::interop {

std::string other_gpu_obstacle(const compute::DeviceInfo& device) {
    if (device.cpu) {
        return fmt::format("{} is a CPU, which cannot use GL's memory; the map route suits it best",
                           device.name);
    }
    if (!device.apart_from_gl) {
        return fmt::format("the driver of {} does not share with OpenGL; use a route that copies",
                           device.name);
    }
    return fmt::format(
        "OpenGL runs on {}, not on {}; {}, or move OpenGL "
        "(on NVIDIA laptops: __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia)",
        reinterpret_cast<const char*>(glGetString(GL_RENDERER)), device.name,
        advice::choose_device);
}

std::vector<int> by_preference(std::span<const compute::DeviceInfo> devices) {
    std::vector<int> order(devices.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int index) {
        const compute::DeviceInfo& device = devices[index];
        return std::tuple(device.cpu, device.emulated, !device.unusable.empty(), !device.runs_gl);
    });
    return order;
}

}  // namespace baton::interop
