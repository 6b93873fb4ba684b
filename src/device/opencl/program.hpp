// A built OpenCL program and its kernels.
#pragma once

#include "device/opencl/device.hpp"

namespace baton::backends::opencl {

/// Builds the program. Returns the compiler's log if it refuses the source.
std::optional<std::string> build_errors(cl_program program, cl_device_id device,
                                        const std::string& options);

class Program : public compute::Program {
public:
    /// Builds `program`, which holds source or a binary. Blocks.
    Program(const Device& device, ProgramHandle program, const compute::ProgramSource& source);

    [[nodiscard]] std::string binary() const override;
    void enqueue(cl_command_queue queue, const compute::Launch& launch, cl_event* event) const;

private:
    void launch_empty(const Device& device) const;

    ProgramHandle program_;
    std::vector<compute::KernelShape> shapes_;
    std::vector<Kernel> kernels_;
    /// NVIDIA remembers an SVM argument after a buffer has replaced it, and refuses the launch once
    /// that memory is freed. So no kernel object is given both kinds in one place.
    std::vector<Kernel> svm_kernels_;
};

}  // namespace baton::backends::opencl
