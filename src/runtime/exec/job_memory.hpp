// The device memory of one compiled chain: its pictures, tables, intermediates and state.
#pragma once

#include "baton/look.hpp"
#include "runtime/exec/resampler.hpp"
#include "runtime/exec/uploader.hpp"

namespace baton::runtime {

/// The memory of one job, indexed as the plan's resources are.
class JobMemory : Pinned {
public:
    /// Uploads the layers and the mesh. `compiled` and `steps` must outlive it. `capacity` is
    /// `Settings::max_size`.
    JobMemory(const Compiled& compiled, const Steps& steps, const LayerImages& layers,
              const Mesh* mesh, Size capacity);
    ~JobMemory() override { device().settle(); }

    /// Allocates what does not suit the new size. With a capacity, the first call makes room for
    /// any frame up to that, and later ones only queue work. With a resampler the state goes on,
    /// and is resampled where a layer changes its size; without one it restarts. If it throws,
    /// nothing has changed.
    void resize(Size size, Resampler* resampler = nullptr);
    void restart() { restarts_ = true; }
    /// Copies the state that `old` has too, even from another device. Unless `from_any_effect`, a
    /// step whose file was reloaded starts afresh. Returns true if `old` had all of it. Blocks.
    bool take_state(const JobMemory& old, bool from_any_effect, Resampler& resampler);
    /// With `holds`, the run between these two leaves the state as it found it, unless no run has
    /// written it yet. Steps that read the camera or the motion still move theirs.
    void before_run(bool holds);
    void after_run(bool holds);
    /// Finds memory for each resource of another plan of the same chain, and gives the indices. It
    /// is empty if that plan does not fit. With null, it frees what the last such plan needed.
    std::vector<int> share_with(const plan::Plan* other);

    /// True if the memory at those indices still holds each temporary of that plan.
    [[nodiscard]] bool holds(const plan::Plan& other, std::span<const int> places) const;

    /// Queues the values of the buffer that this table holds. It blocks only to grow.
    void send_buffer(int resource);
    /// Both block. The bytes of an attribute are empty if no deformer writes it.
    void write(int resource, std::span<const std::byte> bytes) {
        store(storage_.at(resource), bytes);
    }
    [[nodiscard]] std::vector<std::byte> read_attribute(const std::string& name) const;
    void swap(int one, int other) { std::swap(storage_[one], storage_[other]); }
    void clear(int index) { device().zero(at(index)->memory(), storage_[index].bytes); }

    /// Null for memory that the job does not own, such as the frame.
    [[nodiscard]] const compute::Buffer* at(int index) const {
        return storage_[index].buffer.get();
    }
    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] Size capacity() const { return capacity_; }
    /// The size that memory is allocated for.
    [[nodiscard]] Size room() const { return capacity_.empty() ? size_ : capacity_; }
    [[nodiscard]] bool restarts() const { return restarts_; }
    [[nodiscard]] bool keeps_state() const;
    [[nodiscard]] plan::Moment moment(Size frame) const { return {steps_, frame, &picture_sizes_}; }

private:
    struct Storage {
        std::unique_ptr<compute::Buffer> buffer;
        std::size_t bytes = 0;  ///< Of a buffer.
        Size size{};            ///< Of a texture.
    };
    [[nodiscard]] const plan::Plan& plan() const { return compiled_.plan; }
    [[nodiscard]] compute::Device& device() const { return *compiled_.device; }
    [[nodiscard]] Storage allocate(std::size_t bytes) const {
        return {device().allocate(bytes), bytes};
    }
    /// Room for a layer of that plan, in a frame of that size or of any up to the capacity.
    [[nodiscard]] Storage allocate(const plan::Plan& of, const plan::Resource& layer,
                                   Size frame) const;
    [[nodiscard]] bool has_room(const Storage& storage, const plan::Plan& of,
                                const plan::Resource& layer, Size frame) const;
    void store(Storage& storage, std::span<const std::byte> bytes);
    [[nodiscard]] Size size_at(int resource, Size frame) const {
        return size_of(plan(), plan().resources[resource].extent, moment(frame));
    }
    /// The memory that depends on the frame's size.
    using Scratch = std::map<int, Storage>;
    [[nodiscard]] std::size_t bytes_at(const plan::Plan& of, const plan::Resource& resource,
                                       Size frame) const;
    [[nodiscard]] bool suits(int resource, Size frame) const;
    /// New memory for what does not suit that size.
    [[nodiscard]] Scratch allocate_scratch(Size size) const;
    /// Resamples the state into `fresh`, or else into the memory that the next run would write.
    void carry_state(Size size, const Scratch& fresh, Resampler& resampler);
    /// Fills the memory of a layer of state from another of the same format.
    void fill_state(int resource, const Resampler::Pixels& from, const Resampler::Pixels& to,
                    Resampler& resampler) const;
    /// Fills a layer of state, or an attribute, from the same one in another job. Blocks.
    void take(int resource, const JobMemory& old, int twin, Resampler& resampler);
    void reset_state();
    /// Points' state changes in place, so to hold it takes a copy before a run, and back after.
    void copy_held_points(bool back);

    const Compiled& compiled_;
    const Steps& steps_;
    std::map<std::string, Size> picture_sizes_;
    std::vector<Storage> storage_;  ///< The plan's resources, and then what `share_with` has added.
    std::vector<std::pair<int, int>> state_pairs_;
    std::set<int> unwritten_;  ///< State that still has its first value.
    std::map<std::size_t, Storage> held_points_;
    std::map<int, Uploader> uploaders_;
    Size capacity_;
    Size size_;
    bool restarts_ = true;
};

/// The index of the plan's resource, or -1.
int find_resource(const plan::Plan& plan, plan::Resource::Role role, const std::string& name);

}  // namespace baton::runtime
