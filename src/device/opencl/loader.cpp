#include "device/opencl/loader.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace baton::backends::opencl {

// Among the process's global symbols, as the linker would look, so that tools which are preloaded
// in front of the loader, such as Oclgrind, still get the calls.
void* loader_function(const char* name) {
    static const bool is_loaded = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_GLOBAL) != nullptr;
    if (void* function = dlsym(RTLD_DEFAULT, name)) return function;
    if (is_loaded) unavailable("libOpenCL.so.1 is too old: it has no {}", name);
    unavailable(
        "libOpenCL.so.1 is not installed; install your GPU's OpenCL driver, or pocl-opencl-icd to "
        "use the CPU");
}

}  // namespace baton::backends::opencl
