#include "runtime/exec/executor.hpp"

namespace baton::runtime {

Jobs Executor::jobs_for(const Build& build) {
    Jobs jobs;
    for (const ChainBuild& chain : build.chains) {
        const std::shared_ptr<Job> old = jobs.size() < jobs_.size() ? jobs_[jobs.size()] : nullptr;
        const Size capacity = jobs.empty() ? build.settings.max_size : Size{};
        Size size = jobs.empty() && old ? old->size() : chain.size;
        if (!capacity.empty())
            size = {std::min(size.width, capacity.width), std::min(size.height, capacity.height)};
        const std::shared_ptr<const Compiled> compiled = chain.compilation.get();
        if (old && old->is(*compiled, chain.layers, chain.mesh.get()) && old->size() == size &&
            old->memory().capacity() == capacity && old->keeps_sizes(chain.steps)) {
            jobs.push_back(old);
            continue;
        }
        Job& job = *jobs.emplace_back(
            std::make_shared<Job>(compiled, chain.steps, chain.layers, chain.mesh, capacity));
        job.resize(size, &resampler_);
        if (old) job.inherit(*old, resampler_);
    }
    return jobs;
}

void Executor::adopt(Jobs jobs, const Build& build) {
    for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i]->set_values(build.chains[i].steps);
    if (!build.settings.time_kernels || (timers_ && jobs[0]->device() != effects().device()))
        timers_.reset();
    if (build.settings.time_kernels && !timers_) timers_ = std::make_unique<KernelTimers>();
    request_ = build.request;
    jobs_ = std::move(jobs);
}

void Executor::copy_state(const Executor& other) {
    const JobMemory& from = other.effects().memory();
    if (from.restarts()) return effects().memory().restart();
    effects().memory().take_state(from, true, resampler_);
}

void Executor::run(const Ports& ports, const FrameTime& time) {
    const Size size = effects().size();
    if (timers_) timers_->start_frame();
    if (effects().plan().reads_camera && !cameras.is_set()) cameras.assume(size);
    specialiser_.tend(jobs_[0], request_, compiler_);
    effects().run(ports, time, timers_.get(), cameras, holds_state);
}

void Executor::run_producers(std::span<const compute::Memory> products, const FrameTime& time,
                             bool timed) {
    for (std::size_t i = 0; i < products.size(); ++i)
        producers()[i]->run({.result = products[i]}, time, timed ? timers_.get() : nullptr, {},
                            holds_state);
}

}  // namespace baton::runtime
