// Owners for OpenCL's handles, and its error codes.
#pragma once

#include <string>
#include <string_view>

#include "baton/image.hpp"
#include "core/handle.hpp"
#include "device/compute/instrument.hpp"
#include "device/opencl/loader.hpp"

namespace baton::backends::opencl {

using Context = Handle<cl_context, clReleaseContext>;
using Queue = Handle<cl_command_queue, clReleaseCommandQueue>;
using Mem = Handle<cl_mem, clReleaseMemObject>;
using ProgramHandle = Handle<cl_program, clReleaseProgram>;
using Kernel = Handle<cl_kernel, clReleaseKernel>;
using EventHandle = Handle<cl_event, clReleaseEvent, true>;

/// Throws unless `status` is CL_SUCCESS, naming the call and the code.
void check(cl_int status, std::string_view call);

/// Calls a function that ends in a status pointer, and checks that status.
template <class Function, class... Args>
auto checked(std::string_view call, Function function, Args... args) {
    cl_int status = CL_SUCCESS;
    auto result = function(args..., &status);
    check(status, call);
    return result;
}

/// Zero, or empty, if the device does not know the property.
template <class T>
T device_value(cl_device_id device, cl_device_info name) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some properties are handles.
    clGetDeviceInfo(device, name, sizeof(T), &value, nullptr);
    return value;
}
cl_image_format image_format(Format format);
std::string device_text(cl_device_id device, cl_device_info name);
std::string platform_text(cl_platform_id platform, cl_platform_info name);

}  // namespace baton::backends::opencl
