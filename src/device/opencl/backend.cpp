// The OpenCL back end: its devices and its table of routes.
#include <algorithm>

#include "core/error.hpp"
#include "device/backends.hpp"
#include "device/opencl/device.hpp"
#include "device/opencl/routes.hpp"

namespace baton::backends {
namespace opencl {
namespace {

class Backend : public interop::Backend {
public:
    [[nodiscard]] std::string_view name() const override { return "opencl"; }
    [[nodiscard]] std::span<const interop::RouteSpec> routes() const override { return routes_; }

    std::vector<compute::DeviceInfo> devices(const gl::ContextInfo* gl) override {
        std::vector<compute::DeviceInfo> infos;
        for (cl_device_id id : device_ids()) infos.push_back(describe(id, gl));
        return infos;
    }

    std::unique_ptr<compute::Device> open(int index, const gl::ContextInfo* gl) override {
        return std::make_unique<Device>(device_ids().at(index), gl);
    }

    void check(const compute::ProgramSource& source) override {
        const std::vector<compute::DeviceInfo> infos = devices(nullptr);
        const std::vector<int> order = interop::by_preference(infos);
        const auto usable =
            std::ranges::find_if(order, [&](int i) { return infos[i].unusable.empty(); });
        open(usable == order.end() ? order[0] : *usable, nullptr)
            ->build({.text = source.text,
                     .kernels = {},
                     .explain = source.explain,
                     .natives = source.natives});
    }

    void try_sharing(compute::Device& device, const interop::GlResource& resource) override {
        const Device& own = Device::of(device);
        own.require_sharing();
        const Mem shared(resource.target == GL_RENDERBUFFER
                             ? checked("clCreateFromGLRenderbuffer", clCreateFromGLRenderbuffer,
                                       own.context(), CL_MEM_READ_ONLY, resource.name)
                             : checked("clCreateFromGLTexture", clCreateFromGLTexture,
                                       own.context(), CL_MEM_READ_ONLY, resource.target, 0,
                                       resource.name));
    }

private:
    std::vector<interop::RouteSpec> routes_{external_route(), texture_route(),       pbo_route(),
                                            map_route(),      interop::copy_route(), svm_route()};
};

}  // namespace
}  // namespace opencl

std::shared_ptr<interop::Backend> make_opencl() {
    return std::make_shared<opencl::Backend>();
}

}  // namespace baton::backends
