// An API that can compute on GL's frames.
#pragma once

#include "device/gl/context.hpp"
#include "device/interop/route.hpp"

namespace baton::interop {

/// Something of GL's that `doctor` tries to share.
struct GlResource {
    GLenum target;  ///< A texture target, a cube map's face or GL_RENDERBUFFER.
    GLuint name;
};

class Backend : public Pinned {
public:
    [[nodiscard]] virtual std::string_view name() const = 0;
    /// In the order that `auto` tries them on a GPU.
    [[nodiscard]] virtual std::span<const RouteSpec> routes() const = 0;

    /// `gl` is the current context, or null. Throws `unavailable`, with the fix, if there are
    /// none.
    virtual std::vector<compute::DeviceInfo> devices(const gl::ContextInfo* gl) = 0;
    virtual std::unique_ptr<compute::Device> open(int index, const gl::ContextInfo* gl) = 0;

    /// Compiles and keeps nothing; on a device only if the compiler needs one.
    virtual void check(const compute::ProgramSource& source) = 0;
    /// Registers the resource with a device that this back end opened, or throws the refusal.
    virtual void try_sharing(compute::Device& device, const GlResource& resource) = 0;
};
using Backends = std::vector<std::shared_ptr<Backend>>;

/// Why nothing can be shared with a device that GL is not known to run on.
Error other_gpu_error(const compute::DeviceInfo& device);

/// The devices' indices, the best first: GL's own GPU, other GPUs, CPUs, then emulated GPUs.
std::vector<int> by_preference(std::span<const compute::DeviceInfo> devices);

/// The route that needs nothing from a back end but its `Device`.
RouteSpec copy_route();

}  // namespace baton::interop
