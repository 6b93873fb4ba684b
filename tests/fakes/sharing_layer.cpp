// An OpenCL layer that stands in for cl_khr_gl_sharing by copying, so that the texture and pbo
// routes run where no driver shares. It is for tests only: its times mean nothing.
//
// It refuses every breach of the protocol with CL_INVALID_OPERATION. Three variables steer it:
//   BATON_LAYER_FAIL=FUNCTION[:crash|:hang]   makes that function fail
//   BATON_LAYER_SVM=none|coarse|system        changes the SVM that the device reports
//   BATON_LAYER_LIKE=rocm|intel|rusticl       acts a driver's trap; see docs/interop.md
#define CL_TARGET_OPENCL_VERSION 300
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_layer.h>
#include <GL/glcorearb.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

struct Shared {
    GLuint name = 0;
    bool texture = false;
    std::array<std::size_t, 3> region{1, 1, 1};
    std::size_t bytes = 0;
    GLenum channels = GL_RGBA;
    GLenum type = GL_FLOAT;
    cl_mem_flags flags = 0;
    bool acquired = false;
};

const cl_icd_dispatch* driver = nullptr;
cl_icd_dispatch layer{};
std::mutex mutex;
std::map<cl_mem, Shared> objects;
std::map<cl_kernel, std::map<cl_uint, cl_mem>> arguments;

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

bool injected(const std::string& function) {
    if (variable("BATON_LAYER_FAIL") == function + ":crash") std::abort();
    while (variable("BATON_LAYER_FAIL") == function + ":hang") {
        std::fputs("sharing layer: hanging\n", stderr);
        pause();
    }
    return variable("BATON_LAYER_FAIL") == function;
}

cl_int breach(const char* what) {
    std::fprintf(stderr, "sharing layer: %s\n", what);
    return CL_INVALID_OPERATION;
}

/// The object as GL has it now.
Shared look_at(GLuint name, bool texture) {
    Shared shared{.name = name, .texture = texture};
    std::array<GLint, 3> facts{};
    if (!texture) {
        if (glIsBuffer(name) == GL_TRUE)
            glGetNamedBufferParameteriv(name, GL_BUFFER_SIZE, facts.data());
        shared.bytes = facts[0];
        return shared;
    }
    const std::array<GLenum, 3> names{GL_TEXTURE_WIDTH, GL_TEXTURE_HEIGHT,
                                      GL_TEXTURE_INTERNAL_FORMAT};
    for (int i = 0; i < 3 && glIsTexture(name) == GL_TRUE; ++i)
        glGetTextureLevelParameteriv(name, 0, names[i], &facts[i]);
    shared.region = {static_cast<std::size_t>(facts[0]), static_cast<std::size_t>(facts[1]), 1};
    shared.channels = facts[2] == GL_R32F ? GL_RED : GL_RGBA;
    shared.type = facts[2] == GL_RGBA8     ? GL_UNSIGNED_BYTE
                  : facts[2] == GL_RGBA16F ? GL_HALF_FLOAT
                                           : GL_FLOAT;
    const int pixel = facts[2] == GL_RGBA32F                        ? 16
                      : facts[2] == GL_RGBA16F                      ? 8
                      : facts[2] == GL_RGBA8 || facts[2] == GL_R32F ? 4
                                                                    : 0;
    shared.bytes = shared.region[0] * shared.region[1] * pixel;
    return shared;
}

cl_mem share(cl_context context, cl_mem_flags flags, Shared shared, cl_int* status) {
    *status = CL_INVALID_GL_OBJECT;
    if (shared.bytes == 0 ||
        injected(shared.texture ? "clCreateFromGLTexture" : "clCreateFromGLBuffer"))
        return nullptr;
    const cl_channel_type type = shared.type == GL_FLOAT        ? CL_FLOAT
                                 : shared.type == GL_HALF_FLOAT ? CL_HALF_FLOAT
                                                                : CL_UNORM_INT8;
    const cl_image_format format{
        static_cast<cl_channel_order>(shared.channels == GL_RED ? CL_R : CL_RGBA), type};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = shared.region[0];
    shape.image_height = shared.region[1];
    cl_mem mem = shared.texture
                     ? driver->clCreateImage(context, flags, &format, &shape, nullptr, status)
                     : driver->clCreateBuffer(context, flags, shared.bytes, nullptr, status);
    shared.flags = flags;
    const std::lock_guard lock(mutex);
    if (mem != nullptr) objects[mem] = shared;
    return mem;
}

void transfer(cl_command_queue queue, cl_mem mem, const Shared& shared, bool to_device) {
    std::vector<char> bytes(shared.bytes);
    const std::array<std::size_t, 3> origin{};
    const auto size = static_cast<GLsizei>(bytes.size());
    if (to_device && shared.texture) {
        glGetTextureImage(shared.name, 0, shared.channels, shared.type, size, bytes.data());
        driver->clEnqueueWriteImage(queue, mem, CL_TRUE, origin.data(), shared.region.data(), 0, 0,
                                    bytes.data(), 0, nullptr, nullptr);
    } else if (to_device) {
        glGetNamedBufferSubData(shared.name, 0, size, bytes.data());
        driver->clEnqueueWriteBuffer(queue, mem, CL_TRUE, 0, size, bytes.data(), 0, nullptr,
                                     nullptr);
    } else if (shared.texture) {
        driver->clEnqueueReadImage(queue, mem, CL_TRUE, origin.data(), shared.region.data(), 0, 0,
                                   bytes.data(), 0, nullptr, nullptr);
        glTextureSubImage2D(shared.name, 0, 0, 0, static_cast<GLsizei>(shared.region[0]),
                            static_cast<GLsizei>(shared.region[1]), shared.channels, shared.type,
                            bytes.data());
    } else {
        // The buffer's storage is immutable, so it can only be copied into.
        driver->clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, size, bytes.data(), 0, nullptr,
                                    nullptr);
        GLuint staging = 0;
        glCreateBuffers(1, &staging);
        glNamedBufferStorage(staging, size, bytes.data(), 0);
        glCopyNamedBufferSubData(staging, shared.name, 0, 0, size);
        glDeleteBuffers(1, &staging);
    }
}

template <bool Acquire>
cl_int change_hands(cl_command_queue queue, cl_uint count, const cl_mem* mems, cl_uint waits,
                    const cl_event* list, cl_event* event) {
    if (injected(Acquire ? "clEnqueueAcquireGLObjects" : "clEnqueueReleaseGLObjects"))
        return CL_OUT_OF_RESOURCES;
    const std::lock_guard lock(mutex);
    for (cl_uint i = 0; i < count; ++i) {
        if (!objects.contains(mems[i])) return breach("not a shared object");
        Shared& shared = objects[mems[i]];
        if (shared.acquired == Acquire)
            return breach(Acquire ? "acquired twice" : "released without being acquired");
        const Shared now = look_at(shared.name, shared.texture);
        if (now.region != shared.region || now.bytes != shared.bytes)
            return breach("resized or deleted while shared");
        if (Acquire || shared.flags != CL_MEM_READ_ONLY) transfer(queue, mems[i], shared, Acquire);
        shared.acquired = Acquire;
    }
    return driver->clEnqueueMarkerWithWaitList(queue, waits, list, event);
}

cl_int context_info(const cl_context_properties* properties, cl_gl_context_info, std::size_t,
                    void* device, std::size_t*) {
    if (variable("BATON_LAYER_LIKE") == "rocm") return CL_INVALID_OPERATION;
    return driver->clGetDeviceIDs(reinterpret_cast<cl_platform_id>(properties[1]),
                                  CL_DEVICE_TYPE_ALL, 1, static_cast<cl_device_id*>(device),
                                  nullptr);
}

cl_event event_from_fence(cl_context context, cl_GLsync fence, cl_int* status) {
    if (glIsSync(fence) != GL_TRUE) {
        *status = breach("not a fence");
        return nullptr;
    }
    if (variable("BATON_LAYER_LIKE") == "intel") return nullptr;
    cl_event event = driver->clCreateUserEvent(context, status);
    driver->clSetUserEventStatus(event, CL_COMPLETE);
    return event;
}

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                   std::size_t* needed) {
    const std::string svm = variable("BATON_LAYER_SVM");
    if (name == CL_DEVICE_SVM_CAPABILITIES && !svm.empty()) {
        *static_cast<cl_bitfield*>(value) = svm == "none"     ? 0
                                            : svm == "coarse" ? CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
                                                              : CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
        return CL_SUCCESS;
    }
    if (variable("BATON_LAYER_LIKE") == "rocm" && name == CL_DEVICE_UUID_KHR)
        return CL_INVALID_VALUE;
    if (variable("BATON_LAYER_LIKE") == "rocm" && name == CL_DEVICE_TYPE) {
        *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
        return CL_SUCCESS;
    }
    if (name != CL_DEVICE_EXTENSIONS)
        return driver->clGetDeviceInfo(device, name, size, value, needed);
    const std::string_view extensions = "cl_khr_gl_sharing cl_khr_gl_event";
    if (needed != nullptr) *needed = extensions.size() + 1;
    if (value != nullptr)
        std::memcpy(value, extensions.data(), std::min(size, extensions.size() + 1));
    return CL_SUCCESS;
}

void intercept_sharing() {
    layer.clGetDeviceInfo = device_info;
    layer.clEnqueueAcquireGLObjects = change_hands<true>;
    layer.clEnqueueReleaseGLObjects = change_hands<false>;
    layer.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
        if (std::string_view(name) == "clGetGLContextInfoKHR")
            return reinterpret_cast<void*>(context_info);
        if (std::string_view(name) == "clCreateEventFromGLsyncKHR")
            return reinterpret_cast<void*>(event_from_fence);
        return driver->clGetExtensionFunctionAddressForPlatform(platform, name);
    };
    layer.clCreateContext = [](const cl_context_properties* properties, cl_uint count,
                               const cl_device_id* devices, auto notify, void* user,
                               cl_int* status) -> cl_context {
        if (properties != nullptr && variable("BATON_LAYER_LIKE") == "rusticl") return nullptr;
        return driver->clCreateContext(nullptr, count, devices, notify, user, status);
    };
    layer.clCreateFromGLTexture = [](cl_context context, cl_mem_flags flags, cl_GLenum target,
                                     cl_GLint, cl_GLuint name, cl_int* status) {
        return share(context, flags, target == GL_TEXTURE_2D ? look_at(name, true) : Shared{},
                     status);
    };
    layer.clCreateFromGLBuffer = [](cl_context context, cl_mem_flags flags, cl_GLuint name,
                                    int* status) {
        return share(context, flags, look_at(name, false), status);
    };
    layer.clCreateFromGLRenderbuffer = [](cl_context context, cl_mem_flags flags, cl_GLuint,
                                          cl_int* status) {
        return share(context, flags, {}, status);
    };
}

void watch_uses() {
    layer.clReleaseMemObject = [](cl_mem mem) {
        const std::lock_guard lock(mutex);
        if (const auto found = objects.find(mem); found != objects.end()) {
            // Nobody reads a destructor's status, so this breach ends the test.
            if (look_at(found->second.name, found->second.texture).bytes == 0 &&
                breach("deleted while shared") != CL_SUCCESS)
                std::abort();
            objects.erase(found);
        }
        return driver->clReleaseMemObject(mem);
    };
    layer.clReleaseKernel = [](cl_kernel kernel) {
        const std::lock_guard lock(mutex);
        arguments.erase(kernel);
        return driver->clReleaseKernel(kernel);
    };
    layer.clSetKernelArg = [](cl_kernel kernel, cl_uint index, std::size_t size,
                              const void* value) {
        const std::lock_guard lock(mutex);
        if (index > 0) arguments[kernel][index] = *static_cast<const cl_mem*>(value);
        return driver->clSetKernelArg(kernel, index, size, value);
    };
    layer.clSetKernelArgSVMPointer = [](cl_kernel kernel, cl_uint index, const void* value) {
        const std::lock_guard lock(mutex);
        arguments[kernel].erase(index);
        return driver->clSetKernelArgSVMPointer(kernel, index, value);
    };
    layer.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, auto... rest) {
        if (injected("clEnqueueNDRangeKernel")) return CL_OUT_OF_RESOURCES;
        const std::lock_guard lock(mutex);
        for (const auto& [index, mem] : arguments[kernel]) {
            if (objects.contains(mem) && !objects[mem].acquired)
                return breach("used without being acquired");
        }
        return driver->clEnqueueNDRangeKernel(queue, kernel, rest...);
    };
    layer.clBuildProgram = [](cl_program program, auto... rest) {
        return injected("clBuildProgram") ? CL_OUT_OF_RESOURCES
                                          : driver->clBuildProgram(program, rest...);
    };
    layer.clCreateBuffer = [](cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                              cl_int* status) {
        *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        // ROCm cannot lock the pages of GL's mapped buffers.
        const bool locks =
            (flags & CL_MEM_USE_HOST_PTR) != 0 && variable("BATON_LAYER_LIKE") == "rocm";
        return injected("clCreateBuffer") || locks
                   ? nullptr
                   : driver->clCreateBuffer(context, flags, size, host, status);
    };
}

}  // namespace

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info param_name,
                                                                std::size_t, void* param_value,
                                                                std::size_t* param_value_size_ret) {
    if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    if (param_value != nullptr)
        *static_cast<cl_layer_api_version*>(param_value) = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(
    cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
    const cl_icd_dispatch** layer_dispatch_ret) {
    driver = target_dispatch;
    intercept_sharing();
    watch_uses();
    *num_entries_ret = std::min<cl_uint>(num_entries, sizeof layer / sizeof(void*));
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
