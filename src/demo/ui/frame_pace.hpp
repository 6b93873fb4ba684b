// The times of the last frames, and the size to draw at so that a slow machine keeps up.
#pragma once

#include <deque>
#include <string>

#include "core/timing.hpp"

namespace baton::ui {

struct PastFrame {
    float milliseconds = 0;
    std::string title;
};

class FramePace {
public:
    void add(PastFrame frame) {
        history.push_front(std::move(frame));
        if (history.size() > 100) history.pop_back();
    }

    /// The median of the last few frames, in milliseconds; never zero.
    [[nodiscard]] double recent_frame_time() const {
        std::vector<double> frames(std::min<std::size_t>(history.size(), 9));
        for (std::size_t i = 0; i < frames.size(); ++i) frames[i] = history[i].milliseconds;
        return std::max(median(frames), 1e-3);
    }

    /// Aims at 25 to 35 frames a second, in few steps, because a resize takes time. Below half size
    /// the picture suffers more than the motion gains, so there 17 will do.
    void adapt() {
        if (!automatic_scale || ++frames_at_scale_ < 10) return;
        const double frame = recent_frame_time();
        const bool is_struggling = render_scale < 0.5F || frame > 60;
        const double aim = is_struggling ? 48 : 34;
        if (frame > 0.8 * aim && frame < 1.2 * aim) return;
        const auto fitting =
            static_cast<float>(std::round(20 * render_scale * std::sqrt(aim / frame)) / 20);
        render_scale = std::clamp(fitting, is_struggling ? 0.2F : 0.5F, 1.0F);
        frames_at_scale_ = 0;
    }

    std::deque<PastFrame> history;  ///< The newest first.
    float render_scale = 1;
    bool automatic_scale = false;
    bool upscales = false;  ///< Dynamic resolution; without it the picture is stretched.

private:
    int frames_at_scale_ = 0;
};

}  // namespace baton::ui
