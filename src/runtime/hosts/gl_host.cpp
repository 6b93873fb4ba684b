#include "runtime/hosts/gl_host.hpp"

#include <utility>

#include "core/error.hpp"

namespace baton::runtime {

std::unique_ptr<interop::SlotRing> GlHost::ring_for(const Build& build, const Jobs& jobs,
                                                    Size size) const {
    if (size.empty()) return nullptr;
    interop::RingShape shape = ring_shape(build, jobs, size);
    if (ring_ && shape == ring_->shape()) return nullptr;
    int most = gl::integer_of(GL_MAX_TEXTURE_SIZE);
    if (shape.choice.route->images)
        most = std::min(most, shape.choice.device->info().max_image_side);
    if (size.width > most || size.height > most)
        bad_input("the frame, {}x{}, is too large; this device's limit is {} pixels a side",
                  size.width, size.height, most);
    return std::make_unique<interop::SlotRing>(std::move(shape));
}

void GlHost::adopt(const Settings& settings, std::unique_ptr<interop::SlotRing> ring) {
    format_ = settings.format;
    out_format_ = settings.out_format;
    if (!ring) return;
    if (ring_) products.carry(*ring_);
    ring_ = std::move(ring);
    in_flight_.clear();
    last_ = {};
}

Canvas GlHost::lend() {
    const int slot = ring_->slot_of(frame_.number);
    Canvas canvas{.size = executor_.effects().size(),
                  .framebuffer = ring_->framebuffer(slot),
                  .colour = ring_->object(slot, 0).name(),
                  .format = format_};
    products.lend(*ring_, canvas);
    ring_->await(slot);
    lent_inputs_.clear();
    for (std::size_t i = 0; i < ring_->shape().inputs.size(); ++i) {
        if (!ring_->shape().inputs[i].from_z_buffer) lent_inputs_.push_back(ring_->inputs(slot)[i]);
    }
    canvas.inputs = lent_inputs_;
    return canvas;
}

void GlHost::acquire(Ports& ports) {
    const interop::RingShape& shape = ring_->shape();
    const int slot = ring_->slot_of(frame_.number);
    const bool has_frame = shape.shares[0].to_device;
    if (output_ != 0)
        CallersTexture(output_, "the output").expect(shape.shares[shape.result].size, "the output");
    Inputs::Textures& read = read_.at(slot);
    if (has_frame) inputs_.gather(*ring_, slot, given_, format_, executor_.cameras, read);
    if (!has_frame) read = {};

    memories_ = ring_->acquire(slot);
    ports.result = memories_[shape.result];
    if (!has_frame) return;
    const auto memory_of = [&](std::size_t share, GLuint texture) {
        return texture == ring_->object(slot, share).name() ? memories_[share]
                                                            : ring_->borrow(texture).value();
    };
    input_memories_.clear();
    for (const InputTexture& input : read.inputs)
        input_memories_.push_back(
            memory_of(shape.first_input + input_memories_.size(), input.texture));
    ports.frame = memory_of(0, read.frame);
    ports.inputs = input_memories_;
}

void GlHost::release() {
    if (!std::exchange(memories_, {}).empty()) ring_->release(ring_->slot_of(frame_.number));
}

Result GlHost::deliver() {
    products.advance();
    in_flight_.push_back({frame_, executor_.cameras.prepared()});
    // A ring's first frame is delivered at once, so that there is always something to show.
    return last_.size.empty() || std::ssize(in_flight_) == ring_->shape().slots ? deliver_oldest()
                                                                                : last_;
}

Result GlHost::deliver_oldest() {
    const Flight flight = in_flight_.front();
    const int slot = ring_->slot_of(flight.frame.number);
    instrument::frame(flight.frame.number, executor_.effects().device());
    ring_->await(slot);
    in_flight_.pop_front();
    const interop::Share& share = ring_->shape().shares[ring_->shape().result];
    last_ = {.format = out_format_,
             .input = read_.at(slot).frame,
             .size = share.size,
             .time = flight.frame.time,
             .inputs = read_.at(slot).inputs,
             .camera = flight.camera};
    (share.format ? last_.texture : last_.buffer) =
        ring_->object(slot, ring_->shape().result).name();
    if (output_ != 0) {
        const CallersTexture output(output_, "the output");
        output.expect(last_.size, "the output");
        presenter().copy(last_, output);
    }
    Result result = last_;
    result.fresh = true;
    return result;
}

void GlHost::present(GLuint framebuffer, PresentArea area) {
    if (last_.size.empty()) bad_usage("there is no result to present; finish a frame first");
    presenter().present(last_, framebuffer, area);
}

}  // namespace baton::runtime
