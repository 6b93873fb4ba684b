// OpenCL's headers, and its functions from an ICD loader that is loaded at the first call. So baton
// starts on a machine that has none. In this namespace the names below hide OpenCL's own, and a
// call to one that is not listed fails to link.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

namespace baton::backends::opencl {

/// Throws `unavailable` if there is no loader, or if it lacks the function.
void* loader_function(const char* name);

template <class Function, class Name>
struct Loaded;

template <class Result, class... Args, class Name>
struct Loaded<Result(Args...), Name> {
    Result operator()(Args... args) const {
        static const auto function =
            reinterpret_cast<Result (*)(Args...)>(loader_function(Name()()));
        return function(args...);
    }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a declarator.
#define BATON_LOAD(function)             \
    struct function##Name {              \
        const char* operator()() const { \
            return #function;            \
        }                                \
    };                                   \
    inline constexpr Loaded<decltype(::function), function##Name> function {}
// NOLINTEND(bugprone-macro-parentheses)

BATON_LOAD(clBuildProgram);
BATON_LOAD(clCreateBuffer);
BATON_LOAD(clCreateBufferWithProperties);
BATON_LOAD(clCreateCommandQueue);
BATON_LOAD(clCreateContext);
BATON_LOAD(clCreateFromGLBuffer);
BATON_LOAD(clCreateFromGLRenderbuffer);
BATON_LOAD(clCreateFromGLTexture);
BATON_LOAD(clCreateImage);
BATON_LOAD(clCreateImageWithProperties);
BATON_LOAD(clCreateKernel);
BATON_LOAD(clCreateProgramWithBinary);
BATON_LOAD(clCreateProgramWithSource);
BATON_LOAD(clCreateSampler);
BATON_LOAD(clEnqueueAcquireGLObjects);
BATON_LOAD(clEnqueueCopyBuffer);
BATON_LOAD(clEnqueueFillBuffer);
BATON_LOAD(clEnqueueMapBuffer);
BATON_LOAD(clEnqueueMarkerWithWaitList);
BATON_LOAD(clEnqueueNDRangeKernel);
BATON_LOAD(clEnqueueReadBuffer);
BATON_LOAD(clEnqueueReleaseGLObjects);
BATON_LOAD(clEnqueueSVMMap);
BATON_LOAD(clEnqueueSVMUnmap);
BATON_LOAD(clEnqueueUnmapMemObject);
BATON_LOAD(clEnqueueWriteBuffer);
BATON_LOAD(clFinish);
BATON_LOAD(clFlush);
BATON_LOAD(clGetDeviceIDs);
BATON_LOAD(clGetDeviceInfo);
BATON_LOAD(clGetEventInfo);
BATON_LOAD(clGetEventProfilingInfo);
BATON_LOAD(clGetExtensionFunctionAddressForPlatform);
BATON_LOAD(clGetKernelArgInfo);
BATON_LOAD(clGetKernelInfo);
BATON_LOAD(clGetKernelWorkGroupInfo);
BATON_LOAD(clGetPlatformIDs);
BATON_LOAD(clGetPlatformInfo);
BATON_LOAD(clGetProgramBuildInfo);
BATON_LOAD(clGetProgramInfo);
BATON_LOAD(clReleaseCommandQueue);
BATON_LOAD(clReleaseContext);
BATON_LOAD(clReleaseEvent);
BATON_LOAD(clReleaseKernel);
BATON_LOAD(clReleaseMemObject);
BATON_LOAD(clReleaseProgram);
BATON_LOAD(clReleaseSampler);
BATON_LOAD(clSVMAlloc);
BATON_LOAD(clSVMFree);
BATON_LOAD(clSetKernelArg);
BATON_LOAD(clSetKernelArgSVMPointer);
BATON_LOAD(clWaitForEvents);
#undef BATON_LOAD

}  // namespace baton::backends::opencl
