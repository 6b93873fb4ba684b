#include "device/cuda/program.hpp"

#include <nvrtc.h>

#include <algorithm>

#include "core/shared_library.hpp"
#include "core/text.hpp"

namespace baton::backends::cuda {
namespace {

std::vector<std::string> nvrtc_names() {
    if (const char* chosen = std::getenv("BATON_NVRTC")) return {chosen};
    // Every NVRTC from 11.2 to 11.8 has one name. The toolkit that baton was built with need not
    // be on the loader's path.
    return {CUDA_VERSION < 12000 ? "libnvrtc.so.11.2"
                                 : fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000),
            BATON_NVRTC_PATH, "libnvrtc.so"};
}

struct Nvrtc {
    SharedLibrary library{nvrtc_names()};
    BATON_IMPORT(nvrtcVersion);
    BATON_IMPORT(nvrtcGetErrorString);
    BATON_IMPORT(nvrtcGetNumSupportedArchs);
    BATON_IMPORT(nvrtcGetSupportedArchs);
    BATON_IMPORT(nvrtcCreateProgram);
    BATON_IMPORT(nvrtcDestroyProgram);
    BATON_IMPORT(nvrtcCompileProgram);
    BATON_IMPORT(nvrtcGetProgramLogSize);
    BATON_IMPORT(nvrtcGetProgramLog);
    BATON_IMPORT(nvrtcGetCUBINSize);
    BATON_IMPORT(nvrtcGetCUBIN);
    BATON_IMPORT(nvrtcGetPTXSize);
    BATON_IMPORT(nvrtcGetPTX);
};

struct Driver {
    SharedLibrary library{{"libcuda.so.1"}};
    BATON_IMPORT(cuGetErrorName);
    BATON_IMPORT(cuModuleLoadData);
    BATON_IMPORT(cuModuleUnload);
    BATON_IMPORT(cuModuleGetFunction);
    BATON_IMPORT(cuLaunchKernel);
};

const Nvrtc& nvrtc() {
    static const Nvrtc functions;
    return functions;
}

const Driver& driver() {
    static const Driver functions;
    return functions;
}

void check_nvrtc(nvrtcResult status, std::string_view call) {
    if (status != NVRTC_SUCCESS)
        driver_failure("{}: {}", call, nvrtc().nvrtcGetErrorString(status));
}

void check_driver(CUresult status, std::string_view call) {
    instrument::call(call);
    if (status == CUDA_SUCCESS) return;
    const char* name = "unknown error";
    driver().cuGetErrorName(status, &name);
    driver_failure("{}: {}", call, name);
}

void destroy_program(nvrtcProgram program) {
    nvrtc().nvrtcDestroyProgram(&program);
}

template <class GetSize, class Get>
std::string output_of(nvrtcProgram program, GetSize get_size, Get get) {
    std::size_t size = 0;
    check_nvrtc(get_size(program, &size), "NVRTC's output size");
    std::string bytes(size, '\0');
    check_nvrtc(get(program, bytes.data()), "NVRTC's output");
    return bytes;
}

constexpr std::array<const char*, 4> options{"--std=c++17", "--device-as-default-execution-space",
                                             "--ftz=true", "--disable-warnings"};

}  // namespace

std::string compiler_version() {
    int major = 0;
    int minor = 0;
    check_nvrtc(nvrtc().nvrtcVersion(&major, &minor), "nvrtcVersion");
    return fmt::format("NVRTC {}.{} {}", major, minor, join({options.begin(), options.end()}, " "));
}

std::string compile(const std::string& text, int architecture) {
    const Nvrtc& api = nvrtc();
    int count = 0;
    check_nvrtc(api.nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
    std::vector<int> known(count);
    check_nvrtc(api.nvrtcGetSupportedArchs(known.data()), "nvrtcGetSupportedArchs");
    std::erase_if(known, [&](int each) { return each > architecture; });
    if (known.empty())
        throw Error(Error::Kind::unavailable,
                    fmt::format("this NVRTC no longer compiles for sm_{}", architecture),
                    {Hint::Kind::use_opencl});
    const bool exact = known.back() == architecture;
    const std::string target =
        fmt::format("--gpu-architecture={}_{}", exact ? "sm" : "compute", known.back());
    std::vector<const char*> arguments(options.begin(), options.end());
    arguments.push_back(target.c_str());

    nvrtcProgram raw = nullptr;
    check_nvrtc(api.nvrtcCreateProgram(&raw, text.c_str(), "kernels.cu", 0, nullptr, nullptr),
                "nvrtcCreateProgram");
    const Handle<nvrtcProgram, destroy_program> program(raw);
    const nvrtcResult status =
        api.nvrtcCompileProgram(raw, static_cast<int>(arguments.size()), arguments.data());
    if (status == NVRTC_ERROR_COMPILATION) {
        throw compute::CompileError(
            output_of(raw, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog));
    }
    check_nvrtc(status, "nvrtcCompileProgram");
    return exact ? output_of(raw, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN)
                 : output_of(raw, api.nvrtcGetPTXSize, api.nvrtcGetPTX);
}

void unload_module(CUmodule module) {
    driver().cuModuleUnload(module);
}

Program::Program(std::string binary, const compute::ProgramSource& source)
    : binary_(std::move(binary)), shapes_(source.kernels) {
    CUmodule module = nullptr;
    check_driver(driver().cuModuleLoadData(&module, binary_.c_str()), "cuModuleLoadData");
    module_ = decltype(module_)(module);
    for (const compute::KernelShape& shape : shapes_) {
        check_driver(
            driver().cuModuleGetFunction(&kernels_.emplace_back(), module, shape.name.c_str()),
            "cuModuleGetFunction");
    }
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
