// Takes frames in host memory to a device and back.
#pragma once

#include "pipeline/job.hpp"

namespace baton::pipeline {

/// It keeps buffers for one device and one size, where the device cannot use the memory itself.
class HostFrames {
public:
    /// `work` queues the kernels. Blocks.
    void pass(compute::Device& device, std::span<const std::byte> in, std::span<std::byte> out,
              const std::function<void(const Ports&)>& work);

private:
    std::array<std::unique_ptr<compute::Buffer>, 2> copies_;
};

}  // namespace baton::pipeline
