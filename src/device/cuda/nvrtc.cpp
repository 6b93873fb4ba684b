#include "device/cuda/nvrtc.hpp"

#include <cuda.h>
#include <nvrtc.h>

#include "core/error.hpp"
#include "core/handle.hpp"
#include "core/shared_library.hpp"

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
    BATON_IMPORT(nvrtcAddNameExpression);
    BATON_IMPORT(nvrtcGetLoweredName);
    BATON_IMPORT(nvrtcCompileProgram);
    BATON_IMPORT(nvrtcGetProgramLogSize);
    BATON_IMPORT(nvrtcGetProgramLog);
    BATON_IMPORT(nvrtcGetCUBINSize);
    BATON_IMPORT(nvrtcGetCUBIN);
    BATON_IMPORT(nvrtcGetPTXSize);
    BATON_IMPORT(nvrtcGetPTX);
};

const Nvrtc& nvrtc() {
    static const Nvrtc functions;
    return functions;
}

void check_nvrtc(nvrtcResult status, std::string_view call) {
    if (status != NVRTC_SUCCESS)
        driver_failure("{}: {}", call, nvrtc().nvrtcGetErrorString(status));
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

/// The newest that NVRTC knows, up to that one.
int known_architecture(int architecture) {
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
    return known.back();
}

}  // namespace

std::string nvrtc_version() {
    int major = 0;
    int minor = 0;
    check_nvrtc(nvrtc().nvrtcVersion(&major, &minor), "nvrtcVersion");
    return fmt::format("NVRTC {}.{}", major, minor);
}

NvrtcOutput run_nvrtc(const NvrtcJob& job) {
    const Nvrtc& api = nvrtc();
    const int known = known_architecture(job.architecture);
    const bool exact = known == job.architecture;
    const std::string target =
        fmt::format("--gpu-architecture={}_{}", exact ? "sm" : "compute", known);
    std::vector<const char*> options{target.c_str(), "--std=c++17",
                                     "--device-as-default-execution-space", "--disable-warnings"};
    for (const std::string& option : job.options) options.push_back(option.c_str());
    std::vector<const char*> header_names;
    std::vector<const char*> header_texts;
    for (const auto& [name, text] : job.headers) {
        header_names.push_back(name.c_str());
        header_texts.push_back(text.c_str());
    }

    nvrtcProgram raw = nullptr;
    check_nvrtc(api.nvrtcCreateProgram(&raw, job.text.c_str(), "kernels.cu",
                                       static_cast<int>(header_names.size()), header_texts.data(),
                                       header_names.data()),
                "nvrtcCreateProgram");
    const Handle<nvrtcProgram, destroy_program> program(raw);
    for (const std::string& name : job.names)
        check_nvrtc(api.nvrtcAddNameExpression(raw, name.c_str()), "nvrtcAddNameExpression");
    const nvrtcResult status =
        api.nvrtcCompileProgram(raw, static_cast<int>(options.size()), options.data());
    if (status == NVRTC_ERROR_COMPILATION)
        return {.log = output_of(raw, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog).c_str()};
    check_nvrtc(status, "nvrtcCompileProgram");
    NvrtcOutput output{.binary = exact ? output_of(raw, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN)
                                       : output_of(raw, api.nvrtcGetPTXSize, api.nvrtcGetPTX)};
    for (const std::string& name : job.names) {
        const char* symbol = nullptr;
        check_nvrtc(api.nvrtcGetLoweredName(raw, name.c_str(), &symbol), "nvrtcGetLoweredName");
        output.symbols.emplace_back(symbol);
    }
    return output;
}

}  // namespace baton::backends::cuda
