// What the engine does in each frame. engine.cpp changes what it runs.
#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "runtime/exec/engine.hpp"

namespace baton::runtime {
namespace {

NativeImage native(compute::Memory memory, Format format, Size size) {
    using Kind = compute::Memory::Kind;
    return {memory.kind == Kind::buffer    ? NativeImage::Kind::buffer
            : memory.kind == Kind::pointer ? NativeImage::Kind::pointer
                                           : NativeImage::Kind::image,
            memory.handle, format, size};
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
    if (effects_->plan().reads_camera && !cameras.is_set()) cameras.assume(size);
    specialiser_.tend(effects_, settings_, compiler);
    effects_->run(ports, time, timers_.get(), cameras.values(), holds_state);
    if (!hook_) return;
    hook_({.backend = std::string(device()->language()),
           .context = device()->native_context(),
           .queue = device()->native_queue(),
           .size = size,
           .frame = native(ports.frame, settings_.format, size),
           .result = native(ports.result, settings_.out_format, effects_->result_size(size))});
}

void Engine::run_feeds(std::span<const compute::Memory> memories, KernelTimers* timers) {
    const auto ahead = static_cast<int>(next_feed_++ - frame_);
    const FrameTime time{time_.seconds + ahead * time_.step, time_.step,
                         time_.index + (time_.step != 0 ? ahead : 0)};
    std::size_t share = link_->shape().first_feed;
    for (const auto& feed : feeds_)
        feed->run({.result = memories[share++]}, time, timers, {}, holds_state);
}

void Engine::start_frame(Size size, const std::optional<FrameTime>& time) {
    time_ = time_or_clock(time);
    follow_keys(time_.seconds);
    choose_fastest(size);
    resize(size);
    instrument::frame(frame_, device());
}

Canvas Engine::begin(Size size, std::optional<FrameTime> time) {
    check_idle();
    if (!modes.gl()) bad_usage("begin() lends GL objects, so it needs use_gl");
    adopt_when_built();
    if (settings_.from_memory) bad_usage("with from_memory, frames go to process_memory()");
    if (size.empty()) {
        phase_ = Phase::skipping;
        return {};
    }
    start_frame(size, time);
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
                  .format = settings_.format};
    lent_inputs_.clear();
    for (std::size_t i = 0; i < shape.inputs.size(); ++i) {
        if (!shape.inputs[i].from_z_buffer) lent_inputs_.push_back(link_->inputs(slot)[i]);
    }
    canvas.inputs = lent_inputs_;
    canvas.depth = canvas.input("depth");
    if (wants_jitter()) canvas.jitter = jitter_offset(time_.index);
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
    drawing_.emplace(instrument::Work{instrument::Lane::gl, instrument::Kind::draw, "draw"});
    return canvas;
}

void Engine::set_input(std::string_view name, const Source& source) {
    const Settings& settings = wanted_steps();
    const bool known =
        std::ranges::any_of(settings.inputs,
                            [&](const auto& each) { return each.first == name; }) ||
        (name == "depth" && ((settings.has_depth && settings.use_gl) || settings.has_camera));
    if (!known) {
        std::vector<std::string> names;
        for (const auto& input : inputs_of(settings)) names.push_back(input.first);
        bad_usage("the settings have no input '{}'{}", name, suggestion(name, names));
    }
    if (source.texture != 0 && !modes.gl()) bad_usage("a texture as an input needs use_gl");
    // Its size is checked in each frame.
    sources_.set(
        name, {source.texture == 0 ? 0 : CallersTexture(source.texture, name).name, source.rows});
}

void Engine::set_output(GLuint texture) {
    if (!modes.gl()) bad_usage("a texture as the output needs use_gl");
    output_ = texture == 0 ? 0 : CallersTexture(texture, "the output").name;
}

void Engine::check_output() const {
    if (output_ == 0) return;
    const LinkShape& shape = link_->shape();
    CallersTexture(output_, "the output").expect(shape.shares[shape.result].size, "the output");
}

void Engine::prepare_camera() {
    if (effects_->plan().reads_camera && settings_.has_camera && !cameras.is_set())
        bad_usage("an effect needs the camera; set it before the frame ends");
    if (cameras.is_set())
        cameras.prepare(modes.gl() && gl::integer_of(GL_CLIP_DEPTH_MODE) == GL_ZERO_TO_ONE);
}

Result Engine::end() {
    if (phase_ == Phase::idle) bad_usage("end() needs a begin() before it");
    return std::exchange(phase_, Phase::idle) == Phase::skipping ? last_ : finish({});
}

Result Engine::finish(Sources::Given given) {
    drawing_.reset();
    const LinkShape& shape = link_->shape();
    const int slot = slot_of(frame_);
    Stopwatch watch;
    // All that the caller can get wrong comes first, so that a refused frame was never begun.
    check_output();
    prepare_camera();
    given.top_row_first = settings_.top_row_first;
    Sources::Read& read = read_.at(slot);
    sources_.gather(*link_, slot, given, cameras, read);

    link_->hand_over(slot, [&](std::span<const compute::Memory> memories) {
        timings.acquire = watch.lap();
        const auto memory_of = [&](std::size_t share, GLuint texture) {
            return texture == link_->object(slot, share).name() ? memories[share]
                                                                : link_->borrow(texture).value();
        };
        input_memories_.clear();
        for (const InputTexture& input : read.inputs)
            input_memories_.push_back(
                memory_of(shape.first_input + input_memories_.size(), input.texture));
        run({.frame = memory_of(0, read.frame),
             .inputs = input_memories_,
             .result = memories[shape.result]},
            effects_->size(), time_);
        // After a switch to fewer frames in flight, the feeds are further ahead than this for a
        // while.
        if (!feeds_.empty() && next_feed_ == frame_ + shape.slots)
            run_feeds(memories, timers_.get());
        timings.launch = watch.lap();
    });
    const Result result = advance();
    timings.release = watch.lap();
    if (timers_) timers_->collect(timings.kernels);
    // On a CPU the host has waited already.
    check_loops(device()->info().cpu && shape.slots == 1);
    return result;
}

Result Engine::advance() {
    ++frame_;
    if (!carried_.empty()) carried_.pop_front();
    in_flight_.push_back({time_, cameras.prepared()});
    cameras.advance();
    // A link's first frame is delivered at once, so that there is always something to show.
    return last_.texture == 0 || std::ssize(in_flight_) == link_->shape().slots ? deliver() : last_;
}

Result Engine::deliver() {
    const int slot = slot_of(frame_ - std::ssize(in_flight_));
    instrument::frame(frame_ - std::ssize(in_flight_), device());
    link_->await(slot);
    const Sources::Read& read = read_.at(slot);
    const auto depth = std::ranges::find(read.inputs, "depth", &InputTexture::name);
    last_ = {.texture = link_->object(slot, link_->shape().result).name(),
             .format = settings_.out_format,
             .input = read.frame,
             .depth = depth != read.inputs.end() ? depth->texture : 0,
             .size = link_->shape().shares[link_->shape().result].size,
             .time = in_flight_.front().time,
             .inputs = read.inputs,
             .camera = in_flight_.front().camera};
    in_flight_.pop_front();
    if (output_ != 0) {
        const CallersTexture output(output_, "the output");
        output.expect(last_.size, "the output");
        (presenter_ ? *presenter_ : presenter_.emplace()).copy(last_, output);
    }
    Result result = last_;
    result.fresh = true;
    return result;
}

std::optional<Result> Engine::drain() {
    check_idle();
    return in_flight_.empty() ? std::nullopt : std::optional(deliver());
}

void Engine::present(GLuint framebuffer, PresentArea area) {
    if (!modes.gl()) bad_usage("presenting needs use_gl");
    check_idle();
    if (last_.texture == 0) bad_usage("there is no result to present; finish a frame first");
    (presenter_ ? *presenter_ : presenter_.emplace()).present(last_, framebuffer, area);
}

Result Engine::process(GLuint texture, std::optional<FrameTime> time, GLuint depth) {
    if (!modes.gl()) bad_usage("processing a texture needs use_gl");
    const Size size = CallersTexture(texture, "the frame").size;
    if (depth != 0 && CallersTexture(depth, "depth").size != size)
        bad_usage("the depth texture must have the frame's size");
    begin(size, time);
    phase_ = Phase::idle;
    return finish({texture, depth});
}

}  // namespace baton::runtime
