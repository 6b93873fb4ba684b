// Wall-clock time and order statistics. Times are in milliseconds.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

namespace baton {

class Stopwatch {
public:
    using Clock = std::chrono::steady_clock;

    [[nodiscard]] double elapsed() const { return Milliseconds(Clock::now() - start_).count(); }
    /// The time since the last lap.
    double lap() {
        const Clock::time_point before = start_;
        start_ = Clock::now();
        return Milliseconds(start_ - before).count();
    }

private:
    using Milliseconds = std::chrono::duration<double, std::milli>;
    Clock::time_point start_ = Clock::now();
};

/// The nearest-rank percentile, with `fraction` in 0..1. Zero if there are no samples.
inline double percentile(std::vector<double> samples, double fraction) {
    if (samples.empty()) return 0;
    std::ranges::sort(samples);
    const double rank = std::ceil(fraction * static_cast<double>(samples.size()));
    return samples[std::clamp<std::size_t>(static_cast<std::size_t>(rank), 1, samples.size()) - 1];
}

inline double median(std::vector<double> samples) {
    return percentile(std::move(samples), 0.5);
}

}  // namespace baton
