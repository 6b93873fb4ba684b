// Lanes for the host, GL and the compute queue, on one clock.
#pragma once

#include "demo/ui/profiler.hpp"

namespace baton::ui {

class Timeline {
public:
    /// Across the bottom of the window, from `left`. It leaves out the pinned frames if they would
    /// reach above `top`. Returns its height.
    float draw(Profiler& profiler, float left, float top);
    void toggle_pin(const Profiler& profiler) {
        pinned = pinned.title.empty() ? profiler.typical : Recording{};
    }

    bool visible = false;
    Recording pinned;

private:
    void header(const Recording& recording, bool is_pinned);
    void lanes(const Recording& recording);
    void ruler() const;
    void follow_mouse(float left, float width);

    double fit_ = 1;  ///< The milliseconds across it when it is not zoomed.
    double zoom_ = 1;
    double offset_ = 0;
};

/// Two or three digits.
std::string format_time(double milliseconds);

}  // namespace baton::ui
