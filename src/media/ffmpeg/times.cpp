#include "media/ffmpeg/times.hpp"

#include <algorithm>

namespace baton::video {

RepairedTimes repair_times(std::span<const std::optional<std::int64_t>> stated,
                           std::int64_t usual) {
    RepairedTimes repaired;
    std::vector<std::int64_t>& ticks = repaired.ticks;
    std::int64_t shift = 0;
    std::int64_t last = 0;  // As the file has it.
    // Up to and with the frame `index`, which is due at `tick`.
    const auto reach = [&](std::int64_t index, std::int64_t tick) {
        if (ticks.empty()) ticks.push_back(tick - index * usual);
        while (std::ssize(ticks) <= index)
            ticks.push_back(
                ticks.back() +
                std::max<std::int64_t>((tick - ticks.back()) / (index + 1 - std::ssize(ticks)), 1));
    };
    const auto expected = [&](std::int64_t index) {
        return ticks.empty() ? index * usual
                             : ticks.back() + (index + 1 - std::ssize(ticks)) * usual;
    };
    for (std::int64_t i = 0; i < std::ssize(stated); ++i) {
        const std::optional<std::int64_t>& time = stated[i];
        if (!time) continue;
        if (!ticks.empty() && *time < last - 2 * usual) {
            shift = repaired.joins.emplace_back(expected(i) - *time);
        } else if (!ticks.empty() && *time <= last) {
            repaired.repeats = true;
            continue;
        }
        last = *time;
        reach(i, last + shift);
    }
    reach(std::ssize(stated), expected(std::ssize(stated)));
    return repaired;
}

}  // namespace baton::video
