#include "device/interop/slot_ring.hpp"

namespace baton::interop {

Mode Choice::mode() const {
    return {std::string(backend->name()), std::string(route != nullptr ? route->name : "host"),
            std::string(name_of(sync))};
}

SlotRing::SlotRing(RingShape shape)
    : shape_(std::move(shape)),
      route_(shape_.choice.route->create(
          {*shape_.choice.device, shape_.choice.sync, shape_.shares, shape_.slots})) {
    if (shape_.z_buffer) z_buffer_ = gl::make_z_buffer(shape_.shares[0].size);
    for (int slot = 0; slot < shape_.slots; ++slot) {
        std::vector<GLuint> colours{object(slot, 0).name()};
        std::vector<InputTexture> inputs;
        for (const RingInput& input : shape_.inputs) {
            const GLuint texture = object(slot, shape_.first_input + inputs.size()).name();
            inputs.push_back({input.name, texture, input.attachment});
            if (input.attachment < 0) continue;
            colours.resize(std::max<std::size_t>(colours.size(), input.attachment + 1));
            colours[input.attachment] = texture;
        }
        slots_.push_back({shape_.shares[0].to_device
                              ? gl::make_framebuffer(colours, z_buffer_.get())
                              : gl::Framebuffer(),
                          std::move(inputs)});
    }
}

SlotRing::~SlotRing() {
    try {
        for (int slot = 0; slot < shape_.slots; ++slot) await(slot);
    } catch (const Error&) {
        // A device that has failed will not touch the slots again.
        slots_.clear();
    }
    glFinish();
    shape_.choice.device->settle();
}

std::span<const compute::Memory> SlotRing::acquire(int slot) {
    await(slot);
    const instrument::Span span({.kind = instrument::Kind::acquire, .name = "acquire"});
    return route_->acquire(slot);
}

void SlotRing::release(int slot) {
    const instrument::Span span({.kind = instrument::Kind::release, .name = "release"});
    route_->release(slot);
    slots_[slot].released = true;
}

void SlotRing::await(int slot) {
    if (!std::exchange(slots_[slot].released, false)) return;
    const instrument::Span span({.kind = instrument::Kind::release, .name = "take back"});
    route_->await(slot);
    // GL's own queue has a bound, and a fence costs NVIDIA's GPUs 10 microseconds.
    if (shape_.choice.route->in_gl) return;
    gl::Sync& brake = brakes_[awaited_++ % brakes_.size()];
    if (brake) gl::wait(brake);
    // Not flushed: the next hand-over does that, and a flush of its own can cost a context switch.
    brake = gl::Sync(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
}

}  // namespace baton::interop
