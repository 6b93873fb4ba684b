// A function of your own as a step of a chain. docs/native.md is the manual.
//
//     settings.callbacks["invert"] = std::make_shared<baton::NativeStep>(baton::NativeStep{
//         .declaration = "#bind layer &src",
//         .backends = {"cuda"},
//         .set_up = [](const baton::NativeDevice&) -> baton::NativeWork {
//             return [](const baton::NativeFrame& frame) { /* Queue work on frame.device.queue. */
//             };
//         }});
//
// Handles are void*, so this header needs no API's own.
#pragma once

#include <functional>

#include "baton/pipeline.hpp"

namespace baton {

struct NativeDevice {
    /// "cuda", "opencl" or "gl"; or "host" if the layers have been copied to the host's memory.
    std::string_view backend{};
    /// The cl_context. Under CUDA the device's primary context is current, and under gl GL's.
    void* context = nullptr;
    void* queue = nullptr;  ///< The cl_command_queue or cudaStream_t.
};

struct NativeLayer {
    std::string_view name{};
    /// A device pointer, a cl_mem, a GL buffer's name or a host pointer, to tightly packed pixels.
    /// With `is_image`, a cudaSurfaceObject_t, a cl_mem image or a GL texture's name.
    void* memory = nullptr;
    bool is_image = false;
    bool writable = false;
    ImageDescription format{};
    Size size{};
};

/// A parameter's components, a buffer's numbers, or what an expression in `#call` gives.
struct NativeValue {
    std::string_view name{};
    std::span<const double> numbers{};
};

/// It is good only during the call.
struct BATON_API NativeFrame {
    std::string_view call{};  ///< The name in the `#call` line, if there is one.
    NativeDevice device{};
    std::span<const NativeLayer> layers{};
    std::span<const NativeValue> values{};
    FrameTime time{};
    const FrameCamera* camera = nullptr;  ///< Null if the frame has none.

    /// Each throws `usage` if there is none of that name.
    [[nodiscard]] const NativeLayer& layer(std::string_view name) const;
    [[nodiscard]] std::span<const double> value(std::string_view name) const;
};

/// Queues a frame's work on the device's queue, and returns without waiting. It must not call the
/// pipeline. What it throws reaches the pipeline's caller, and only that frame is lost.
using NativeWork = std::function<void(const NativeFrame&)>;

struct NativeStep {
    /// `#bind` lines, as in an effect's file. It may also have `#call` lines and `@KERNEL` passes.
    std::string declaration{};
    /// Those that it runs on. With "host" it runs on the others too, through copies and a wait.
    std::set<std::string> backends{};
    /// Called before the first frame of each step that uses it, and again on a new device. To tear
    /// down, baton waits for the device and then destroys the result.
    std::function<NativeWork(const NativeDevice&)> set_up{};
    bool animated = true;  ///< False if its result never depends on the time.
};

}  // namespace baton
