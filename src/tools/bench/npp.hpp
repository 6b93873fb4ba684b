// NVIDIA's NPP as a peer. It is loaded if it is installed, so building needs nothing of it.
#pragma once

#include "device/compute/device.hpp"

namespace baton::bench {

/// Calls queue on the CUDA device's stream. The constructor throws `unavailable` if NPP is absent.
class Npp {
public:
    explicit Npp(const compute::Device& device);

    void grayscale(void* from, void* to, Size size) const;
    /// 15 by 15, on the values as they are stored.
    void gaussian(void* from, void* to, Size size, Format format) const;

private:
    /// NppStreamContext.
    struct Context {
        void* stream;
        int device;
        int multiprocessors;
        int threads_per_multiprocessor;
        int threads_per_block;
        std::size_t shared_bytes;
        int major;
        int minor;
        unsigned stream_flags;
        int reserved;
    };
    using Twist = int(void*, int, void*, int, Size, const float*, Context);
    using Gauss = int(void*, int, Size, Size, void*, int, Size, int, int, Context);

    Context context_{};
    Twist* twist_ = nullptr;
    Gauss* gauss_8u_ = nullptr;
    Gauss* gauss_32f_ = nullptr;
};

}  // namespace baton::bench
