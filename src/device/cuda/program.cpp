#include "device/cuda/program.hpp"

#include "device/cuda/nvrtc.hpp"

namespace baton::backends::cuda {
namespace {

constexpr const char* flush_denormals = "--ftz=true";

}  // namespace

std::string compiler_version() {
    return fmt::format("{} {}", nvrtc_version(), flush_denormals);
}

std::string compile(const std::string& text, int architecture) {
    NvrtcOutput output = run_nvrtc({text, architecture, {flush_denormals}});
    if (output.binary.empty()) throw compute::CompileError(output.log);
    return std::move(output.binary);
}

Program::Program(std::string binary, const compute::ProgramSource& source)
    : binary_(std::move(binary)), shapes_(source.kernels), module_(binary_) {
    for (const compute::KernelShape& shape : shapes_)
        kernels_.push_back(module_.function(shape.name));
}

void Program::enqueue(cudaStream_t stream, const compute::Launch& launch) const {
    // Pointers and surface objects are both 64 bits, and the driver only reads them.
    std::vector<void*> arguments{const_cast<std::byte*>(launch.values.data())};
    for (const compute::Memory& memory : launch.memories)
        arguments.push_back(const_cast<void**>(&memory.handle));
    check_driver(driver().cuLaunchKernel(kernels_[launch.kernel], launch.groups.width,
                                         launch.groups.height, 1, shapes_[launch.kernel].items, 1,
                                         1, 0, stream, arguments.data(), nullptr),
                 "cuLaunchKernel");
}

}  // namespace baton::backends::cuda
