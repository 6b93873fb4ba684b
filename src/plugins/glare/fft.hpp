// Fourier transforms on a device's queue. Each back end's are a module, which links that API.
#pragma once

#include <memory>

#include "baton/baton.h"
#include "core/handle.hpp"

namespace baton::glare {

/// Planes of floats, one after the other. Each row has room for two more, so that it can hold half
/// of its transform as complex numbers.
struct FftShape {
    int width = 0;
    int height = 0;
    int planes = 1;

    auto operator<=>(const FftShape&) const = default;
};

class Fft : public Pinned {
public:
    /// Queues a transform in place. Neither direction divides by the size.
    virtual void run(void* memory, bool inverse) = 0;
};

/// The table of libbaton_fft_BACKEND.so.
struct FftModule {
    /// Compiles the kernels. Blocks.
    std::unique_ptr<Fft> (*make)(const baton_native_device& device, FftShape shape);
};

}  // namespace baton::glare
