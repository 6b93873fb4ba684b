// One compiled chain on its device: the memory that it needs, its state, and its launches.
#pragma once

#include "baton/pipeline.hpp"
#include "runtime/exec/overrun.hpp"
#include "runtime/exec/resampler.hpp"

namespace baton::runtime {

using Layers = std::map<std::string, std::shared_ptr<const Image>>;

/// Memory that the job does not own.
struct Ports {
    compute::Memory frame{};
    std::span<const compute::Memory> inputs{};  ///< In the order of `Plan::inputs`.
    compute::Memory result{};                   ///< Or the vertex buffer.
    std::map<std::string, compute::Memory> pictures{};
};

/// Times each launch of a frame, and keeps a few frames so that reading never waits.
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

class Job {
public:
    /// `layers` and `mesh` are uploaded here. For deformers, the size is the number of points by 1.
    Job(std::shared_ptr<const Compiled> compiled, Steps steps, const Layers& layers,
        std::shared_ptr<const Mesh> mesh);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job() { device().settle(); }

    /// True if this job is what those arguments would make, apart from values.
    [[nodiscard]] bool is(const Compiled& compiled, const Layers& layers, const Mesh* mesh) const;
    /// True if it runs the same effects as `other`, so that it can go on from that one's state.
    [[nodiscard]] bool continues(const Job& other) const;
    [[nodiscard]] bool keeps_state() const;
    /// True if those values would leave every layer at the size that it has.
    [[nodiscard]] bool keeps_sizes(const Steps& steps) const;
    /// They must keep the sizes.
    void set_values(Steps steps);
    /// The same for one parameter, with no allocation.
    void set_value(std::size_t step, int binding, const effect::Numbers& numbers);
    /// Allocates, and restarts, if the size is new. If it throws, the job is as it was.
    void resize(Size size);
    /// The same, but state goes on: as it is where a layer keeps its size, and else resampled.
    void resize(Size size, const Resampler& resampler);
    void restart() { restart_ = true; }
    /// Copies the state of every step that `old`, which may be on another device, runs too. Blocks.
    void inherit(const Job& old, const Resampler& resampler);
    /// The same from another pipeline's job.
    void copy_state(const Job& other, const Resampler& resampler);

    /// From now on it runs `baked`, which is the same chain for the radii that it has now, on the
    /// same memory and state; with null, its own kernels again. One that does not fit is ignored.
    void specialise(std::shared_ptr<const Compiled> baked);
    [[nodiscard]] bool is_specialised() const { return baked_.compiled != nullptr; }

    /// Queues every launch. With `holds_state` it leaves the state as it found it, unless no run
    /// has written it yet. Steps that follow the view still move theirs.
    void run(const Ports& ports, const FrameTime& time, KernelTimers* timers,
             const effect::CameraValues& camera = {}, bool holds_state = false);
    /// As `OverrunWatch::check`; it costs nothing if the plan has no guarded loop.
    void check_loops(bool wait);

    /// Replaces an attribute's rest values. Blocks.
    void write_attribute(const std::string& name, std::span<const std::byte> bytes);
    /// The bytes of an attribute as deformers left it; empty if they do not write it. Blocks.
    [[nodiscard]] std::vector<std::byte> read_attribute(const std::string& name) const;

    [[nodiscard]] const plan::Plan& plan() const { return compiled_->plan; }
    [[nodiscard]] const plan::Plan& running_plan() const {
        return is_specialised() ? baked_.compiled->plan : plan();
    }
    [[nodiscard]] const DevicePtr& shared_device() const { return compiled_->device; }
    [[nodiscard]] const Steps& steps() const { return steps_; }
    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] plan::Moment moment(Size frame) const { return {steps_, frame, &picture_sizes_}; }
    [[nodiscard]] Size result_size(Size frame) const {
        return size_of(plan(), plan().result, moment(frame));
    }

private:
    struct Storage {
        std::unique_ptr<compute::Buffer> buffer;
        std::size_t bytes = 0;
    };

    [[nodiscard]] compute::Device& device() const { return *compiled_->device; }
    [[nodiscard]] Storage allocate(std::size_t bytes) const;
    [[nodiscard]] std::vector<std::byte> download(const Storage& storage) const;
    void store(Storage& storage, std::span<const std::byte> bytes);
    [[nodiscard]] Size size_at(int resource, Size frame) const {
        return size_of(plan(), plan().resources[resource].extent, moment(frame));
    }
    /// The memory that depends on the frame's size, by the plan's resource.
    using Scratch = std::map<int, Storage>;
    [[nodiscard]] Scratch allocate_scratch(Size size) const;
    void take_scratch(Scratch scratch, Size size);
    /// Fills the memory of a layer of state from another of the same format.
    void fill_state(int resource, const Resampler::Pixels& from, const Resampler::Pixels& to,
                    const Resampler& resampler) const;
    void reset_state();
    /// Points' state changes in place, so to hold it takes a copy before a run, and back after.
    void copy_held_points(bool back);
    /// True if `old` had all of it.
    bool take_state(const Job& old, bool from_any_effect, const Resampler& resampler);
    [[nodiscard]] compute::Memory memory_of(int resource, const Ports& ports) const;

    std::shared_ptr<const Compiled> compiled_;
    Steps steps_;
    Layers layers_;
    std::shared_ptr<const Mesh> mesh_;
    std::map<std::string, Size> picture_sizes_;
    std::vector<Storage> storage_;  ///< By the plan's resource; then what only `baked_` needs.
    std::vector<std::pair<int, int>> state_pairs_;
    std::set<int> unwritten_;                     ///< State that still has its first value.
    std::map<std::size_t, Storage> held_points_;  ///< By the plan's resource.
    Size size_;
    bool restart_ = true;
    /// What follows from the values and the size, for each kernel.
    struct Prepared {
        std::vector<std::byte> fields;
        Size groups;
    };
    std::vector<Prepared> prepared_;
    struct Baked {
        std::shared_ptr<const Compiled> compiled;
        std::vector<int> places;  ///< For each of its resources, the index in `storage_`.
    };
    Baked baked_;
    bool values_changed_ = false;  ///< Since the last run.
    std::optional<OverrunWatch> overrun_;
    std::vector<compute::Memory> memories_;
};

}  // namespace baton::runtime
