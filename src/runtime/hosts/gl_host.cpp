#include "runtime/hosts/gl_host.hpp"

#include <utility>

#include "core/error.hpp"

namespace baton::runtime {

std::unique_ptr<interop::SlotRing> GlHost::ring_for(const Build& build, const Jobs& jobs,
                                                    Size size) const {
    if (size.empty()) return nullptr;
    Size result = jobs[0]->result_size(size);
    if (const Size capacity = build.settings.max_size; !capacity.empty()) {
        const auto cover = [&](Size other) {
            result = {std::max(result.width, other.width), std::max(result.height, other.height)};
        };
        size = capacity;
        cover(jobs[0]->result_size(capacity));
        // A chain that keeps the picture's shape can give a smaller frame a taller result.
        if (ring_ && capacity == capacity_)
            cover(ring_->shape().shares[ring_->shape().result].size);
    }
    interop::RingShape shape = ring_shape(build, jobs, size, result);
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
    capacity_ = settings.max_size;
    const Job& job = executor_.effects();
    result_size_ = job.size().empty() ? Size{} : job.result_size(job.size());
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
                  .format = format_,
                  .texture_size = ring_->shape().shares[0].size};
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
    if (output_ != 0) static_cast<void>(output_for(result_size_));
    Inputs::Textures& read = read_.at(slot);
    if (has_frame)
        inputs_.gather(*ring_, slot, given_, {executor_.effects().size(), format_},
                       executor_.cameras, read);
    if (!has_frame) read = {};

    memories_ = ring_->acquire(slot);
    ports.result = memories_[shape.result];
    ports.pitches = {shape.shares[0].size.width, shape.shares[shape.result].size.width};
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
    in_flight_.push_back(
        {frame_, executor_.cameras.prepared(), executor_.effects().size(), result_size_});
    // A ring's first frame is delivered at once, so that there is always something to show.
    return last_.size.empty() || std::ssize(in_flight_) == ring_->shape().slots ? deliver_oldest()
                                                                                : last_;
}

CallersTexture GlHost::output_for(Size result) const {
    const CallersTexture output(output_, "the output");
    if (capacity_.empty()) output.expect(result, "the output");
    return output;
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
             .size = flight.result_size,
             .time = flight.frame.time,
             .inputs = read_.at(slot).inputs,
             .camera = flight.camera,
             .texture_size = share.size,
             .input_size = flight.size};
    (share.format ? last_.texture : last_.buffer) =
        ring_->object(slot, ring_->shape().result).name();
    if (output_ != 0) presenter().copy(last_, output_for(last_.size));
    Result result = last_;
    result.fresh = true;
    return result;
}

void GlHost::present(GLuint framebuffer, PresentArea area) {
    if (last_.size.empty()) bad_usage("there is no result to present; finish a frame first");
    presenter().present(last_, framebuffer, area);
}

}  // namespace baton::runtime
