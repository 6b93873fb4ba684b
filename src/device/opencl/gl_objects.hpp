// Passing objects made by clCreateFromGL* between the two APIs, for the texture and pbo routes.
#pragma once

#include "device/opencl/device.hpp"

namespace baton::backends::opencl {

void require_gl_objects(compute::Device& device, interop::Sync sync);

/// One slot's objects, which change hands in a single call.
class GlObjects {
public:
    GlObjects(Device& device, interop::Sync sync, std::span<const compute::Memory> memories);

    void acquire();
    void release();
    void await();

    /// Says so if the host has to stand in for GL_ARB_cl_event.
    static std::string detail(interop::Sync sync);

private:
    Device* device_;
    interop::Sync sync_;
    std::vector<cl_mem> objects_;
    // The fence must outlive the event that is made from it.
    gl::Sync drawn_;
    EventHandle drawn_event_;
    EventHandle released_;
};

}  // namespace baton::backends::opencl
