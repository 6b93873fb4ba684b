// The few calls of CUDA's driver interface that baton needs. The driver is found at run time.
#pragma once

#include <cuda.h>

#include "core/handle.hpp"
#include "core/shared_library.hpp"

namespace baton::backends::cuda {

struct Driver {
    SharedLibrary library{{"libcuda.so.1"}};
    BATON_IMPORT(cuGetErrorName);
    BATON_IMPORT(cuModuleLoadData);
    BATON_IMPORT(cuModuleUnload);
    BATON_IMPORT(cuModuleGetFunction);
    BATON_IMPORT(cuFuncGetAttribute);
    BATON_IMPORT(cuFuncSetAttribute);
    BATON_IMPORT(cuLaunchKernel);
};
const Driver& driver();
void check_driver(CUresult status, std::string_view call);

void unload_module(CUmodule module);

/// Code that is loaded into the thread's current context.
class Module {
public:
    explicit Module(const std::string& binary);
    [[nodiscard]] CUfunction function(const std::string& symbol) const;

private:
    Handle<CUmodule, unload_module> module_;
};

}  // namespace baton::backends::cuda
