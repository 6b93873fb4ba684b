// Times work and modes. The back end "fastest", the window and `baton bench` all use these.
#pragma once

#include "baton/pipeline.hpp"

namespace baton {

/// Milliseconds. `low` and `high` are the quickest and the slowest sample.
struct Timing {
    double median = 0;
    double low = 0;
    double high = 0;
};

/// The time of one `step`. Each sample is a batch of steps that ends with `finish`. The first step
/// is not timed, and the rest take about `budget` milliseconds.
BATON_API Timing measure(const std::function<void(int)>& step, const std::function<void()>& finish,
                         double budget = 200);

/// What the caller does in each timed frame. Without `draw`, the frame is grey.
struct TimedFrame {
    Size size{};
    std::function<void(const Canvas&, const FrameTime&)> draw{};
    std::function<void(const Result&)> use{};  ///< Gets each fresh result.
};

/// The time from one frame to the next in the pipeline's mode. The frames advance its state.
BATON_API Timing time_mode(Pipeline& pipeline, const TimedFrame& frame, double budget = 200);

/// Times from GL's own clock, which slows frames a little.
struct Latency {
    double median = 0;        ///< From the start of a frame's drawing until GL has its result.
    double interval_p99 = 0;  ///< The 99th percentile of the time between two results.
};
BATON_API Latency time_latency(Pipeline& pipeline, const TimedFrame& frame, int frames);

}  // namespace baton
