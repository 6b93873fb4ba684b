#include "device/opencl/discovery.hpp"

#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"
#include "device/interop/backend.hpp"

namespace baton::backends::opencl {
namespace {

cl_platform_id platform_of(cl_device_id id) {
    return device_value<cl_platform_id>(id, CL_DEVICE_PLATFORM);
}

/// From "OpenCL 1.2 and so on".
int version_in(const std::string& text) {
    const std::vector<std::string_view> parts = words(text);
    return static_cast<int>(
        std::lround(10 * to_number(parts.size() > 1 ? parts[1] : "").value_or(0)));
}

std::vector<cl_platform_id> platforms() {
    std::vector<cl_platform_id> found(32);
    cl_uint count = 0;
    if (clGetPlatformIDs(found.size(), found.data(), &count) != CL_SUCCESS) count = 0;
    found.resize(std::min<std::size_t>(count, found.size()));
    return found;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return {};
    std::vector<cl_device_id> ids(count);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr) != CL_SUCCESS)
        return {};
    return ids;
}

std::string how_to_get_a_device() {
    const bool idle_rusticl = std::ranges::any_of(platforms(), [](cl_platform_id platform) {
        return platform_text(platform, CL_PLATFORM_NAME) == "rusticl" &&
               devices_of(platform).empty();
    });
    return fmt::format("{}install your GPU's OpenCL driver, or pocl-opencl-icd to use the CPU",
                       idle_rusticl ? "Mesa's rusticl offers only the drivers named in "
                                      "RUSTICL_ENABLE, such as radeonsi or iris, so set that, or "
                                    : "");
}

std::string why_unusable(cl_device_id id) {
    const int version = version_of(id);
    if (version < 12) {
        return fmt::format("it has OpenCL {}.{}, and baton needs 1.2; {}", version / 10,
                           version % 10, how_to_get_a_device());
    }
    if (device_value<cl_bool>(id, CL_DEVICE_AVAILABLE) == CL_FALSE)
        return "its driver says that it is not available";
    return device_value<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE
               ? "its driver has no compiler"
               : "";
}

std::string svm_of(cl_device_id id) {
    // Some 1.2 drivers answer the question, and lack the functions.
    if (version_of(id) < 20) return "none";
    const auto abilities = device_value<cl_device_svm_capabilities>(id, CL_DEVICE_SVM_CAPABILITIES);
    if ((abilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0) return "system";
    if ((abilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0) return "fine-grained";
    return (abilities & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0 ? "coarse-grained" : "none";
}

std::string usm_of(cl_device_id id) {
    if (!has_extension(id, "cl_intel_unified_shared_memory")) return "none";
    std::vector<std::string> kinds;
    for (const auto& [property, name] :
         {std::pair{CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, "host"},
          {CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, "device"},
          {CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, "shared"},
          {CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, "system"}}) {
        if (device_value<cl_bitfield>(id, property) != 0) kinds.emplace_back(name);
    }
    return join(kinds, ", ");
}

/// The ICD loader gives its own stub for this function on every platform, and the stub jumps
/// through the driver's table without looking. cl_khr_icd puts that table first in every object.
bool lacks_context_info(cl_platform_id platform) {
    return is_one_of("cl_khr_icd", platform_text(platform, CL_PLATFORM_EXTENSIONS)) &&
           (*reinterpret_cast<const cl_icd_dispatch* const*>(platform))->clGetGLContextInfoKHR ==
               nullptr;
}

}  // namespace

std::vector<cl_device_id> device_ids() {
    // Loaders and drivers start at the first call, and tell a second thread that they have nothing.
    static std::mutex starting;
    const std::lock_guard lock(starting);
    std::vector<cl_device_id> ids;
    for (cl_platform_id platform : platforms())
        std::ranges::copy(devices_of(platform), std::back_inserter(ids));
    if (ids.empty()) {
        unavailable("no OpenCL {} was found; {}", platforms().empty() ? "platform" : "device",
                    how_to_get_a_device());
    }
    return ids;
}

int version_of(cl_device_id id) {
    return std::min(version_in(device_text(id, CL_DEVICE_VERSION)),
                    version_in(platform_text(platform_of(id), CL_PLATFORM_VERSION)));
}

bool has_extension(cl_device_id id, std::string_view name) {
    return is_one_of(name, device_text(id, CL_DEVICE_EXTENSIONS));
}

bool is_nvidia(cl_device_id id) {
    return has_extension(id, "cl_nv_device_attribute_query");
}

void* find_function(cl_device_id id, std::string_view name) {
    // The call that finds functions came with 1.2 itself.
    if (version_of(id) < 12) return nullptr;
    return clGetExtensionFunctionAddressForPlatform(platform_of(id), std::string(name).c_str());
}

ContextProperties sharing_properties(cl_device_id id, const gl::ContextInfo& gl) {
    const auto value = [](void* handle) { return reinterpret_cast<cl_context_properties>(handle); };
    return {CL_CONTEXT_PLATFORM,
            value(platform_of(id)),
            CL_GL_CONTEXT_KHR,
            value(gl.context),
            gl.api == "egl" ? CL_EGL_DISPLAY_KHR : CL_GLX_DISPLAY_KHR,
            value(gl.display),
            0};
}

// NVIDIA shares without listing cl_khr_gl_sharing, and PoCL accepts the properties without sharing.
// So the question is which device the driver itself names for the context.
cl_device_id device_for(cl_device_id id, const gl::ContextInfo& gl) {
    if (lacks_context_info(platform_of(id))) return nullptr;
    // Intel's driver calls glGetString from the process's global symbols, and does not test for
    // null. baton, like many programs, has GL's functions only as pointers.
    static const bool has_symbols = dlopen("libOpenGL.so.0", RTLD_LAZY | RTLD_GLOBAL) != nullptr ||
                                    dlopen("libGL.so.1", RTLD_LAZY | RTLD_GLOBAL) != nullptr;
    if (!has_symbols) return nullptr;
    const auto ask = reinterpret_cast<decltype(&clGetGLContextInfoKHR)>(
        find_function(id, "clGetGLContextInfoKHR"));
    cl_device_id named = nullptr;
    const bool answered = ask != nullptr && ask(sharing_properties(id, gl).data(),
                                                CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof(void*),
                                                &named, nullptr) == CL_SUCCESS;
    return answered ? named : nullptr;
}

compute::DeviceInfo describe(cl_device_id id, const gl::ContextInfo* gl) {
    const std::string name(trim(device_text(id, CL_DEVICE_NAME)));
    const bool emulated = gl::is_software(name);
    compute::DeviceInfo info{
        .name = name,
        .driver =
            device_text(id, CL_DEVICE_VERSION) + ", driver " + device_text(id, CL_DRIVER_VERSION),
        .uuid = device_value<compute::Uuid>(id, CL_DEVICE_UUID_KHR),
        .cpu = emulated ||
               (device_value<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) == 0,
        .emulated = emulated,
        .unusable = why_unusable(id),
        .doubles = device_value<cl_device_fp_config>(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
        .read_write_images = device_value<cl_uint>(id, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS) > 0,
        .compiles_side_by_side = is_nvidia(id),
        .max_items = static_cast<int>(device_value<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
        .lanes = static_cast<int>(device_value<cl_uint>(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)),
        .max_image_side =
            static_cast<int>(device_value<std::size_t>(id, CL_DEVICE_IMAGE2D_MAX_HEIGHT)),
        .shared_bytes = device_value<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE),
        .max_allocation = device_value<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .svm = svm_of(id),
        .usm = usm_of(id)};
    if (gl == nullptr) return info;
    const bool has_uuid = info.uuid != compute::Uuid{};
    const bool gl_is_known = gl->uuid != compute::Uuid{} || gl->software;
    cl_device_id named = device_for(id, *gl);
    info.runs_gl = (has_uuid && info.uuid == gl->uuid) || named == id;
    info.apart_from_gl =
        !info.runs_gl && ((has_uuid && gl_is_known) || named != nullptr || info.cpu);
    return info;
}

Error why_not_shared(cl_device_id id, const compute::DeviceInfo& info, const gl::ContextInfo& gl) {
    if (info.cpu || info.apart_from_gl) return interop::other_gpu_error(info);
    if (gl.api == "egl" && is_nvidia(id)) {
        return {Error::Kind::unavailable,
                "the OpenCL driver does not share with an EGL context",
                {Hint::Kind::use_glx},
                ", which needs a display, or the external route"};
    }
    return {Error::Kind::unavailable,
            "this OpenCL driver does not share with OpenGL; use a route that copies"};
}

}  // namespace baton::backends::opencl
