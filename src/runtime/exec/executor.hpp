// Runs a build's chains on memory that is on the device already.
#pragma once

#include "runtime/exec/build.hpp"
#include "runtime/exec/camera.hpp"
#include "runtime/exec/specialiser.hpp"

namespace baton::runtime {

/// One for each of `Build::chains`: the effects, and then the producers.
using Jobs = std::vector<std::shared_ptr<Job>>;

class Executor {
public:
    explicit Executor(Tools& tools)
        : compiler_(tools.compiler), resampler_(tools.library, tools.compiler) {}

    /// The build's jobs, which go on from the state of the running ones. It blocks until they are
    /// compiled, and changes nothing.
    [[nodiscard]] Jobs jobs_for(const Build& build);
    void adopt(Jobs jobs, const Build& build);
    void resize(Size size) { effects().resize(size, &resampler_); }
    /// The effects go on from the state that the same ones have in `other`. Blocks.
    void copy_state(const Executor& other);

    /// Queues the effects.
    [[nodiscard]] const Specialiser& specialiser() const { return specialiser_; }
    void run(const Ports& ports, const FrameTime& time);
    /// Queues each producer, with one of `products` to write to.
    void run_producers(std::span<const compute::Memory> products, const FrameTime& time,
                       bool timed);
    /// Takes in the times of the newest frame that has finished, if kernels are timed.
    void collect(Timings& timings) {
        if (timers_) timers_->collect(timings.kernels);
    }
    void wait_for_builds() const { specialiser_.wait(); }

    [[nodiscard]] const Jobs& jobs() const { return jobs_; }
    [[nodiscard]] Job& effects() const { return *jobs_.at(0); }
    [[nodiscard]] std::span<const std::shared_ptr<Job>> producers() const {
        return std::span(jobs_).subspan(1);
    }
    [[nodiscard]] compute::Device& device() const { return *effects().device(); }

    Cameras cameras;
    bool holds_state = false;  ///< As in `JobMemory::before_run`.

private:
    Compiler& compiler_;
    Resampler resampler_;
    plan::PixelRequest request_;
    Jobs jobs_;
    Specialiser specialiser_;
    std::unique_ptr<KernelTimers> timers_;
};

}  // namespace baton::runtime
