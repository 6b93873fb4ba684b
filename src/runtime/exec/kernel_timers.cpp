#include "runtime/exec/kernel_timers.hpp"

namespace baton::runtime {

void KernelTimers::start_frame() {
    current_ = (current_ + 1) % frames_.size();
    frames_[current_].stages.clear();
}

compute::Timer* KernelTimers::next(compute::Device& device, const plan::Kernel& kernel) {
    Frame& frame = frames_[current_];
    if (frame.timers.size() == frame.stages.size()) frame.timers.push_back(device.make_timer());
    frame.stages.push_back(kernel.label());
    return frame.timers[frame.stages.size() - 1].get();
}

void KernelTimers::collect(std::vector<Timings::Kernel>& times) {
    for (std::size_t age = 0; age < frames_.size(); ++age) {
        const Frame& frame = frames_[(current_ + frames_.size() - age) % frames_.size()];
        if (frame.stages.empty() || !frame.timers[frame.stages.size() - 1]->ready()) continue;
        times.clear();
        for (std::size_t i = 0; i < frame.stages.size(); ++i) {
            times.push_back({frame.stages[i], frame.timers[i]->milliseconds()});
        }
        return;
    }
}

}  // namespace baton::runtime
