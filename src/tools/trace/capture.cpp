#include "tools/trace/capture.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "core/timing.hpp"

namespace baton::trace {
namespace {

/// Shorter idle times are those between any two launches.
constexpr double least_gap = 0.015;
/// An idle GPU starts on a command sooner than this.
constexpr double least_hold = 0.1;

/// One frame's figures, and where it lies.
struct Tally {
    Figures figures;
    double start = INFINITY;
    double end = -INFINITY;
};

}  // namespace

void Capture::add_wait_for(const Span& work, double called) {
    if (work.start > work.queued || work.start - called < least_hold) return;
    spans.push_back({.name = "waits for GL",
                     .frame = work.frame,
                     .start = called,
                     .end = work.start,
                     .depth = work.depth});
}

void Capture::derive_waits() {
    std::vector<Span> work;
    std::ranges::copy_if(spans, std::back_inserter(work), &Span::is_work);
    std::ranges::sort(work, {}, &Span::start);
    std::map<Lane, double> busy_until;
    for (const Span& next : work) {
        const Lane other = next.lane == Lane::gl ? Lane::device : Lane::gl;
        const auto own = busy_until.find(next.lane);
        if (own != busy_until.end() && busy_until.contains(other) &&
            busy_until[other] > own->second) {
            const double ready = std::max(own->second, next.queued);
            const double free =
                std::clamp(busy_until[other], std::min(ready, next.start), next.start);
            if (free - ready > least_gap)
                spans.push_back({next.lane, Kind::wait,
                                 other == Lane::gl ? "waits for GL" : "waits for the kernels",
                                 next.frame, ready, free});
            if (next.start - free > least_gap)
                spans.push_back({next.lane, Kind::gap, one_gpu ? "context switch" : "waking up",
                                 next.frame, free, next.start});
        }
        busy_until[next.lane] = next.end;
        busy_until.try_emplace(other, -INFINITY);
    }
}

std::vector<std::int64_t> Capture::whole_frames() const {
    std::vector<std::int64_t> frames;
    std::int64_t first = INT64_MAX;
    for (const Span& span : spans) {
        if (span.kind == Kind::draw) first = std::min(first, span.frame);
        if (span.name == "take back" && span.frame >= first &&
            (frames.empty() || span.frame > frames.back()))
            frames.push_back(span.frame);
    }
    return frames;
}

static std::map<std::int64_t, Tally> tallies_of(const std::vector<Span>& spans) {
    std::map<std::int64_t, Tally> tallies;
    for (const Span& span : spans) {
        Tally& tally = tallies[span.frame];
        Figures& sums = tally.figures;
        if (span.is_work()) {
            tally.start = std::min(tally.start, span.start);
            tally.end = std::max(tally.end, span.end);
        }
        if (span.kind == Kind::copy) sums.bytes_copied += static_cast<double>(span.bytes);
        if (span.kind == Kind::copy) sums.copying += span.length();
        if (span.kind == Kind::kernel) sums.kernels += span.length();
        if (span.kind == Kind::gap) sums.gaps += span.length();
        if (span.kind == Kind::wait && span.lane == Lane::host) sums.host_waits += span.length();
        if (span.lane == Lane::gl && (span.kind == Kind::draw || span.kind == Kind::present))
            sums.drawing += span.length();
    }
    return tallies;
}

std::int64_t Capture::shown_frame(double in_flight) const {
    const std::vector<std::int64_t> frames = whole_frames();
    const auto depth = static_cast<std::size_t>(std::max(in_flight, 1.0));
    return frames.at(std::min(frames.size() - std::min(depth, frames.size()), depth));
}

double Capture::distance_from(const Figures& medians, std::int64_t frame) const {
    const Figures own = tallies_of(spans)[frame].figures;
    double distance = 0;
    for (const auto bars :
         {&Figures::drawing, &Figures::copying, &Figures::kernels, &Figures::gaps})
        distance += std::abs(own.*bars - medians.*bars);
    return distance;
}

Figures Capture::figures() const {
    std::map<std::int64_t, Tally> tallies = tallies_of(spans);
    const std::vector<std::int64_t> frames = whole_frames();
    if (frames.empty()) return {};
    for (const std::int64_t frame : frames) {
        Tally& tally = tallies[frame];
        tally.figures.latency = tally.end - tally.start;
        for (auto each = tallies.find(frame);
             each != tallies.end() && each->second.start < tally.end; ++each)
            ++tally.figures.in_flight;
    }
    Figures result;
    for (const auto member :
         {&Figures::latency, &Figures::drawing, &Figures::copying, &Figures::kernels,
          &Figures::host_waits, &Figures::bytes_copied, &Figures::in_flight}) {
        std::vector<double> samples(frames.size());
        std::ranges::transform(frames, samples.begin(),
                               [&](std::int64_t frame) { return tallies[frame].figures.*member; });
        result.*member = median(samples);
    }
    // Frames in flight go in batches, and share their gaps, so these two are means.
    const auto count = static_cast<double>(frames.size());
    for (const std::int64_t frame : frames) result.gaps += tallies[frame].figures.gaps / count;
    result.frame = count < 2 ? result.latency
                             : (tallies[frames.back()].end - tallies[frames[0]].end) / (count - 1);
    return result;
}

std::string Capture::lane_name(Lane lane) const {
    return lane == Lane::host ? "host"
           : lane == Lane::gl ? "OpenGL"
           : queue.empty()    ? "compute"
                              : queue;
}

std::string chrome_json(const Capture& capture) {
    using Json = nlohmann::ordered_json;
    constexpr std::array kinds{"draw",    "copy", "acquire", "launch", "kernel",
                               "release", "wait", "present", "gap"};
    std::string events;
    const auto add = [&](const Json& event) {
        events += (events.empty() ? "" : ",\n") +
                  event.dump(-1, ' ', false, Json::error_handler_t::replace);
    };
    for (const Lane lane : {Lane::host, Lane::gl, Lane::device})
        add({{"name", "thread_name"},
             {"ph", "M"},
             {"pid", 1},
             {"tid", static_cast<int>(lane) + 1},
             {"args", {{"name", capture.lane_name(lane)}}}});
    const auto microseconds = [](double milliseconds) {
        return std::round(milliseconds * 1e6) / 1e3;
    };
    for (const Span& span : capture.spans) {
        const std::string way = span.kind != Kind::copy ? ""
                                : span.inbound          ? "copy to "
                                                        : "copy from ";
        add({{"name", way + span.name},
             {"cat", kinds.at(static_cast<std::size_t>(span.kind))},
             {"ph", "X"},
             {"ts", microseconds(span.start)},
             {"dur", microseconds(span.length())},
             {"pid", 1},
             {"tid", static_cast<int>(span.lane) + 1},
             {"args", {{"frame", span.frame}, {"bytes", span.bytes}}}});
    }
    const Json other{{"clock_error_us", microseconds(capture.clock_error)}};
    return R"({"displayTimeUnit": "ms", "otherData": )" + other.dump() + ", \"traceEvents\": [\n" +
           events + "\n]}\n";
}

}  // namespace baton::trace
