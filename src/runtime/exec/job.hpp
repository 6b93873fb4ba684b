// One compiled chain on its device, with its values. It queues the chain's launches.
#pragma once

#include "runtime/exec/cached_layers.hpp"
#include "runtime/exec/camera.hpp"
#include "runtime/exec/job_memory.hpp"
#include "runtime/exec/kernel_timers.hpp"
#include "runtime/exec/native_runner.hpp"
#include "runtime/exec/overrun.hpp"

namespace baton::runtime {

/// Memory that the job does not own.
struct Ports {
    compute::Memory frame{};
    std::span<const compute::Memory> inputs{};  ///< In the order of `Plan::inputs`.
    compute::Memory result{};                   ///< Or the vertex buffer.
    std::map<std::string, compute::Memory> pictures{};
    plan::Pitches pitches{};
};

class Job {
public:
    /// For deformers, the size is the number of points by 1. `capacity` is `Settings::max_size`.
    Job(std::shared_ptr<const Compiled> compiled, Steps steps, const LayerImages& layers,
        std::shared_ptr<const Mesh> mesh, Size capacity = {});

    /// True if this job is what those arguments would make, apart from values.
    [[nodiscard]] bool is(const Compiled& compiled, const LayerImages& layers,
                          const Mesh* mesh) const;
    /// True if it runs the same effects as `other`, so that it can go on from that one's state.
    [[nodiscard]] bool continues(const Job& other) const;
    /// True if those values would leave every layer at the size that it has.
    [[nodiscard]] bool keeps_sizes(const Steps& steps) const;
    /// The values must keep the sizes.
    void set_values(Steps steps);
    /// Sets one parameter, with no allocation unless a buffer grows.
    void set_value(std::size_t step, int binding, const effect::Numbers& numbers);
    /// As `JobMemory::resize`.
    void resize(Size size, Resampler* resampler = nullptr);
    /// Copies the state of every step that `old` runs too, and shares its callbacks. Blocks.
    void inherit(const Job& old, Resampler& resampler);
    /// From now on it runs `baked`, which is the same chain for the radii that it has now, on the
    /// same memory and state; with null, its own kernels again. One that does not fit is ignored.
    void specialise(std::shared_ptr<const Compiled> baked);

    /// Queues every launch. `holds_state` is as in `JobMemory::before_run`.
    void run(const Ports& ports, const FrameTime& time, KernelTimers* timers,
             const Cameras& cameras = {}, bool holds_state = false);
    /// As `OverrunWatch::check`; it costs nothing if the plan has no guarded loop.
    void check_loops(bool wait) {
        if (overrun_) overrun_->check(plan(), wait);
    }

    [[nodiscard]] JobMemory& memory() { return memory_; }
    [[nodiscard]] const JobMemory& memory() const { return memory_; }
    [[nodiscard]] const plan::Plan& plan() const { return compiled_->plan; }
    [[nodiscard]] bool is_specialised() const { return baked_ != nullptr; }
    [[nodiscard]] const plan::Plan& running_plan() const {
        return (baked_ ? baked_ : compiled_)->plan;
    }
    [[nodiscard]] const DevicePtr& device() const { return compiled_->device; }
    [[nodiscard]] const Steps& steps() const { return steps_; }
    [[nodiscard]] Size size() const { return memory_.size(); }
    [[nodiscard]] plan::Moment moment(Size frame) const { return memory_.moment(frame); }
    [[nodiscard]] Size result_size(Size frame) const {
        return size_of(plan(), plan().result, moment(frame));
    }

private:
    /// What follows from the values and the size, for each kernel.
    struct Prepared {
        plan::FieldValues fields{};
        Size groups{};
        int repeats = 1;
    };
    /// One launch of the plan that runs.
    void launch(int kernel, const plan::Moment& now, const Ports& ports, KernelTimers* timers,
                const Cameras& cameras);
    void swap(const plan::Swaps& swaps);
    /// The index in `memory_` of a resource of the plan that runs.
    [[nodiscard]] int place(int resource) const {
        return baked_ ? baked_places_[resource] : resource;
    }
    [[nodiscard]] compute::Memory memory_of(int resource, const Ports& ports) const;

    std::shared_ptr<const Compiled> compiled_;
    std::shared_ptr<const Compiled> baked_;
    std::vector<int> baked_places_;  ///< For each resource of `baked_`, its index in `memory_`.
    Steps steps_;
    LayerImages layers_;
    std::shared_ptr<const Mesh> mesh_;
    std::optional<OverrunWatch> overrun_;
    JobMemory memory_;
    Callbacks callbacks_;
    CachedLayers cached_;
    std::vector<Prepared> prepared_;
    bool values_changed_ = false;  ///< Since the last run.
    std::vector<bool>
        unsent_;  ///< By resource: a buffer whose values the device does not have yet.
    plan::Pitches pitches_;
    std::vector<compute::Memory> arguments_;
};

}  // namespace baton::runtime
