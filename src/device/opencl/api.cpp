#include "device/opencl/api.hpp"

#include "core/error.hpp"
#include "core/format.hpp"

namespace baton::backends::opencl {
namespace {

std::string_view name_of(cl_int status) {
#define NAMED(code) \
    case code:      \
        return #code
    switch (status) {
        NAMED(CL_DEVICE_NOT_FOUND);
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_COMPILER_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED);
        NAMED(CL_MAP_FAILURE);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_DEVICE);
        NAMED(CL_INVALID_CONTEXT);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_MEM_OBJECT);
        NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
        NAMED(CL_INVALID_IMAGE_SIZE);
        NAMED(CL_INVALID_BINARY);
        NAMED(CL_INVALID_BUILD_OPTIONS);
        NAMED(CL_INVALID_ARG_SIZE);
        NAMED(CL_INVALID_KERNEL_ARGS);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_EVENT);
        NAMED(CL_INVALID_OPERATION);
        NAMED(CL_INVALID_GL_OBJECT);
        NAMED(CL_INVALID_BUFFER_SIZE);
        NAMED(CL_INVALID_PROPERTY);
        NAMED(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
        default:
            return "error";
    }
#undef NAMED
}

template <class Ask, class Object>
std::string text_of(Ask ask, Object object, cl_uint name) {
    std::size_t size = 0;
    if (ask(object, name, 0, nullptr, &size) != CL_SUCCESS || size == 0) return "";
    std::string text(size, '\0');
    ask(object, name, size, text.data(), nullptr);
    text.pop_back();
    return text;
}

}  // namespace

void check(cl_int status, std::string_view call) {
    instrument::call(call);
    if (status == CL_SUCCESS) return;
    const bool memory =
        status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
    driver_failure("{}: {} ({}){}", call, name_of(status), status,
                   memory ? "; the device is out of memory, so try a smaller size" : "");
}

cl_image_format image_format(Format format) {
    constexpr std::array<cl_channel_order, 4> orders{CL_R, CL_RG, CL_RGB, CL_RGBA};
    // In the order of `Channel`.
    constexpr std::array<cl_channel_type, 5> types{CL_UNORM_INT8, CL_UNORM_INT16, CL_HALF_FLOAT,
                                                   CL_FLOAT, CL_SIGNED_INT32};
    return {orders.at(channel_count(format) - 1), types.at(static_cast<int>(channel_of(format)))};
}

std::string device_text(cl_device_id device, cl_device_info name) {
    return text_of(clGetDeviceInfo, device, name);
}

std::string platform_text(cl_platform_id platform, cl_platform_info name) {
    return text_of(clGetPlatformInfo, platform, name);
}

}  // namespace baton::backends::opencl
