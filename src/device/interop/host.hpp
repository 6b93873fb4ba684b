// For routes on which the host waits, or holds the pixels.
#pragma once

#include "core/memory.hpp"
#include "device/interop/route.hpp"

namespace baton::interop {

/// Blocks until GL has done all its commands so far, if `sync` is one where the host waits.
void host_waits_for_gl(Sync sync);

/// The host's wait for the device in one slot, for `finish` and `fence`. Other syncs have none.
class DeviceWait {
public:
    DeviceWait(compute::Device& device, Sync sync);
    void after_kernels();
    void before_gl();

private:
    compute::Device* device_;
    Sync sync_;
    std::unique_ptr<compute::Event> event_;
};

/// `memcpy` on several threads. One core moves a frame at a fraction of the bus's speed. Blocks.
void copy_frame(void* to, const void* from, std::size_t bytes);

}  // namespace baton::interop
