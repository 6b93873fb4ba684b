// Frames that come from the caller's memory, the host's or CUDA's.
#include "core/error.hpp"
#include "runtime/exec/engine.hpp"
#include "runtime/hosts/rows.hpp"

namespace baton::runtime {

HostRows<const void> Engine::input_memory(const std::string& name) const {
    const HostRows<const void> rows = sources_.of(name).rows;
    if (rows.pixels == nullptr) bad_usage("an effect binds {}, so set that input", name);
    return rows;
}

void Engine::run_from_memory(Ports ports, Size size) {
    if (!link_) {
        const instrument::Span span({.kind = instrument::Kind::launch, .name = "launch"});
        return run(ports, size, time_);
    }
    read_.at(slot_of(frame_)) = {};
    link_->hand_over(slot_of(frame_), [&](std::span<const compute::Memory> memories) {
        ports.result = memories[link_->shape().result];
        run(ports, size, time_);
    });
}

void Engine::pass_host_memory(const MemoryFrame& frame) {
    const std::vector<plan::Resource> inputs = effects_->plan().inputs();
    spare_rows_.resize(inputs.size() + 2);
    std::vector bytes{packed(frame.in, frame.size, PixelLayout(settings_.format, settings_.packing),
                             false, spare_rows_[0])};
    for (const plan::Resource& input : inputs) {
        const Size size = size_of(effects_->plan(), input.extent, effects_->moment(frame.size));
        bytes.push_back(packed(input_memory(input.name), size,
                               PixelLayout(input.format, input.packing), false,
                               spare_rows_[bytes.size()]));
    }
    const auto work = [&](const Ports& ports) { run_from_memory(ports, frame.size); };
    if (link_) return host_frames_.pass(*device(), bytes, {}, work);
    const Size size = effects_->result_size(frame.size);
    const PixelLayout layout(settings_.out_format, settings_.out_packing);
    const std::span<std::byte> room = room_for(frame.out, size, layout, spare_rows_.back());
    host_frames_.pass(*device(), bytes, room, work);
    unpack(room, frame.out, size, layout);
}

void Engine::pass_cuda_memory(const MemoryFrame& frame) {
    const auto borrow = [&](HostRows<const void> rows, PixelLayout layout, std::string_view what) {
        if (rows.stride != 0) bad_usage("{}: CUDA memory must be tightly packed", what);
        if (reinterpret_cast<std::uintptr_t>(rows.pixels) % layout.alignment() != 0)
            bad_usage("{} must be aligned to {} bytes", what, layout.alignment());
        return device()->borrow_cuda(rows.pixels, what);
    };
    if (frame.in.pixels == frame.out.pixels)
        bad_usage("in CUDA's memory, the result cannot be written over the frame");
    Ports ports{
        .frame = borrow(frame.in, PixelLayout(settings_.format, settings_.packing), "the frame")};
    input_memories_.clear();
    for (const plan::Resource& input : effects_->plan().inputs())
        input_memories_.push_back(
            borrow(input_memory(input.name), PixelLayout(input.format, input.packing), input.name));
    ports.inputs = input_memories_;
    if (!link_)
        ports.result =
            borrow({frame.out.pixels, frame.out.stride},
                   PixelLayout(settings_.out_format, settings_.out_packing), "the result");
    device()->in_order_on(frame.stream, [&] { run_from_memory(ports, frame.size); });
}

Result Engine::process(const MemoryFrame& frame, std::optional<FrameTime> time) {
    check_idle();
    adopt_when_built();
    if (!takes_memory(settings_))
        bad_usage("processing host memory needs use_gl to be false, or from_memory");
    if (frame.in.pixels == nullptr || (frame.out.pixels == nullptr && !modes.gl()))
        bad_usage("process() was given a null pointer");
    if (frame.out.pixels != nullptr && modes.gl())
        bad_usage("with from_memory the result is a texture, so give no memory for it");
    baton::check_size(frame.size.width, frame.size.height, "the frame");
    start_frame(frame.size, time);
    check_output();
    prepare_camera();
    if (frame.cuda) {
        pass_cuda_memory(frame);
    } else {
        pass_host_memory(frame);
    }
    Result result;
    if (link_) {
        result = advance();
    } else {
        ++frame_;
        cameras.advance();
    }
    if (timers_) timers_->collect(timings.kernels);
    check_loops(!frame.cuda);
    return result;
}

}  // namespace baton::runtime
