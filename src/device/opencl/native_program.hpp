// A user's OpenCL C file, built as it is.
#pragma once

#include "device/opencl/device.hpp"

#include <map>

namespace baton::backends::opencl {

class NativeProgram : public compute::Program {
public:
    /// Builds `program`, which holds the source, and checks each launch against its kernel. Blocks.
    NativeProgram(const Device& device, ProgramHandle program,
                  const compute::ProgramSource& source);

    [[nodiscard]] std::string binary() const override { return {}; }
    void enqueue(cl_command_queue queue, const compute::NativeLaunch& launch,
                 cl_event* event) const;

private:
    struct Entry {
        compute::NativeKernel line;
        /// By which arguments are SVM pointers. NVIDIA refuses a buffer where one has been.
        mutable std::map<std::vector<bool>, Kernel> kernels{};
        std::vector<compute::Parameter> parameters{};
        std::size_t most_items = 0;
        std::size_t spare_shared_bytes = 0;
        compute::Sides required_block{};  ///< Zeros if the kernel requires none.
    };
    Entry entry_for(const Device& device, const compute::NativeKernel& line) const;

    ProgramHandle program_;
    std::vector<Entry> entries_;
    Handle<cl_sampler, clReleaseSampler> sampler_;  ///< Only if a kernel takes one.
};

}  // namespace baton::backends::opencl
