// Gives every frame a time of its own, where a file does not.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace baton::video {

struct RepairedTimes {
    std::vector<std::int64_t> ticks{};  ///< They rise: one for each frame, and then the end.
    /// What is added to the file's times from each place where they start again.
    std::vector<std::int64_t> joins{};
    bool repeats = false;
};

/// `stated` has the frames in the order of showing. One whose time is missing, or no later than the
/// last one's, goes evenly between its neighbours. `usual` is a frame's length.
RepairedTimes repair_times(std::span<const std::optional<std::int64_t>> stated, std::int64_t usual);

}  // namespace baton::video
