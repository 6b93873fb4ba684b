// Sends small arrays to a device in its queue's order, without waiting for the frames in flight.
#pragma once

#include "core/limits.hpp"
#include "device/compute/device.hpp"

namespace baton::runtime {

/// The device must have finished with it before it is destroyed.
class Uploader {
public:
    /// Gives host memory for the next `send`. It waits only if as many sends are still queued as
    /// there can be frames in flight.
    std::span<std::byte> room(compute::Device& device, std::size_t bytes);
    void send(compute::Device& device, compute::Memory to);

private:
    struct Staging {
        std::vector<std::byte> bytes;
        std::unique_ptr<compute::Event> sent;
    };
    std::array<Staging, limits::frames_in_flight + 1> ring_;
    std::size_t current_ = 0;
};

}  // namespace baton::runtime
