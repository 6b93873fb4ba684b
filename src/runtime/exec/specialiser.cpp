#include "runtime/exec/specialiser.hpp"

#include <cmath>

namespace baton::runtime {

std::shared_ptr<const Compiled> Specialiser::find(Bound bound) const {
    const auto found = built_.find(bound);
    return found == built_.end() ? nullptr : found->second;
}

void Specialiser::collect() {
    if (!build_.bound || !is_ready(build_.outcome)) return;
    std::shared_ptr<const Compiled>& kernels = built_[*std::exchange(build_.bound, {})];
    try {
        kernels = build_.outcome.get();
    } catch (const Error&) {
        kernels = nullptr;
    }
}

void Specialiser::run(Job& job, const std::shared_ptr<const Compiled>& best) {
    if (std::exchange(running_, best) == best) return;
    try {
        job.specialise(best);
    } catch (const Error&) {
        // The general kernels serve, and need no more memory.
        job.specialise(nullptr);
    }
}

void Specialiser::tend(const std::shared_ptr<Job>& job, const plan::PixelRequest& planned,
                       Compiler& compiler) {
    constexpr double rest_milliseconds = 250;
    constexpr Bound widest_tiled = 16;
    Bound bound = 8;
    seen_.clear();
    for (const effect::Instance& step : job->steps()) {
        for (std::size_t i = 0; i < step.values.size(); ++i) {
            if (!step.effect->bindings[i].is_radius) continue;
            seen_.push_back(step.values[i][0]);
            while (bound < std::abs(seen_.back())) bound *= 2;
        }
    }
    if (seen_.empty() || !job->plan().shaders.empty() || planned.schedule.bake_radius) return;
    if (job != job_.lock()) {
        job->specialise(nullptr);
        job_ = job;
        running_ = nullptr;
        built_.clear();
        build_.bound.reset();
        radii_ = seen_;
        has_moved_ = false;
        rest_.lap();
    }
    // A job drops other kernels when its memory changes.
    if (std::exchange(size_, job->memory().room()) != job->memory().room()) run(*job, nullptr);
    if (seen_ != radii_) {
        radii_ = seen_;
        has_moved_ = true;
        built_.erase(exact);
        if (build_.bound == exact) build_.bound.reset();
        rest_.lap();
    }
    collect();
    run(*job, find(exact) ? find(exact) : find(bound));

    // Dropping a build that is still running would wait for it.
    if (build_.outcome.valid() && !is_ready(build_.outcome)) return;
    const bool rests = rest_.elapsed() > rest_milliseconds;
    const bool gains = rests || (has_moved_ && bound <= widest_tiled && !job->device()->info().cpu);
    if (build_.bound || !gains || built_.contains(rests ? exact : bound)) return;
    plan::PixelRequest request = planned;
    request.graph.nodes = job->steps();
    request.schedule.bake_radius = rests;
    request.schedule.in_place = job->plan().in_place;
    request.widest_radius = bound;
    build_ = {compiler.compile_aside(job->device(), request), rests ? exact : bound};
}

}  // namespace baton::runtime
