// Takes the CUDA back end's place in a build without the toolkit, to say why its modes are missing.
#include "core/error.hpp"
#include "device/backends.hpp"

namespace baton::backends {
namespace {

[[noreturn]] void refuse() {
    unavailable("this baton was built without the CUDA toolkit; install it and build again");
}

class NoCuda : public interop::Backend {
public:
    [[nodiscard]] std::string_view name() const override { return "cuda"; }
    [[nodiscard]] std::span<const interop::RouteSpec> routes() const override {
        return opencl_->routes();
    }
    std::vector<compute::DeviceInfo> devices(const gl::ContextInfo*) override { refuse(); }
    std::unique_ptr<compute::Device> open(int, const gl::ContextInfo*) override { refuse(); }
    void check(const compute::ProgramSource&) override { refuse(); }
    void try_sharing(compute::Device&, const interop::GlResource&) override { refuse(); }

private:
    // Both APIs have the same routes and syncs. With no device, only their names are ever read.
    std::shared_ptr<interop::Backend> opencl_ = make_opencl();
};

}  // namespace

std::shared_ptr<interop::Backend> make_cuda() {
    return std::make_shared<NoCuda>();
}

}  // namespace baton::backends
