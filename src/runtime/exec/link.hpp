// A route with its framebuffers, and the record of which slots the device still holds.
#pragma once

#include "baton/pipeline.hpp"
#include "device/interop/backend.hpp"
#include "runtime/exec/compiler.hpp"

namespace baton::runtime {

/// A mode on a device that is open.
struct Choice {
    std::shared_ptr<interop::Backend> backend{};
    DevicePtr device{};
    const interop::RouteSpec* route = nullptr;  ///< Null on host memory.
    interop::Sync sync = interop::Sync::finish;

    [[nodiscard]] Mode mode() const;
    bool operator==(const Choice&) const = default;
};

/// One of `Settings::inputs` that the effects read.
struct LinkInput {
    std::string name{};
    bool colour = false;
    bool from_z_buffer = false;  ///< Unless the caller sets another source.
    int attachment = -1;

    bool operator==(const LinkInput&) const = default;
};

struct LinkShape {
    Choice choice{};
    std::vector<interop::Share> shares{};  ///< The frame comes first.
    std::size_t result = 0;                ///< Indices into `shares`.
    std::size_t first_input = 0;
    std::vector<LinkInput> inputs{};
    std::size_t first_feed = 0;  ///< The rest are made by the device for GL to draw with.
    int slots = 1;
    bool z_buffer = false;

    bool operator==(const LinkShape&) const = default;
};

class Link {
public:
    explicit Link(LinkShape shape);
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link();

    /// Acquires the slot, calls `work` with each share's memory, and releases it even if that
    /// throws.
    template <class Work>
    void hand_over(int slot, Work&& work) {
        await(slot);
        const std::span<const compute::Memory> memories = acquire(slot);
        try {
            const instrument::Span span({.kind = instrument::Kind::launch, .name = "launch"});
            work(memories);
        } catch (...) {
            // NVIDIA's OpenCL hangs in a release that directly follows its acquire.
            shape_.choice.device->settle();
            release(slot);
            throw;
        }
        release(slot);
    }
    /// Gives the slot back to GL, unless GL has it already.
    void await(int slot);

    [[nodiscard]] const LinkShape& shape() const { return shape_; }
    [[nodiscard]] const interop::GlObject& object(int slot, std::size_t share) const {
        return route_->object(slot, share);
    }
    [[nodiscard]] GLuint framebuffer(int slot) const { return slots_[slot].framebuffer.get(); }
    [[nodiscard]] GLuint z_buffer() const { return z_buffer_.get(); }
    /// The lent textures of the shape's inputs.
    [[nodiscard]] std::span<const InputTexture> inputs(int slot) const {
        return slots_[slot].inputs;
    }
    [[nodiscard]] std::optional<compute::Memory> borrow(GLuint texture) const {
        return route_->borrow(texture);
    }
    [[nodiscard]] std::string detail() const { return route_->detail(); }

private:
    std::span<const compute::Memory> acquire(int slot);
    void release(int slot);

    struct Slot {
        gl::Framebuffer framebuffer;
        std::vector<InputTexture> inputs;
        bool released = false;
    };
    LinkShape shape_;
    std::unique_ptr<interop::Route> route_;
    gl::Texture z_buffer_;
    std::vector<Slot> slots_;
    /// Where nothing else blocks, these keep the host from running ahead without bound.
    std::array<gl::Sync, 8> brakes_;
    std::size_t awaited_ = 0;
};

}  // namespace baton::runtime
