// A user's CUDA file, compiled as it is.
#pragma once

#include "device/compute/device.hpp"
#include "device/cuda/api.hpp"
#include "device/cuda/driver.hpp"

namespace baton::backends::cuda {

struct NativeBinary {
    struct Kernel {
        std::string symbol;
        std::vector<compute::Parameter> parameters;
    };
    std::string binary;
    std::vector<Kernel> kernels;  ///< One for each of `ProgramSource::natives`.
};

/// Checks each launch against its kernel's signature too. Needs no GPU.
NativeBinary compile_native(const compute::ProgramSource& source, int architecture);

class NativeProgram : public compute::Program {
public:
    /// Loads into the thread's current context.
    NativeProgram(const NativeBinary& compiled, const compute::ProgramSource& source);

    [[nodiscard]] std::string binary() const override { return {}; }
    /// A kernel's first launch blocks, so that a fault there is known to be its own.
    void enqueue(cudaStream_t stream, const compute::NativeLaunch& launch) const;

private:
    struct Entry {
        compute::NativeKernel line;
        std::vector<compute::Parameter> parameters;
        CUfunction function;
        int most_items;
        int most_shared_bytes;
        bool has_run = false;
    };
    Module module_;
    mutable std::vector<Entry> entries_;
};

}  // namespace baton::backends::cuda
