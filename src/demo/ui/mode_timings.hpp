// Times the chain that is on the screen in each mode, on a pipeline of its own.
#pragma once

#include <deque>

#include "baton/measure.hpp"
#include "demo/ui/studio.hpp"

namespace baton::ui {

class ModeTimings {
public:
    /// Times are in milliseconds.
    struct Entry {
        Mode mode;
        int in_flight = 1;
        Timing frame{};
        double latency = 0;  ///< From the start of a frame's drawing until GL has its result.
    };

    void start();
    /// Times one entry, or returns at once while that compiles. Call it between frames.
    void advance(Studio& studio);
    [[nodiscard]] std::size_t left() const { return waiting_.size() + (is_due_ ? 1 : 0); }

    /// For each finished entry, its place from 1. Entries share a place if all their spreads
    /// overlap.
    [[nodiscard]] std::vector<int> ranks() const;

    bool is_shown = false;        ///< The ranking lies over the picture.
    std::vector<Entry> finished;  ///< The fastest first.
    std::vector<std::string> failures;

private:
    void list_modes(const Studio& studio);
    /// False while it compiles.
    bool time(Entry& entry, const Studio& studio);

    bool is_due_ = false;  ///< It has been started, and the modes are not yet listed.
    Size size_;
    std::deque<Entry> waiting_;
    OffscreenRenderer offscreen_;
};

}  // namespace baton::ui
