// Opt-in: run your own OpenCL or CUDA kernels while baton holds the frame.
// Handles are given as void*, so this header needs neither API's.
#pragma once

#include <functional>

#include "baton/pipeline.hpp"

namespace baton {

struct NativeImage {
    enum class Kind {
        buffer,   ///< A cl_mem buffer: tightly packed, bottom row first.
        pointer,  ///< Rows of pixels behind a CUDA device pointer or an SVM pointer.
        image,    ///< A cl_mem image, or a cudaSurfaceObject_t.
    };
    Kind kind = Kind::buffer;
    void* handle = nullptr;
    Format format = Format::rgba8;
    Size size{};
};

/// Good only during the call. Queue work on `queue` and return; do not wait, acquire or release.
struct NativeFrame {
    std::string backend;  ///< "opencl" or "cuda".
    void* context =
        nullptr;            ///< The cl_context; under CUDA the device's primary context is current.
    void* queue = nullptr;  ///< The cl_command_queue or cudaStream_t.
    Size size{};            ///< The frame's. The result has another if an effect resizes or crops.
    NativeImage frame{};    ///< Only to be read.
    NativeImage result{};   ///< Holds the chain's result, and may be overwritten.
};

/// `hook` runs in each frame, after the chain is queued and before the release. An empty one ends
/// that. The gl back end has no such queue: "auto" and "fastest" leave it, and if it is named this
/// throws.
BATON_API void set_native_hook(Pipeline& pipeline, std::function<void(const NativeFrame&)> hook);

}  // namespace baton
