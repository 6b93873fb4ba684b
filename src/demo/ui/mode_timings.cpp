#include "demo/ui/mode_timings.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "tools/trace/recorder.hpp"

namespace baton::ui {

void ModeTimings::start() {
    *this = {};
    is_shown = is_due_ = true;
}

void ModeTimings::list_modes(const Studio& studio) {
    size_ = studio.frames.drawn_size();
    for (const ModeInfo& each : studio.live.pipeline.modes()) {
        if (!each.obstacle.empty()) continue;
        waiting_.push_back({each.mode});
        // Only where the host does not wait for the kernels can frames overlap.
        if (each.hands_over && each.mode.sync != "finish" &&
            (each.zero_copy || each.mode.route == "copy"))
            waiting_.push_back({each.mode, 3});
    }
}

std::vector<int> ModeTimings::ranks() const {
    std::vector<int> places;
    for (int i = 0, leader = 0; i < std::ssize(finished); ++i) {
        // Every two in a tie must overlap, or one wide spread would tie modes that clearly differ.
        const auto is_ahead = [&](const Entry& each) {
            return each.frame.high < finished[i].frame.low;
        };
        if (std::any_of(finished.begin() + leader, finished.begin() + i, is_ahead)) leader = i;
        places.push_back(leader + 1);
    }
    return places;
}

bool ModeTimings::time(Entry& entry, const Studio& studio) {
    constexpr double budget = 100;
    Settings settings = OffscreenRenderer::settings_like(studio.live.pipeline, entry.mode);
    settings.in_flight = entry.in_flight;
    if (!offscreen_.prepare(studio.live.pipeline, settings)) return false;

    Pipeline& pipeline = *offscreen_.pipeline;
    // Drawing the scene costs the same in every mode, and would hide their differences.
    const TimedFrame frame{size_};
    entry.frame = time_mode(pipeline, frame, budget);
    entry.latency = time_latency(pipeline, frame, 3).median;
    return true;
}

void ModeTimings::advance(Studio& studio) {
    // Which modes can run depends on the chain, so a chain that is still compiling is waited for.
    if (is_due_ && (studio.live.is_starting() || studio.live.status.building)) return;
    if (std::exchange(is_due_, false)) list_modes(studio);
    if (waiting_.empty()) return offscreen_.pipeline.reset();
    const instrument::Unrecorded unrecorded;
    Entry& entry = waiting_.front();
    try {
        if (!time(entry, studio)) return;
        finished.insert(
            std::ranges::upper_bound(finished, entry.frame.median, {},
                                     [](const Entry& each) { return each.frame.median; }),
            entry);
    } catch (const Error& error) {
        failures.push_back(fmt::format("{}: {}", entry.mode.name(), error.what()));
    }
    waiting_.pop_front();
    if (!waiting_.empty() || finished.empty()) return;
    const auto tied = std::ranges::count(ranks(), 1) - 1;
    studio.messages.tell(fmt::format("measured {} modes at {}x{}; the fastest is {}{}",
                                     finished.size(), size_.width, size_.height,
                                     finished[0].mode.name(),
                                     tied > 0 ? fmt::format(", tied with {} more", tied) : ""));
}

}  // namespace baton::ui
