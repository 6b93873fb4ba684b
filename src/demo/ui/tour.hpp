// A few stops that show the hand-over, each with one change from the last.
#pragma once

#include "demo/ui/studio.hpp"
#include "tools/trace/capture.hpp"

namespace baton::ui {

struct Stop {
    std::string title;
    std::string caption;
    Mode mode;
    double trace::Figures::* figure;  ///< The one that its change is about.
    int in_flight = 1;
    Schedule schedule{};
};

/// The stops that the modes allow, all on one back end if possible.
std::vector<Stop> stops_for(const std::vector<ModeInfo>& modes, const std::string& backend);

class Tour {
public:
    void start(Studio& studio);
    /// Going past the last stop ends it.
    void move(Studio& studio, int by);
    /// Puts back the mode and the schedule that were there before.
    void end(Studio& studio);

    [[nodiscard]] bool is_on() const { return !stops.empty(); }

    std::vector<Stop> stops;
    int position = 0;

private:
    void enter(Studio& studio) const;

    Settings before_;
};

}  // namespace baton::ui
