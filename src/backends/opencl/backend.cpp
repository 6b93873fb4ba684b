// The OpenCL back end: its devices and its table of routes.
#include "backends/backends.hpp"
#include "backends/opencl/device.hpp"
#include "backends/opencl/routes.hpp"
#include "core/error.hpp"

namespace baton::backends {
namespace opencl {
namespace {

std::vector<cl_device_id> device_ids() {
    std::array<cl_platform_id, 32> platforms{};
    cl_uint count = 0;
    if (clGetPlatformIDs(platforms.size(), platforms.data(), &count) != CL_SUCCESS) count = 0;
    std::vector<cl_device_id> ids;
    for (cl_platform_id platform :
         std::span(platforms).first(std::min<std::size_t>(count, platforms.size()))) {
        cl_uint found = 0;
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &found) != CL_SUCCESS)
            continue;
        ids.resize(ids.size() + found);
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, found, ids.data() + ids.size() - found,
                       nullptr);
    }
    if (ids.empty()) {
        unavailable(
            "no OpenCL {} was found; install your GPU's OpenCL driver, or pocl-opencl-icd to use "
            "the CPU",
            count == 0 ? "platform" : "device");
    }
    return ids;
}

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
        open(0, nullptr)->build({.text = source.text, .kernels = {}});
    }

    void try_sharing(compute::Device& device, const interop::GlResource& resource) override {
        const Device& own = Device::of(device);
        if (!own.sharing_obstacle().empty()) unavailable("{}", own.sharing_obstacle());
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
