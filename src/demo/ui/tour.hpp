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
    std::string look{};          ///< A built-in look whose effects it shows in place of the user's.
    bool starts_afresh = false;  ///< It differs in more than one way from the stop before, so the
                                 ///< two are not compared.

    [[nodiscard]] bool runs_with(const Settings& settings) const {
        return settings.mode == mode && settings.in_flight == in_flight &&
               settings.schedule == schedule;
    }
};

/// The stops that the modes allow, all on one back end if possible.
std::vector<Stop> stops_for(const std::vector<ModeInfo>& modes, const std::string& backend);

class Tour {
public:
    void start(Studio& studio);
    /// Going past the last stop ends it.
    void move(Studio& studio, int by);
    /// Call it before each frame is made. It sets the stop up, and once that has a few `recordings`
    /// for its figures, compiles the next one's kernels in the background. True while it compiles.
    bool advance(Studio& studio, std::size_t recordings);
    /// Puts back the mode, the schedule and the chain that were there before.
    void end(Studio& studio);

    [[nodiscard]] bool is_on() const { return !stops.empty(); }

    /// False while the studio still has the settings of an earlier stop.
    [[nodiscard]] bool has_entered() const { return frames_until_entry_ == 0; }
    [[nodiscard]] bool shows_a_look() const { return own_chain_.has_value(); }

    std::vector<Stop> stops;
    int position = 0;

private:
    void enter(Studio& studio);
    bool compile_ahead(const Studio& studio, std::size_t recordings);
    void restore_chain(Studio& studio);

    Settings before_;
    OffscreenRenderer ahead_;
    int frames_until_entry_ = 0;
    bool is_next_compiled_ = false;
    std::optional<Chain> own_chain_;  ///< The user's, while a stop shows a look.
};

}  // namespace baton::ui
