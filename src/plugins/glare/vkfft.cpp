// `Fft` by VkFFT. It is compiled once for CUDA and once for OpenCL, as VKFFT_BACKEND says.
#include <vkFFT.h>

#include "core/error.hpp"
#include "core/module.hpp"
#include "plugins/glare/fft.hpp"

namespace baton::glare {
namespace {

void check(VkFFTResult status, std::string_view call) {
    if (status != VKFFT_SUCCESS)
        driver_failure("{} failed with VkFFT's error {}", call, static_cast<int>(status));
}

/// VkFFT keeps pointers to all these members.
#if VKFFT_BACKEND == 1
struct Handles {
    void describe(const baton_native_device& given, VkFFTConfiguration& setup) {
        cuCtxGetDevice(&device);
        stream = static_cast<cudaStream_t>(given.queue);
        setup.device = &device;
        setup.stream = &stream;
        setup.num_streams = 1;
    }
    void describe(void* given, VkFFTLaunchParams& launch) {
        memory = given;
        launch.buffer = &memory;
    }

    CUdevice device = 0;
    cudaStream_t stream = nullptr;
    void* memory = nullptr;
};
#else
struct Handles {
    void describe(const baton_native_device& given, VkFFTConfiguration& setup) {
        context = static_cast<cl_context>(given.context);
        queue = static_cast<cl_command_queue>(given.queue);
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                              static_cast<void*>(&device), nullptr);
        setup.device = &device;
        setup.context = &context;
    }
    void describe(void* given, VkFFTLaunchParams& launch) {
        memory = static_cast<cl_mem>(given);
        launch.buffer = &memory;
        launch.commandQueue = &queue;
    }

    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
    cl_mem memory = nullptr;
};
#endif

class VkFft : public Fft {
public:
    VkFft(const baton_native_device& device, FftShape shape)
        : bytes_(sizeof(float) * (shape.width + 2) * shape.height * shape.planes) {
        VkFFTConfiguration setup{};
        setup.FFTdim = 2;
        setup.size[0] = shape.width;
        setup.size[1] = shape.height;
        setup.performR2C = 1;
        setup.numberBatches = shape.planes;
        setup.bufferSize = &bytes_;
        handles_.describe(device, setup);
        check(initializeVkFFT(&application_, setup), "planning a Fourier transform");
    }
    ~VkFft() override { deleteVkFFT(&application_); }

    void run(void* memory, bool inverse) override {
        VkFFTLaunchParams launch{};
        handles_.describe(memory, launch);
        check(VkFFTAppend(&application_, inverse ? 1 : -1, &launch), "a Fourier transform");
    }

private:
    std::uint64_t bytes_;
    Handles handles_;
    VkFFTApplication application_{};
};

std::unique_ptr<Fft> make(const baton_native_device& device, FftShape shape) {
    return std::make_unique<VkFft>(device, shape);
}

}  // namespace

BATON_MODULE(FftModule){make};

}  // namespace baton::glare
