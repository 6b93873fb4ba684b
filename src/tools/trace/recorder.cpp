#include "tools/trace/recorder.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::trace {

Recorder::Recorder(bool has_gl) {
    if (has_gl) gl_.emplace(host_);
}

void Recorder::listen(bool on) {
    if (on && gl_) {
        tap_gl_calls();
        gl_->follow();
    }
    if (on || instrument::listener == this) instrument::listener = on ? this : nullptr;
}

double Recorder::drift_of(const compute::Device& device) const {
    return gl_ && device.info().runs_gl ? gl_->drift : 0;
}

void Recorder::frame(std::int64_t number, const std::shared_ptr<compute::Device>& device) {
    frame_ = number;
    device_ = device;
    const bool in_gl = gl_ && device->info().gl;
    capture_.queue = in_gl                          ? ""
                     : device->language() == "cuda" ? "CUDA"
                     : device->info().gl            ? "GLSL"
                                                    : "OpenCL";
    capture_.one_gpu = device->info().runs_gl && !device->info().cpu;
    if (in_gl) return;
    std::shared_ptr<DeviceClock>& clock = clocks_[device.get()];
    if (!clock) {
        // Else the device would wait for its turn on the GPU.
        if (gl_) glFinish();
        clock = std::make_shared<DeviceClock>(device, host_, drift_of(*device));
    }
    capture_.clock_error = clock->error;
}

compute::Timer* Recorder::open(const instrument::Work& work) {
    const bool inbound = !open_.empty() && open_[0]->span.kind == Kind::acquire;
    Pending& next =
        *open_.emplace_back(&pending_.emplace_back(Pending{{.lane = work.lane,
                                                            .kind = work.kind,
                                                            .name = std::string(work.name),
                                                            .frame = frame_,
                                                            .start = host_.elapsed(),
                                                            .bytes = work.bytes,
                                                            .depth = static_cast<int>(open_.size()),
                                                            .inbound = inbound}}));
    if (work.lane == Lane::device && !clocks_.contains(device_.get())) next.span.lane = Lane::gl;
    if (next.span.lane == Lane::gl) next.stamps[0] = gl_.value().stamp();
    if (next.span.lane != Lane::device) return nullptr;
    next.clock = clocks_[device_.get()];
    next.timer = next.clock->timer();
    if (work.kind == Kind::kernel) return next.timer.get();
    next.timer->start();
    return nullptr;
}

void Recorder::close() {
    Pending& last = *open_.back();
    open_.pop_back();
    if (last.span.lane == Lane::gl) last.stamps[1] = gl_->stamp();
    try {
        if (last.timer && last.span.kind != Kind::kernel) last.timer->stop();
    } catch (const Error&) {
        // The device has failed, which the frame's next call will say.
        last.timer.reset();
    }
    if (std::uncaught_exceptions() > 0) last.timer.reset();
    last.span.queued = last.span.end = host_.elapsed();
    last.closed = true;
}

void Recorder::call(std::string_view function) {
    if (open_.empty() || open_[0]->span.lane != Lane::host ||
        open_[0]->span.kind == Kind::present || function.starts_with("a timer's") ||
        is_one_of(function, "cudaSetDevice clSetKernelArg"))
        return;
    const std::string& phase = open_[0]->span.name;
    std::vector<Calls>& calls = capture_.calls;
    // Launches alternate between a few functions, so those are counted over the whole phase.
    for (auto each = calls.rbegin();
         each != calls.rend() && each->phase == phase && each->frame == frame_; ++each) {
        if (each->function == function) return static_cast<void>(++each->count);
        if (open_[0]->span.kind != Kind::launch) break;
    }
    calls.push_back({frame_, phase, std::string(function)});
}

bool Recorder::poll() {
    for (; !pending_.empty() && pending_.front().closed; pending_.pop_front()) {
        Pending& next = pending_.front();
        Span& span = next.span;
        if (next.timer ? !next.timer->ready()
                       : next.stamps[1] && !GlClock::is_ready(next.stamps[1]))
            break;
        if (span.lane == Lane::device && !next.timer) continue;
        if (next.timer) {
            const auto [start, end] =
                next.clock->read(std::move(next.timer), span.start, drift_of(next.clock->device()));
            span.start = start;
            span.end = end;
        } else if (span.lane == Lane::gl) {
            // The host's part in it is to issue the commands.
            if (span.depth == 0) capture_.spans.emplace_back(span).lane = Lane::host;
            const double called = span.start;
            span.start = gl_->read(std::move(next.stamps[0]));
            span.end =
                std::max(gl_->read(std::move(next.stamps[1])) - gl_->stamp_cost(), span.start);
            if (span.depth > 0) capture_.add_wait_for(span, called);
        }
        capture_.spans.push_back(std::move(span));
    }
    return pending_.empty();
}

Capture Recorder::take() {
    Capture taken = std::exchange(capture_, {.queue = capture_.queue, .one_gpu = capture_.one_gpu});
    if (gl_) taken.clock_error += gl_->error;
    return taken;
}

Capture Recorder::finish() {
    listen(false);
    if (gl_) glFinish();
    if (device_) device_->finish();
    poll();
    return take();
}

TraceFile::TraceFile(Path path) : path_(std::move(path)) {
    std::error_code unknown;
    const Path folder = std::filesystem::absolute(path_).parent_path();
    if (path_.extension() != ".json") bad_usage("--trace: {} must end in .json", path_.string());
    if (!std::filesystem::is_directory(folder, unknown))
        bad_input("--trace: there is no folder {}", folder.string());
}

void TraceFile::add(const Capture& capture) {
    if (is_full()) return;
    all_.spans.insert(all_.spans.end(), capture.spans.begin(), capture.spans.end());
    if (!capture.queue.empty() && all_.queue.find(capture.queue) == std::string::npos)
        all_.queue += (all_.queue.empty() ? "" : ", ") + capture.queue;
    all_.one_gpu |= capture.one_gpu;
    all_.clock_error = std::max(all_.clock_error, capture.clock_error);
}

std::string TraceFile::write() {
    const bool cut = is_full();
    all_.derive_waits();
    write_file(path_, chrome_json(all_));
    return fmt::format(
        "saved {}{}", path_.string(),
        cut ? fmt::format(", which ends at the limit of {} events", most_spans) : "");
}

}  // namespace baton::trace
