#include "device/cuda/driver.hpp"

#include "core/error.hpp"
#include "device/compute/faults.hpp"
#include "device/compute/instrument.hpp"
#include "device/cuda/api.hpp"

namespace baton::backends::cuda {

const Driver& driver() {
    static const Driver functions;
    return functions;
}

compute::Suspects& suspects() {
    static compute::Suspects all;
    return all;
}

std::string blame_for(int status) {
    // Both of CUDA's interfaces have these numbers.
    const bool is_fault =
        status == cudaErrorIllegalAddress || status == cudaErrorLaunchTimeout ||
        status == cudaErrorAssert ||
        (status >= cudaErrorHardwareStackError && status <= cudaErrorLaunchFailure);
    return is_fault ? suspects().accusation() : "";
}

void check_driver(CUresult status, std::string_view call) {
    instrument::call(call);
    if (status == CUDA_SUCCESS) return;
    const char* name = "unknown error";
    driver().cuGetErrorName(status, &name);
    driver_failure("{}{}: {}", blame_for(status), call, name);
}

void unload_module(CUmodule module) {
    driver().cuModuleUnload(module);
}

Module::Module(const std::string& binary) {
    CUmodule module = nullptr;
    check_driver(driver().cuModuleLoadData(&module, binary.c_str()), "cuModuleLoadData");
    module_ = decltype(module_)(module);
}

CUfunction Module::function(const std::string& symbol) const {
    CUfunction found = nullptr;
    check_driver(driver().cuModuleGetFunction(&found, module_.get(), symbol.c_str()),
                 "cuModuleGetFunction");
    return found;
}

}  // namespace baton::backends::cuda
