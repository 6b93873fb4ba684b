#include "runtime/hosts/frame_runner.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"

namespace baton::runtime {

FrameRunner::FrameRunner(Executor& executor, BuildState& builds, bool has_gl)
    : executor_(executor), builds_(builds) {
    if (has_gl) gl_.emplace(executor, inputs, frame_);
}

GlHost& FrameRunner::gl(std::string_view action) {
    if (!gl_) bad_usage("{} needs use_gl", action);
    return *gl_;
}

void FrameRunner::adopt(const Build& build) {
    // Whatever can throw is done first, while the running jobs are still untouched.
    Jobs jobs = executor_.jobs_for(build);
    std::unique_ptr<interop::SlotRing> ring =
        gl_ ? gl_->ring_for(build, jobs, jobs[0]->size()) : nullptr;
    const Jobs old = executor_.jobs();
    const bool producers_go_on =
        !old.empty() && std::ranges::equal(std::span(jobs).subspan(1), executor_.producers(),
                                           [](const auto& now, const auto& before) {
                                               return now->continues(*before);
                                           });
    if (old.empty() || jobs[0] != old[0]) ram_.reset();
    executor_.adopt(std::move(jobs), build);
    if (gl_ && !producers_go_on) gl_->products.restart();
    if (gl_) gl_->adopt(build.settings, std::move(ring));
}

void FrameRunner::resize(Size size) {
    if (size == executor_.effects().size()) return;
    check_size(size.width, size.height, "the frame");
    const Size most = builds_.running().settings.max_size;
    if (!most.empty() && (size.width > most.width || size.height > most.height))
        bad_usage("the frame, {}x{}, is larger than max_size, {}x{}", size.width, size.height,
                  most.width, most.height);
    std::unique_ptr<interop::SlotRing> ring =
        gl_ ? gl_->ring_for(builds_.running(), executor_.jobs(), size) : nullptr;
    executor_.resize(size);
    if (most.empty()) ram_.reset();
    if (gl_) gl_->adopt(builds_.running().settings, std::move(ring));
}

void FrameRunner::restart() {
    executor_.effects().memory().restart();
    executor_.cameras.restart();
    if (gl_) gl_->products.restart();
}

const FrameTime& FrameRunner::set_time(const std::optional<FrameTime>& time) {
    const double step = clock_.lap() / 1000;
    const FrameTime clocked{frame_.time.seconds + step, step, frame_.time.index + 1};
    return frame_.time = time.value_or(frame_.number == 0 ? FrameTime{} : clocked);
}

Canvas FrameRunner::begin(Size size) {
    if (size.empty()) {
        phase_ = Phase::skipping;
        return {};
    }
    instrument::frame(frame_.number, executor_.effects().device());
    Canvas canvas = gl_->lend();
    if (wants_jitter()) canvas.jitter = jitter_offset(frame_.time.index);
    phase_ = Phase::drawing;
    drawing_.emplace(instrument::Work{instrument::Lane::gl, instrument::Kind::draw, "draw"});
    return canvas;
}

void FrameRunner::cancel() {
    phase_ = Phase::idle;
    drawing_.reset();
}

Result FrameRunner::end(Inputs::Given given) {
    if (phase_ == Phase::idle) bad_usage("end() needs a begin() before it");
    const bool skips = phase_ == Phase::skipping;
    cancel();
    if (skips) return gl_->last();
    const Result result = submit(gl_->with(given));
    // On a CPU the host has waited already.
    check_loops(executor_.device().info().cpu && builds_.running().settings.in_flight == 1);
    return result;
}

Result FrameRunner::process(const MemoryFrame& frame) {
    instrument::frame(frame_.number, executor_.effects().device());
    const Settings& settings = builds_.running().settings;
    const Result result =
        submit(frame.cuda ? cuda_.with(frame, settings) : ram_.with(frame, settings));
    check_loops(!frame.cuda);
    return result;
}

Result FrameRunner::submit(Host& source) {
    Cameras& cameras = executor_.cameras;
    if (executor_.effects().plan().reads_camera && builds_.running().settings.has_camera &&
        !cameras.is_set())
        bad_usage("an effect needs the camera; set it before the frame ends");
    if (cameras.is_set())
        cameras.prepare(gl_ && gl::integer_of(GL_CLIP_DEPTH_MODE) == GL_ZERO_TO_ONE);

    Host& sink = gl_ ? *gl_ : source;
    Stopwatch watch;
    Ports ports;
    try {
        source.acquire(ports);
        if (&sink != &source) sink.acquire(ports);
        timings_.acquire = watch.lap();
        {
            const instrument::Span span({.kind = instrument::Kind::launch, .name = "launch"});
            executor_.run(ports, frame_.time);
            if (gl_) gl_->produce();
        }
        timings_.launch = watch.lap();
        if (&sink != &source) sink.release();
        source.release();
    } catch (...) {
        // The caller may now free what the queued kernels use.
        executor_.device().settle();
        ram_.reset();
        if (gl_) gl_->release();
        throw;
    }
    const Result result = sink.deliver();
    ++frame_.number;
    cameras.advance();
    timings_.release = watch.lap();
    executor_.collect(timings_);
    return result;
}

void FrameRunner::check_loops(bool wait) {
    try {
        for (const auto& job : executor_.jobs()) job->check_loops(wait || !builds_.is_proven());
    } catch (const Error&) {
        builds_.fail();
        throw;
    }
    builds_.prove();
}

}  // namespace baton::runtime
