#include "demo/ui/race.hpp"

#include "core/error.hpp"
#include "tools/trace/recorder.hpp"

namespace baton::ui {

void Race::start(const Studio& studio) {
    *this = {};
    settings_ = studio.pipeline.settings();
    size_ = studio.drawn_size();
    for (const ModeInfo& each : studio.pipeline.modes()) {
        if (!each.obstacle.empty()) continue;
        waiting_.push_back({each.mode});
        // Only where the host does not wait for the kernels can frames overlap.
        if (each.hands_over && each.mode.sync != "finish" &&
            (each.zero_copy || each.mode.route == "copy"))
            waiting_.push_back({each.mode, 3});
    }
}

bool Race::time(Entry& entry, const Studio& studio) {
    if (!std::exchange(configured_, true)) {
        Settings settings = settings_;
        settings.mode = entry.mode;
        settings.in_flight = entry.in_flight;
        if (entry.mode.backend != studio.status.mode.backend) settings.device.clear();
        if (pipeline_) pipeline_->configure(settings);
        if (!pipeline_) pipeline_ = std::make_unique<Pipeline>(settings);
    }
    if (!has_built(*pipeline_)) return false;

    const Stopwatch host;
    trace::GlClock clock(host);
    clock.follow();
    std::vector<gl::Query> starts;
    std::vector<gl::Query> ends;
    // The first rounds allocate, and fill the pipe.
    const auto unsettled = static_cast<std::size_t>(entry.in_flight) + 1;
    for (int index = 0;
         ends.size() < unsettled + 3 * entry.in_flight || (host.elapsed() < 120 && index < 60);
         ++index) {
        const FrameTime time{studio.time.seconds + index / 60.0, 1 / 60.0, index};
        const Canvas canvas = pipeline_->begin(size_, time);
        starts.push_back(clock.stamp());
        // llvmpipe would give the stamp the time at which the drawing after it ends.
        if (studio.status.cpu) glFlush();
        draw_or_cancel(*pipeline_, studio.show, canvas, time);
        if (pipeline_->end().fresh) ends.push_back(clock.stamp());
        glFlush();
    }
    while (pipeline_->drain()) {
    }
    std::vector<double> times;
    std::vector<double> latencies;
    for (std::size_t i = unsettled - 1; i < ends.size(); ++i) {
        times.push_back(clock.read(std::move(ends[i])));
        latencies.push_back(times.back() - clock.read(std::move(starts[i])));
    }
    entry.frame = (times.back() - times[0]) / static_cast<double>(times.size() - 1);
    entry.latency = median(latencies);
    return true;
}

void Race::advance(Studio& studio) {
    if (waiting_.empty()) return pipeline_.reset();
    const instrument::Unrecorded unrecorded;
    Entry& entry = waiting_.front();
    try {
        if (!time(entry, studio)) return;
        finished.insert(std::ranges::upper_bound(finished, entry.frame, {}, &Entry::frame), entry);
    } catch (const Error& error) {
        failures.push_back(fmt::format("{}: {}", entry.mode.name(), error.what()));
    }
    waiting_.pop_front();
    configured_ = false;
    if (waiting_.empty() && !finished.empty())
        studio.tell(fmt::format("measured {} modes at {}x{}; the fastest is {}", finished.size(),
                                size_.width, size_.height, finished[0].mode.name()));
}

}  // namespace baton::ui
