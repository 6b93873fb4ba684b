// Takes frames in host memory to a device and back.
#pragma once

#include "runtime/exec/job.hpp"

namespace baton::runtime {

/// It keeps buffers for one job and one size, where the device cannot use the memory itself.
class HostFrames {
public:
    /// `in` is the frame, and then the plan's inputs. `work` queues the kernels. With an empty
    /// `out`, it finds a place for the result itself. Blocks.
    void pass(compute::Device& device, std::span<const std::span<const std::byte>> in,
              std::span<std::byte> out, const std::function<void(const Ports&)>& work);

private:
    std::vector<std::unique_ptr<compute::Buffer>> copies_;
};

}  // namespace baton::runtime
