// CUDA's headers, owners for its handles, and its error codes.
#pragma once

// Before CUDA's GL header, which would otherwise bring in the system's GL/gl.h.
#include <glad/gl.h>

#include <cuda_gl_interop.h>
#include <cuda_runtime_api.h>

#include <string_view>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/handle.hpp"
#include "device/compute/faults.hpp"
#include "device/compute/instrument.hpp"

namespace baton::backends::cuda {

/// A failed call leaves its error set, and that would be blamed on the next route that is tried.
template <auto Destroy, class T>
void destroy(T handle) {
    if (Destroy(handle) != cudaSuccess) cudaGetLastError();
}
template <class T, auto Destroy>
using Owner = Handle<T, destroy<Destroy, T>>;

using Stream = Owner<cudaStream_t, cudaStreamDestroy>;
using EventHandle = Owner<cudaEvent_t, cudaEventDestroy>;
using Allocation = Owner<void*, cudaFree>;
using HostRegistration = Owner<void*, cudaHostUnregister>;
using Registration = Owner<cudaGraphicsResource_t, cudaGraphicsUnregisterResource>;
using Surface = Owner<cudaSurfaceObject_t, cudaDestroySurfaceObject>;

/// One for the process, as a fault is.
compute::Suspects& suspects();
/// Their accusation, if the status is that of a kernel's fault.
std::string blame_for(int status);

/// Throws unless `status` is cudaSuccess, naming the call and the code.
inline void check(cudaError_t status, std::string_view call) {
    instrument::call(call);
    if (status == cudaSuccess) return;
    cudaGetLastError();
    driver_failure("{}{}: {} ({})", blame_for(status), call, cudaGetErrorString(status),
                   cudaGetErrorName(status));
}

/// Calls a function whose first argument receives a `T`, and returns that.
template <class T, class Function, class... Args>
T checked(std::string_view call, Function function, Args... args) {
    T result{};
    check(function(&result, args...), call);
    return result;
}

inline cudaChannelFormatDesc channels_of(Format format) {
    const int count = channel_count(format);
    const int bits = 8 * static_cast<int>(bytes_per_pixel(format)) / count;
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0,
            is_normalised(format)                  ? cudaChannelFormatKindUnsigned
            : channel_of(format) == Channel::whole ? cudaChannelFormatKindSigned
                                                   : cudaChannelFormatKindFloat};
}

inline Surface make_surface(cudaArray_t array) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return Surface(checked<cudaSurfaceObject_t>("cudaCreateSurfaceObject", cudaCreateSurfaceObject,
                                                &resource));
}

}  // namespace baton::backends::cuda
