#include "demo/ui/playback.hpp"

#include <algorithm>

namespace baton::ui {

FrameTime Playback::play(const video::Timeline& clip, double step) {
    playhead_ += step;
    if (step > 0 && playhead_ >= clip.seconds(clip.count())) {
        const bool at_end = time.index == clip.number(clip.count() - 1);
        if (at_end && looping) seek(0);
        paused = at_end && !looping;
    }
    const int index = clip.index_at(playhead_);
    const double seconds = clip.seconds(index);
    return {seconds, std::max(seconds - time.seconds, 0.0), clip.number(index)};
}

void Playback::step(int frames) {
    paused = true;
    const video::Timeline* clip = this->clip();
    const double seconds =
        clip != nullptr
            ? clip->seconds(std::clamp(clip->index_at(playhead_) + frames, 0, clip->count() - 1))
            : std::max(time.seconds + frames / 60.0, 0.0);
    if (frames != 1) return seek(seconds);
    // The next frame follows from this one, so state goes on.
    if (clip != nullptr && clip->index_at(playhead_) + 1 == clip->count()) return;
    playhead_ = seconds;
    steps_on_ = true;
}

void Playback::seek(double seconds) {
    playhead_ = time.seconds = seconds;
    loaded_.move_camera(seconds);
    jumped_ = true;
}

void Playback::advance(double passed, bool moves, bool jitters) {
    const bool steps = std::exchange(steps_on_, false);
    if (clip() != nullptr) {
        time = play(*clip(), paused ? 0 : passed);
    } else if (moves || steps) {
        if (steps) passed = 1 / 60.0;
        time = {time.seconds + passed, passed, time.index + 1};
        loaded_.move_camera(time.seconds);
    } else {
        time = {time.seconds, 0, time.index + (jitters ? 1 : 0)};
    }
}

}  // namespace baton::ui
