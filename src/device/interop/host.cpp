#include "device/interop/host.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

namespace baton::interop {
void host_waits_for_gl(Sync sync) {
    if (sync != Sync::finish && sync != Sync::fence) return;
    const auto span = instrument::waiting_for(instrument::Lane::gl);
    if (sync == Sync::finish) glFinish();
    if (sync == Sync::fence) gl::wait(gl::make_fence());
}

DeviceWait::DeviceWait(compute::Device& device, Sync sync)
    : device_(&device), sync_(sync), event_(sync == Sync::fence ? device.make_event() : nullptr) {}

void DeviceWait::after_kernels() {
    if (event_) event_->record();
    if (sync_ != Sync::finish) return;
    const auto span = instrument::waiting_for(instrument::Lane::device);
    device_->finish();
}

void DeviceWait::before_gl() {
    if (!event_) return;
    const auto span = instrument::waiting_for(instrument::Lane::device);
    event_->wait();
}

void copy_frame(void* to, const void* from, std::size_t bytes) {
    const auto span = instrument::copying(instrument::Lane::host, "shared virtual memory", bytes);
    constexpr std::size_t worth_a_thread = std::size_t{4} << 20U;
    const std::size_t parts = std::clamp<std::size_t>(
        bytes / worth_a_thread, 1, std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
    const auto copy = [=](std::size_t part) {
        const std::size_t start = bytes * part / parts;
        std::memcpy(static_cast<std::byte*>(to) + start,
                    static_cast<const std::byte*>(from) + start,
                    bytes * (part + 1) / parts - start);
    };
    std::vector<std::jthread> helpers;
    for (std::size_t part = 1; part < parts; ++part) helpers.emplace_back(copy, part);
    copy(0);
}

}  // namespace baton::interop
