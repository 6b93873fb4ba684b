// Passing objects registered by cudaGraphicsGLRegister* between the two APIs, for the texture and
// pbo routes.
#pragma once

#include "device/cuda/device.hpp"
#include "device/interop/backend.hpp"

namespace baton::backends::cuda {

inline void require_gl_objects(compute::Device& device, interop::Sync) {
    if (!device.info().runs_gl) throw interop::other_gpu_error(device.info());
}

/// One slot's objects, which change hands in a single call. Mapping waits for GL's earlier
/// commands, and unmapping makes its later ones wait, but only on the stream that is passed.
class GlObjects {
public:
    template <class Item>
    GlObjects(const Device& device, const std::vector<Item>& items) : device_(&device) {
        for (const Item& item : items) objects_.push_back(item.registration.get());
    }

    void map() {
        check(cudaGraphicsMapResources(static_cast<int>(objects_.size()), objects_.data(),
                                       device_->stream()),
              "cudaGraphicsMapResources");
    }
    void unmap() {
        check(cudaGraphicsUnmapResources(static_cast<int>(objects_.size()), objects_.data(),
                                         device_->stream()),
              "cudaGraphicsUnmapResources");
    }

private:
    const Device* device_;
    std::vector<cudaGraphicsResource_t> objects_;
};

inline Registration register_buffer(GLuint buffer, const interop::Share& share) {
    const unsigned flags =
        !share.to_gl ? cudaGraphicsRegisterFlagsReadOnly : cudaGraphicsRegisterFlagsNone;
    return Registration(checked<cudaGraphicsResource_t>(
        "cudaGraphicsGLRegisterBuffer", cudaGraphicsGLRegisterBuffer, buffer, flags));
}

/// Good only until the buffer is unmapped.
inline compute::Memory mapped_pointer(const Registration& buffer) {
    std::size_t bytes = 0;
    return {compute::Memory::Kind::pointer,
            checked<void*>("cudaGraphicsResourceGetMappedPointer",
                           cudaGraphicsResourceGetMappedPointer, &bytes, buffer.get())};
}

}  // namespace baton::backends::cuda
