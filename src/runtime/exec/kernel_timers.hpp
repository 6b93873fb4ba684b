// Times each launch of a frame, and keeps a few frames so that reading never waits.
#pragma once

#include "baton/pipeline.hpp"
#include "compiler/plan/plan.hpp"
#include "device/compute/device.hpp"

namespace baton::runtime {

class KernelTimers {
public:
    void start_frame();
    compute::Timer* next(compute::Device& device, const plan::Kernel& kernel);
    /// Replaces `times` if a newer frame has finished.
    void collect(std::vector<Timings::Kernel>& times);

private:
    struct Frame {
        std::vector<std::unique_ptr<compute::Timer>> timers;
        std::vector<std::string> stages;
    };
    std::array<Frame, 6> frames_;
    std::size_t current_ = 0;
};

}  // namespace baton::runtime
