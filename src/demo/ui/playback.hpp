// The time that the window shows: playing, pausing, seeking and stepping.
#pragma once

#include <utility>

#include "demo/scene/loaded_preset.hpp"

namespace baton::ui {

class Playback {
public:
    explicit Playback(scene::LoadedPreset& loaded)
        : time{.seconds = loaded.preset.time, .index = loaded.preset.frame},
          loaded_(loaded),
          playhead_(time.seconds) {
        loaded.move_camera(time.seconds);
    }

    void seek(double seconds);
    /// Pauses, and moves by this many frames. State restarts, unless that is 1.
    void step(int frames);
    /// Sets the time of the next frame, `passed` seconds after the last. A picture that does not
    /// move keeps its time, but gets a new number if it `jitters`.
    void advance(double passed, bool moves, bool jitters);
    /// True from a seek or a step until the frame that shows it.
    [[nodiscard]] bool has_moved() const { return jumped_ || steps_on_; }
    /// True once after a seek, when state must start afresh.
    bool take_jump() { return std::exchange(jumped_, false); }
    /// Null unless the scene is a clip.
    [[nodiscard]] const video::Timeline* clip() const {
        return loaded_.scene->clip ? &loaded_.scene->clip->timeline() : nullptr;
    }

    FrameTime time;
    bool paused = false;
    bool looping = true;

private:
    /// Moves a clip on in real time, and gives the frame that is due.
    FrameTime play(const video::Timeline& clip, double step);

    scene::LoadedPreset& loaded_;
    double playhead_;  ///< In a clip, where `time` is always the start of a frame.
    bool jumped_ = false;
    bool steps_on_ = false;  ///< Though it is paused, the next frame is a step later.
};

}  // namespace baton::ui
