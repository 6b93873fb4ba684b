// baton's own CUDA kernels, compiled by NVRTC and loaded by the driver.
#pragma once

#include "device/compute/device.hpp"
#include "device/cuda/api.hpp"
#include "device/cuda/driver.hpp"

namespace baton::backends::cuda {

/// Machine code for an architecture such as 90, or PTX if NVRTC is older than that. Needs no GPU.
std::string compile(const std::string& text, int architecture);
/// NVRTC's version and options.
std::string compiler_version();

class Program : public compute::Program {
public:
    /// Loads into the thread's current context.
    Program(std::string binary, const compute::ProgramSource& source);

    [[nodiscard]] std::string binary() const override { return binary_; }
    void enqueue(cudaStream_t stream, const compute::Launch& launch) const;

private:
    std::string binary_;
    std::vector<compute::KernelShape> shapes_;
    Module module_;
    std::vector<CUfunction> kernels_;
};

}  // namespace baton::backends::cuda
