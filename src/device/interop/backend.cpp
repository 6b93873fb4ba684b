#include "device/interop/backend.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"

namespace baton::interop {

Error other_gpu_error(const compute::DeviceInfo& device) {
    constexpr Error::Kind kind = Error::Kind::unavailable;
    if (device.cpu)
        return {kind,
                device.name + " is a CPU, which cannot use GL's memory; use the map or copy route"};
    if (!device.apart_from_gl)
        return {kind,
                fmt::format("the driver of {} does not share with OpenGL; use a route that copies",
                            device.name)};
    return {kind,
            fmt::format("OpenGL runs on {}, not on {}", gl::text_of(GL_RENDERER), device.name),
            {Hint::Kind::choose_device},
            ", or move OpenGL (on NVIDIA laptops: __NV_PRIME_RENDER_OFFLOAD=1 "
            "__GLX_VENDOR_LIBRARY_NAME=nvidia)"};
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
