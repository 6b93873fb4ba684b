// Makes a plan's `#launch` and `#call` lines happen, and keeps what callbacks have set up.
#pragma once

#include "baton/native.hpp"
#include "runtime/exec/compiler.hpp"

namespace baton::runtime {

/// One native kernel of a plan, ready to go.
struct NativeTask {
    const plan::Kernel& kernel;
    const plan::Native& native;
    const effect::Instance& step;
    std::span<const std::byte> fields;
    std::span<const compute::Memory> memories;
    compute::Timer* timer = nullptr;
};

void launch_kernel_file(compute::Device& device, const compute::Program& program,
                        const NativeTask& task);

/// The callbacks of one chain on one device.
class Callbacks {
public:
    explicit Callbacks(DevicePtr device) : device_(std::move(device)) {}

    /// Shares what `old` has set up for any of these steps.
    void inherit(const Callbacks& old, const Steps& steps);
    /// Sets the step up first, if need be.
    void call(const NativeTask& task, const FrameTime& time, const FrameCamera* camera);

private:
    class Worker;
    DevicePtr device_;
    std::map<std::string, std::shared_ptr<Worker>> workers_;  ///< By the step's identity.
};

}  // namespace baton::runtime
