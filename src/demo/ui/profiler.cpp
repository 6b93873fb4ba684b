#include "demo/ui/profiler.hpp"

#include <fmt/format.h>
#include <algorithm>

namespace baton::ui {

static trace::Figures medians_of(const std::deque<Recording>& history) {
    using trace::Figures;
    Figures medians;
    for (const auto figure :
         {&Figures::frame, &Figures::latency, &Figures::drawing, &Figures::copying,
          &Figures::kernels, &Figures::gaps, &Figures::host_waits, &Figures::bytes_copied}) {
        std::vector<double> samples(history.size());
        std::ranges::transform(history, samples.begin(),
                               [&](const Recording& each) { return each.figures.*figure; });
        medians.*figure = median(samples);
    }
    return medians;
}

std::string title_of(const PipelineStatus& status, const Settings& settings) {
    return status.mode.name() +
           (settings.in_flight > 1 ? fmt::format(", {} in flight", settings.in_flight) : "") +
           (settings.schedule.fuse ? "" : ", unfused") +
           (!settings.schedule.tiles   ? ""
            : *settings.schedule.tiles ? ", tiles"
                                       : ", no tiles");
}

Profiler::Profiler(const Path& trace_file) {
    if (!trace_file.empty()) file_.emplace(trace_file);
}

void Profiler::before_frame(bool wanted) {
    const bool tracing = file_ && !file_->is_full();
    if (!is_open_ && (tracing || (wanted && !frozen && (!is_current_ || rest_.elapsed() > 400)))) {
        frames_left_ = 3 * in_flight_ + 1;
        is_open_ = true;
        is_spoilt_ = false;
    }
    recorder_.listen(frames_left_ > 0 || tracing);
}

void Profiler::after_frame(const Studio& studio, bool drew) {
    const Settings& settings = studio.live.pipeline.settings();
    const std::string title = title_of(studio.live.status, settings);
    std::string subject = fmt::format("{} {} {}", title, studio.live.status.device,
                                      studio.frames.drawn_size().area());
    for (const Step& step : settings.effects) subject += step.enabled ? step.effect : "";
    if (std::exchange(subject_, subject) != subject) {
        in_flight_ = settings.in_flight;
        is_current_ = false;
        is_spoilt_ = true;
        frames_left_ = 0;
    }
    if (!is_open_) return;
    if (drew && frames_left_ > 0) --frames_left_;
    const bool drained = recorder_.poll();
    if (frames_left_ > 0 || (!drained && !file_)) return;
    is_open_ = false;
    rest_.lap();
    trace::Capture capture = recorder_.take();
    if (file_) file_->add(capture);
    if (!is_spoilt_ && !frozen) keep(std::move(capture), title);
}

void Profiler::keep(trace::Capture capture, const std::string& title) {
    const std::vector<std::int64_t> frames = capture.whole_frames();
    if (!std::exchange(is_current_, true)) {
        kernels.clear();
        history_.clear();
    }
    if (frames.empty()) return;
    capture.derive_waits();
    for (const std::int64_t frame : frames) {
        std::size_t count = 0;
        for (const trace::Span& span : capture.spans) {
            if (span.frame != frame || span.kind != trace::Kind::kernel) continue;
            if (count < kernels.size() && kernels[count].stages != span.name) kernels.resize(count);
            if (count == kernels.size()) kernels.push_back({span.name});
            KernelTime& kernel = kernels[count++];
            kernel.bytes = span.bytes;
            kernel.samples.push_back(span.length());
            if (kernel.samples.size() > 40) kernel.samples.pop_front();
        }
        kernels.resize(count);
    }
    const trace::Figures own = capture.figures();
    history_.push_back({title, std::move(capture), own});
    if (history_.size() > 25) history_.pop_front();
    trace::Figures medians = medians_of(history_);
    // Bars from one slow frame would contradict the medians above them.
    const Recording& nearest = *std::ranges::min_element(history_, {}, [&](const Recording& each) {
        return each.capture.distance_from(medians,
                                          each.capture.shown_frame(each.figures.in_flight));
    });
    // The timeline lays out those frames by this.
    medians.in_flight = nearest.figures.in_flight;
    typical = {title, nearest.capture, medians};
}

std::string Profiler::finish() {
    if (!file_) return "";
    file_->add(recorder_.finish());
    return file_->write();
}

}  // namespace baton::ui
