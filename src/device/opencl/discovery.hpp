// Finds OpenCL's devices and what they can do, without calling anything that a driver may lack.
#pragma once

#include <array>
#include <vector>

#include "device/compute/device.hpp"
#include "device/gl/context.hpp"
#include "device/opencl/api.hpp"

namespace baton::backends::opencl {

/// Of every platform. Throws `unavailable`, with the fix, if there are none.
std::vector<cl_device_id> device_ids();
compute::DeviceInfo describe(cl_device_id id, const gl::ContextInfo* gl);

/// The lower of the device's and its platform's, such as 12 for OpenCL 1.2.
int version_of(cl_device_id id);
bool has_extension(cl_device_id id, std::string_view name);
bool is_nvidia(cl_device_id id);
/// An extension's function, or null. An address proves nothing: check the extension first.
void* find_function(cl_device_id id, std::string_view name);

using ContextProperties = std::array<cl_context_properties, 7>;
ContextProperties sharing_properties(cl_device_id id, const gl::ContextInfo& gl);
/// The device that the driver of `id` would share the context with, or null.
cl_device_id device_for(cl_device_id id, const gl::ContextInfo& gl);
/// The cause and the fix, for a device that has no context shared with `gl`.
Error why_not_shared(cl_device_id id, const compute::DeviceInfo& info, const gl::ContextInfo& gl);

}  // namespace baton::backends::opencl
