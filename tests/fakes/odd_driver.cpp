// An OpenCL driver that only describes itself. Every other slot of its table is null, as some of
// Mesa's are, so a call that trusts one crashes. BATON_ODD_DRIVER says what it claims to be:
//   old        a GPU with OpenCL 1.1
//   broken     a GPU with OpenCL 3.0, on which no context can be made
//   software   the same, named llvmpipe
//   idle       rusticl with no driver enabled
//   intel      as broken; and asked about a GL context, it calls glGetString from the process's
//              global symbols, with no test for null
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

cl_icd_dispatch table{};
const cl_icd_dispatch* platform_object = &table;
const cl_icd_dispatch* device_object = &table;

bool is(std::string_view kind) {
    const char* value = std::getenv("BATON_ODD_DRIVER");
    return value != nullptr && kind == value;
}

struct Reply {
    void* to;
    std::size_t* size;

    cl_int bytes(const void* from, std::size_t count) const {
        if (to != nullptr) std::memcpy(to, from, count);
        if (size != nullptr) *size = count;
        return CL_SUCCESS;
    }
    cl_int text(const char* from) const { return bytes(from, std::strlen(from) + 1); }
    template <class T>
    [[nodiscard]] cl_int value(T from) const {
        return bytes(&from, sizeof(T));
    }
};

const char* version() {
    return is("old") ? "OpenCL 1.1 odd" : "OpenCL 3.0 odd";
}

cl_int platform_info(cl_platform_id, cl_platform_info name, std::size_t, void* to,
                     std::size_t* size) {
    return Reply{to, size}.text(name == CL_PLATFORM_VERSION      ? version()
                                : name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                                : is("idle")                     ? "rusticl"
                                                                 : "odd");
}

cl_int device_info(cl_device_id, cl_device_info name, std::size_t, void* to, std::size_t* size) {
    const Reply reply{to, size};
    switch (name) {
        case CL_DEVICE_NAME:
            return reply.text(is("software") ? "llvmpipe (LLVM 15.0.6, 256 bits)" : "Odd GPU");
        case CL_DEVICE_VERSION:
            return reply.text(version());
        case CL_DEVICE_EXTENSIONS:
            return reply.text(is("intel") ? "cl_khr_gl_sharing" : "");
        case CL_DEVICE_TYPE:
            return reply.value<cl_device_type>(CL_DEVICE_TYPE_GPU);
        case CL_DEVICE_PLATFORM:
            return reply.value(reinterpret_cast<std::uintptr_t>(&platform_object));
        case CL_DEVICE_AVAILABLE:
        case CL_DEVICE_COMPILER_AVAILABLE:
            return reply.value<cl_bool>(CL_TRUE);
        default:
            return CL_INVALID_VALUE;
    }
}

cl_int context_info(const cl_context_properties*, cl_gl_context_info, std::size_t, void*,
                    std::size_t*) {
    constexpr unsigned gl_vendor = 0x1F00;
    const auto get_string =
        reinterpret_cast<const char* (*)(unsigned)>(dlsym(RTLD_DEFAULT, "glGetString"));
    std::fprintf(stderr, "odd driver: GL is from %s\n", get_string(gl_vendor));
    return CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
}

cl_int platforms(cl_uint, cl_platform_id* ids, cl_uint* count) {
    if (is("intel")) {
        table.clGetGLContextInfoKHR = context_info;
        table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) {
            const bool has = name == std::string_view("clGetGLContextInfoKHR");
            return has ? reinterpret_cast<void*>(context_info) : nullptr;
        };
    }
    table.clGetPlatformInfo = platform_info;
    table.clGetDeviceInfo = device_info;
    table.clGetDeviceIDs = [](cl_platform_id, cl_device_type type, cl_uint, cl_device_id* devices,
                              cl_uint* found) {
        if (is("idle") || (type & CL_DEVICE_TYPE_GPU) == 0) return CL_DEVICE_NOT_FOUND;
        if (devices != nullptr) *devices = reinterpret_cast<cl_device_id>(&device_object);
        if (found != nullptr) *found = 1;
        return CL_SUCCESS;
    };
    table.clCreateContext = [](const cl_context_properties*, cl_uint, const cl_device_id*, auto,
                               void*, cl_int* status) -> cl_context {
        if (status != nullptr) *status = CL_DEVICE_NOT_AVAILABLE;
        return nullptr;
    };
    if (ids != nullptr) *ids = reinterpret_cast<cl_platform_id>(&platform_object);
    if (count != nullptr) *count = 1;
    return CL_SUCCESS;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(
    const char* func_name) {
    const std::string_view name = func_name;
    if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(platform_info);
    return name == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(platforms) : nullptr;
}
