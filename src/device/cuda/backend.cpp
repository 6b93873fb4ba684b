// The CUDA back end: its devices and its table of routes.
#include "device/backends.hpp"
#include "device/cuda/device.hpp"
#include "device/cuda/native_program.hpp"
#include "device/cuda/program.hpp"
#include "device/cuda/routes.hpp"

namespace baton::backends {
namespace cuda {
namespace {

class Backend : public interop::Backend {
public:
    [[nodiscard]] std::string_view name() const override { return "cuda"; }
    [[nodiscard]] std::span<const interop::RouteSpec> routes() const override { return routes_; }

    std::vector<compute::DeviceInfo> devices(const gl::ContextInfo* gl) override {
        int count = 0;
        const cudaError_t status = cudaGetDeviceCount(&count);
        if (status != cudaSuccess) {
            cudaGetLastError();
            int driver = 0;
            cudaDriverGetVersion(&driver);
            if (driver == 0)
                unavailable("there is no NVIDIA driver; CUDA needs an NVIDIA GPU and its driver");
            unavailable("CUDA does not start: {}; this build needs a GPU with a driver for CUDA {}",
                        cudaGetErrorString(status), CUDART_VERSION / 1000);
        }
        std::vector<compute::DeviceInfo> infos;
        infos.reserve(count);
        for (int index = 0; index < count; ++index) infos.push_back(describe(index, gl));
        return infos;
    }

    std::unique_ptr<compute::Device> open(int index, const gl::ContextInfo* gl) override {
        return std::make_unique<Device>(index, gl);
    }

    void check(const compute::ProgramSource& source) override {
        if (source.natives.empty()) {
            compile(source.text, 90);
        } else {
            compile_native(source, 90);
        }
    }

    void try_sharing(compute::Device& device, const interop::GlResource& resource) override {
        if (!Device::of(device).info().runs_gl) throw interop::other_gpu_error(device.info());
        // CUDA registers a whole cube map, and picks the face when it is mapped.
        const GLenum target = resource.target == GL_TEXTURE_CUBE_MAP_POSITIVE_X
                                  ? GL_TEXTURE_CUBE_MAP
                                  : resource.target;
        const Registration shared(checked<cudaGraphicsResource_t>(
            "cudaGraphicsGLRegisterImage", cudaGraphicsGLRegisterImage, resource.name, target,
            cudaGraphicsRegisterFlagsReadOnly));
    }

private:
    std::vector<interop::RouteSpec> routes_{external_route(), texture_route(),       pbo_route(),
                                            map_route(),      interop::copy_route(), svm_route()};
};

}  // namespace
}  // namespace cuda

std::shared_ptr<interop::Backend> make_cuda() {
    return std::make_shared<cuda::Backend>();
}

}  // namespace baton::backends
