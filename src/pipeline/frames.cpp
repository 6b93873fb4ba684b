// What the engine does in each frame. engine.cpp changes what it runs.
#include "core/error.hpp"
#include "pipeline/engine.hpp"

namespace baton::pipeline {
namespace {

NativeImage native(compute::Memory memory, Format format) {
    using Kind = compute::Memory::Kind;
    return {memory.kind == Kind::buffer    ? NativeImage::Kind::buffer
            : memory.kind == Kind::pointer ? NativeImage::Kind::pointer
                                           : NativeImage::Kind::image,
            memory.handle, format};
}

}  // namespace

FrameTime Engine::time_or_clock(const std::optional<FrameTime>& time) {
    const double step = clock_.lap() / 1000;
    if (time) return *time;
    return frame_ == 0 ? FrameTime{} : FrameTime{time_.seconds + step, step, time_.index + 1};
}

void Engine::run(const Ports& ports, Size size, const FrameTime& time) {
    resize(size);
    if (timers_) timers_->start_frame();
    effects_->run(ports, time, timers_.get());
    if (!hook_) return;
    hook_({.backend = std::string(device()->language()),
           .context = device()->native_context(),
           .queue = device()->native_queue(),
           .size = size,
           .frame = native(ports.frame, settings_.format),
           .result = native(ports.result, settings_.out_format)});
}

void Engine::run_feeds(std::span<const compute::Memory> memories, KernelTimers* timers) {
    const auto ahead = static_cast<int>(next_feed_++ - frame_);
    const FrameTime time{time_.seconds + ahead * time_.step, time_.step,
                         time_.index + (time_.step != 0 ? ahead : 0)};
    std::size_t share = link_->shape().first_feed;
    for (const auto& feed : feeds_) feed->run({.result = memories[share++]}, time, timers);
}

Canvas Engine::begin(Size size, std::optional<FrameTime> time) {
    check_idle();
    if (!modes.gl()) bad_usage("begin() lends GL objects, so it needs use_gl");
    adopt_when_built();
    if (size.empty()) {
        phase_ = Phase::skipping;
        return {};
    }
    choose_fastest(size);
    resize(size);
    time_ = time_or_clock(time);
    const LinkShape& shape = link_->shape();
    // After a start or a seek, no earlier frame has made the feeds of the next ones.
    while (!feeds_.empty() && next_feed_ < frame_ + shape.slots) {
        link_->hand_over(slot_of(next_feed_), [&](auto memories) { run_feeds(memories, nullptr); });
    }
    const int slot = slot_of(frame_);
    link_->await(slot);

    Canvas canvas{.size = size,
                  .framebuffer = link_->framebuffer(slot),
                  .colour = link_->object(slot, 0).name(),
                  .format = settings_.format,
                  .depth = shape.depth ? link_->object(slot, *shape.depth).name() : 0};
    geometry_.clear();
    for (std::size_t i = 0; i < feeds_.size(); ++i) {
        const Job& feed = *feeds_[i];
        const GLuint name =
            (carried_.empty() ? link_->object(slot, shape.first_feed + i) : carried_.front()[i])
                .name();
        if (feed.plan().uses(plan::Resource::Role::vertices)) {
            geometry_.push_back(
                {name, feed.size().area(), feed.steps()[0].effect->points_on_gpu > 0});
        } else {
            canvas.generated = name;
        }
    }
    canvas.geometry = geometry_;
    phase_ = Phase::drawing;
    return canvas;
}

Result Engine::end() {
    if (phase_ == Phase::idle) bad_usage("end() needs a begin() before it");
    if (std::exchange(phase_, Phase::idle) == Phase::skipping) return last_;
    const LinkShape& shape = link_->shape();
    Stopwatch watch;
    link_->hand_over(slot_of(frame_), [&](std::span<const compute::Memory> memories) {
        timings.acquire = watch.lap();
        run({.frame = memories[0],
             .depth = shape.depth ? memories[*shape.depth] : compute::Memory{},
             .result = memories[shape.result]},
            effects_->size(), time_);
        // After a switch to fewer frames in flight, the feeds are further ahead than this for a
        // while.
        if (!feeds_.empty() && next_feed_ == frame_ + shape.slots)
            run_feeds(memories, timers_.get());
        timings.launch = watch.lap();
    });
    ++frame_;
    if (!carried_.empty()) carried_.pop_front();
    in_flight_.push_back(time_);

    // A link's first frame is delivered at once, so that there is always something to show.
    const Result result =
        last_.texture == 0 || std::ssize(in_flight_) == shape.slots ? deliver() : last_;
    timings.release = watch.lap();
    if (timers_) timers_->collect(timings.kernels);
    // On a CPU the host has waited already.
    check_loops(device()->info().cpu && shape.slots == 1);
    return result;
}

Result Engine::deliver() {
    const int slot = slot_of(frame_ - std::ssize(in_flight_));
    link_->await(slot);
    const std::optional<std::size_t> depth = link_->shape().depth;
    last_ = {.texture = link_->object(slot, link_->shape().result).name(),
             .format = settings_.out_format,
             .input = link_->object(slot, 0).name(),
             .depth = depth ? link_->object(slot, *depth).name() : 0,
             .size = link_->shape().shares[link_->shape().result].size,
             .time = in_flight_.front()};
    in_flight_.pop_front();
    Result result = last_;
    result.fresh = true;
    return result;
}

std::optional<Result> Engine::drain() {
    check_idle();
    return in_flight_.empty() ? std::nullopt : std::optional(deliver());
}

Result Engine::process(GLuint texture, std::optional<FrameTime> time, GLuint depth) {
    if (!modes.gl()) bad_usage("processing a texture needs use_gl");
    const Size size = Blitter::size_of(texture);
    if (depth != 0 && Blitter::size_of(depth) != size)
        bad_usage("the depth texture must have the frame's size");
    const Canvas canvas = begin(size, time);
    phase_ = Phase::idle;
    if (canvas.depth != 0 && depth == 0)
        bad_usage("an effect binds depth, so pass a depth texture");
    blitter_.copy(texture, canvas.colour, canvas.format, size);
    if (canvas.depth != 0) blitter_.copy(depth, canvas.depth, Format::r32f, size);
    phase_ = Phase::drawing;
    return end();
}

void Engine::process(const void* in, void* out, Size size, std::optional<FrameTime> time) {
    if (modes.gl()) bad_usage("processing host memory needs use_gl to be false");
    if (in == nullptr || out == nullptr) bad_usage("process() was given a null pointer");
    adopt_when_built();
    choose_fastest(size);
    resize(size);
    time_ = time_or_clock(time);
    host_frames_.pass(
        *device(),
        {static_cast<const std::byte*>(in), size.area() * bytes_per_pixel(settings_.format)},
        {static_cast<std::byte*>(out),
         effects_->result_size(size).area() * bytes_per_pixel(settings_.out_format)},
        [&](const Ports& ports) { run(ports, size, time_); });
    ++frame_;
    if (timers_) timers_->collect(timings.kernels);
    check_loops(true);
}

}  // namespace baton::pipeline
