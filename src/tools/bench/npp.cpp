#include "tools/bench/npp.hpp"

#include "core/shared_library.hpp"

namespace baton::bench {
namespace {

SharedLibrary npp_library(const std::string& name) {
    return SharedLibrary({name + ".so", name + ".so.13", name + ".so.12"});
}

void check(int status) {
    if (status < 0) driver_failure("NPP failed with status {}", status);
}

}  // namespace

Npp::Npp(const compute::Device& device)
    : twist_(npp_library("libnppicc").find<Twist>("nppiColorTwist32f_8u_C4R_Ctx")),
      gauss_8u_(npp_library("libnppif").find<Gauss>("nppiFilterGaussBorder_8u_C4R_Ctx")),
      gauss_32f_(npp_library("libnppif").find<Gauss>("nppiFilterGaussBorder_32f_C4R_Ctx")) {
    const SharedLibrary driver({"libcuda.so.1"});
    context_.stream = device.native_queue();
    driver.find<int(int*)>("cuCtxGetDevice")(&context_.device);
    // The numbers are those of CUdevice_attribute.
    const auto attribute = [&](int number) {
        int value = 0;
        driver.find<int(int*, int, int)>("cuDeviceGetAttribute")(&value, number, context_.device);
        return value;
    };
    context_ = {context_.stream,
                context_.device,
                attribute(16),
                attribute(39),
                attribute(1),
                device.info().shared_bytes,
                attribute(75),
                attribute(76),
                1,
                0};
}

void Npp::grayscale(void* from, void* to, Size size) const {
    constexpr std::array<float, 12> weights{0.30F, 0.59F, 0.11F, 0,     0.30F, 0.59F,
                                            0.11F, 0,     0.30F, 0.59F, 0.11F, 0};
    check(twist_(from, 4 * size.width, to, 4 * size.width, size, weights.data(), context_));
}

void Npp::gaussian(void* from, void* to, Size size, Format format) const {
    constexpr int mask_15_by_15 = 800;
    constexpr int replicate_border = 2;
    const int pitch = size.width * static_cast<int>(bytes_per_pixel(format));
    check((format == Format::rgba8 ? gauss_8u_ : gauss_32f_)(
        from, pitch, size, {}, to, pitch, size, mask_15_by_15, replicate_border, context_));
}

}  // namespace baton::bench
