// A route with its framebuffers. A slot is the set of shared objects that one frame uses, and
// frames in flight take the slots in rotation.
#pragma once

#include "baton/pipeline.hpp"
#include "device/interop/backend.hpp"

namespace baton::interop {

/// A mode on a device that is open.
struct Choice {
    std::shared_ptr<Backend> backend{};
    std::shared_ptr<compute::Device> device{};
    const RouteSpec* route = nullptr;  ///< Null on host memory.
    Sync sync = Sync::finish;

    [[nodiscard]] Mode mode() const;
    bool operator==(const Choice&) const = default;
};

/// One of `Settings::inputs` that the effects read.
struct RingInput {
    std::string name{};
    ImageDescription format{};
    bool from_z_buffer = false;  ///< Unless the caller sets another source.
    int attachment = -1;
    bool follows_frame = true;  ///< It has no size of its own.

    bool operator==(const RingInput&) const = default;
};

struct RingShape {
    Choice choice{};
    std::vector<Share> shares{};  ///< The frame comes first.
    std::size_t result = 0;       ///< Indices into `shares`.
    std::size_t first_input = 0;
    std::vector<RingInput> inputs{};
    std::size_t first_product = 0;  ///< The rest are made by the device for GL to draw with.
    int slots = 1;
    bool z_buffer = false;
    bool padded = false;  ///< A frame may be smaller than the shares.
    /// A caller's texture may be read where it is. Native code needs one that is complete.
    bool borrows = true;

    bool operator==(const RingShape&) const = default;
};

class SlotRing {
public:
    explicit SlotRing(RingShape shape);
    SlotRing(const SlotRing&) = delete;
    SlotRing& operator=(const SlotRing&) = delete;
    ~SlotRing();

    /// Passes the slot to the device, and gives the memory of each share.
    std::span<const compute::Memory> acquire(int slot);
    /// Follows the kernels. After a failure the device must be settled first: NVIDIA's OpenCL hangs
    /// in a release that directly follows its acquire.
    void release(int slot);
    /// Acquires the slot, calls `work` with each share's memory, and releases it even if that
    /// throws.
    template <class Work>
    void hand_over(int slot, Work&& work) {
        const std::span<const compute::Memory> memories = acquire(slot);
        try {
            const instrument::Span span({.kind = instrument::Kind::launch, .name = "launch"});
            work(memories);
        } catch (...) {
            shape_.choice.device->settle();
            release(slot);
            throw;
        }
        release(slot);
    }
    /// Gives the slot back to GL, unless GL has it already.
    void await(int slot);

    [[nodiscard]] int slot_of(std::int64_t frame) const {
        return static_cast<int>(frame % shape_.slots);
    }
    [[nodiscard]] const RingShape& shape() const { return shape_; }
    [[nodiscard]] const GlObject& object(int slot, std::size_t share) const {
        return route_->object(slot, share);
    }
    [[nodiscard]] GLuint framebuffer(int slot) const { return slots_[slot].framebuffer.get(); }
    [[nodiscard]] GLuint z_buffer() const { return z_buffer_.get(); }
    /// The lent textures of the shape's inputs.
    [[nodiscard]] std::span<const InputTexture> inputs(int slot) const {
        return slots_[slot].inputs;
    }
    [[nodiscard]] std::optional<compute::Memory> borrow(GLuint texture) const {
        return shape().borrows ? route_->borrow(texture) : std::nullopt;
    }
    [[nodiscard]] std::string detail() const { return route_->detail(); }

private:
    struct Slot {
        gl::Framebuffer framebuffer;
        std::vector<InputTexture> inputs;
        bool released = false;
    };
    RingShape shape_;
    std::unique_ptr<Route> route_;
    gl::Texture z_buffer_;
    std::vector<Slot> slots_;
    /// Where nothing else blocks, these keep the host from running ahead without bound.
    std::array<gl::Sync, 8> brakes_;
    std::size_t awaited_ = 0;
};

}  // namespace baton::interop
