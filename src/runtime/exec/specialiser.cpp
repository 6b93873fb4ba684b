#include "runtime/exec/specialiser.hpp"

namespace baton::runtime {

void Specialiser::tend(const std::shared_ptr<Job>& job, const plan::PixelRequest& planned,
                       Compiler& compiler) {
    constexpr double rest_milliseconds = 250;
    seen_.clear();
    for (const effect::Instance& step : job->steps()) {
        for (std::size_t i = 0; i < step.values.size(); ++i)
            if (step.effect->bindings[i].is_radius) seen_.push_back(step.values[i][0]);
    }
    if (seen_ != radii_ || job != job_.lock() || job->memory().room() != size_) {
        job->specialise(nullptr);
        radii_ = seen_;
        job_ = job;
        size_ = job->memory().room();
        rest_.lap();
        phase_ = radii_.empty() || !job->plan().shaders.empty() || planned.schedule.bake_radius
                     ? Phase::done
                     : Phase::resting;
    }
    // Dropping a build that is still running would wait for it.
    if (phase_ == Phase::done || (build_.valid() && !is_ready(build_))) return;
    if (phase_ == Phase::building) {
        phase_ = Phase::done;
        try {
            job->specialise(build_.get());
        } catch (const Error&) {
            // The general kernels serve, and need no more memory.
            job->specialise(nullptr);
        }
    } else if (rest_.elapsed() > rest_milliseconds) {
        plan::PixelRequest request = planned;
        request.graph.nodes = job->steps();
        request.schedule.bake_radius = true;
        request.schedule.in_place = job->plan().in_place;
        build_ = compiler.compile_aside(job->device(), request);
        phase_ = Phase::building;
    }
}

}  // namespace baton::runtime
