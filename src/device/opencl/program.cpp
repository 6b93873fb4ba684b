#include "device/opencl/program.hpp"

#include <algorithm>

namespace baton::backends::opencl {

std::optional<std::string> build_errors(cl_program program, cl_device_id device,
                                        const std::string& options) {
    const cl_int status = clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
    if (status != CL_BUILD_PROGRAM_FAILURE) {
        check(status, "clBuildProgram");
        return std::nullopt;
    }
    std::size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::vector<char> log(size + 1);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    return log.data();
}

Program::Program(const Device& device, ProgramHandle program, const compute::ProgramSource& source)
    : program_(std::move(program)), shapes_(source.kernels) {
    cl_device_id id = device.id();
    const bool version_2 = version_of(id) < 30;
    const std::string options = device.compiler() + (!source.read_write_images ? " -cl-std=CL1.2"
                                                     : version_2               ? " -cl-std=CL2.0"
                                                                               : " -cl-std=CL3.0");
    if (const std::optional<std::string> log = build_errors(program_.get(), id, options))
        throw compute::CompileError(*log);
    for (const compute::KernelShape& shape : shapes_) {
        for (std::vector<Kernel>* set : {&kernels_, &svm_kernels_}) {
            set->emplace_back(
                checked("clCreateKernel", clCreateKernel, program_.get(), shape.name.c_str()));
        }
    }
    if (device.info().cpu && !device.info().emulated && !source.images) launch_empty(device);
}

/// PoCL makes a kernel's machine code at its first launch. That is brought forward to this thread,
/// for the kernels that can idle.
void Program::launch_empty(const Device& device) const {
    const Queue queue(
        checked("clCreateCommandQueue", clCreateCommandQueue, device.context(), device.id(), 0));
    for (int k = 0; k < std::ssize(shapes_); ++k) {
        if (!shapes_[k].idles) continue;
        const std::vector<std::byte> zeros(shapes_[k].values_bytes);
        const std::vector<compute::Memory> nulls(shapes_[k].memories);
        enqueue(queue.get(), {*this, k, zeros, nulls, {1, 1}}, nullptr);
    }
    check(clFinish(queue.get()), "clFinish");
}

std::string Program::binary() const {
    std::size_t size = 0;
    check(clGetProgramInfo(program_.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
          "clGetProgramInfo");
    std::string bytes(size, '\0');
    char* start = bytes.data();
    check(clGetProgramInfo(program_.get(), CL_PROGRAM_BINARIES, sizeof start, &start, nullptr),
          "clGetProgramInfo");
    return bytes;
}

void Program::enqueue(cl_command_queue queue, const compute::Launch& launch,
                      cl_event* event) const {
    const bool svm = std::ranges::count(launch.memories, compute::Memory::Kind::pointer,
                                        &compute::Memory::kind) > 0;
    cl_kernel kernel = (svm ? svm_kernels_ : kernels_)[launch.kernel].get();
    check(clSetKernelArg(kernel, 0, launch.values.size(), launch.values.data()), "clSetKernelArg");
    cl_uint index = 1;
    for (const compute::Memory& memory : launch.memories) {
        check(memory.kind == compute::Memory::Kind::pointer
                  ? clSetKernelArgSVMPointer(kernel, index, memory.handle)
                  : clSetKernelArg(kernel, index, sizeof memory.handle, &memory.handle),
              "clSetKernelArg");
        ++index;
    }
    const std::array<std::size_t, 2> local{static_cast<std::size_t>(shapes_[launch.kernel].items),
                                           1};
    const std::array<std::size_t, 2> global{launch.groups.width * local[0],
                                            launch.groups.height * local[1]};
    check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global.data(), local.data(), 0, nullptr,
                                 event),
          "clEnqueueNDRangeKernel");
}

}  // namespace baton::backends::opencl
