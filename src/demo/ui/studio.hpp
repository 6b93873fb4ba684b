// What the window shows, and the edits that can be made to it. It knows nothing of ImGui or GLFW.
#pragma once

#include <set>

#include "core/timing.hpp"
#include "demo/scene/show.hpp"
#include "demo/ui/darkroom.hpp"
#include "demo/ui/edits.hpp"
#include "demo/ui/live.hpp"

namespace baton::ui {

/// Whatever their values.
bool same_steps(const Chain& a, const Chain& b);

class Studio {
public:
    explicit Studio(const Start& start);

    /// Call it after each frame has reached the screen. Throws if the settings cannot run.
    void start_compiling();

    /// Runs `action`. An error is shown and logged, and false is returned.
    bool attempt(const std::function<void()>& action);
    void tell(const std::string& message);
    void log(const std::string& line) const { log_(line); }

    /// Gives the pipeline whatever has been edited. `settled` says that no drag is going on, so
    /// that the edit can become one step of undo.
    void apply(bool settled);
    /// Picks up saved files and finished builds.
    void poll();
    /// Draws and processes one frame, if anything has changed. Returns true if it has.
    bool render(Size size);
    void ask_for_frame() { frames_owed_ = std::max(frames_owed_, 1); }
    /// Asks that the next frame be made in this form too, and become `result`. It has to be asked
    /// again until `is_print` holds, since it may need compiling.
    void order(const Print& print) { order_ = print; }
    [[nodiscard]] bool is_print(const Print& print) const;
    [[nodiscard]] Size drawn_size() const { return drawn_size_; }
    /// The scene is shown plain, until the first kernels have compiled.
    [[nodiscard]] bool is_starting() const { return starting_; }
    /// True if further frames would be the same as the last.
    [[nodiscard]] bool is_still() const { return frames_owed_ == 0 && !is_animated(); }

    /// A picture, clip, model, preset, effect or LUT; or a folder, whose effects go on the shelf.
    void open(const Path& file);
    /// False if it has failed.
    bool use_preset(const std::string& reference);
    void use_scene(const std::string& name);
    void undo(bool again) { edits.undo(show.preset, again); }
    /// Gives the depth at a place in the result, from 0 to 1, to each parameter with `ui=depth`.
    void focus_at(double u, double v);
    /// Gives the mouse, in the result's pixels, to each parameter with `ui=mouse`. False if there
    /// is none.
    bool drag_mouse(const std::array<double, 4>& mouse);
    void seek(double seconds);
    /// Pauses, and moves by this many frames. State restarts, unless that is 1.
    void step(int frames);
    /// Null unless the scene is a clip.
    [[nodiscard]] const video::Timeline* timeline() const {
        return show.scene->clip ? &show.scene->clip->timeline() : nullptr;
    }
    /// Everything that `baton render` needs to make the last frame again.
    [[nodiscard]] Preset snapshot() const;
    /// The same with the chains as they have been edited, even if those do not run yet.
    [[nodiscard]] Preset as_edited() const;

    /// The nearest mode that has `value` as its `part`, and is not known to fail. The obstacle is
    /// set if there is none.
    Mode mode_with(std::string Mode::* part, const std::string& value, std::string& obstacle);
    std::vector<std::string> names_of(std::string Mode::* part);
    void cycle(std::string Mode::* part);

    scene::Show show;
    Edits edits{show.preset};
    Settings base;  ///< The mode, device, schedule and frames in flight.
    Pipeline pipeline;
    Status status;
    Result result;
    FrameTime time;
    std::set<std::string> shelf;  ///< Effect files that the panel offers beside the built-in ones.
    bool paused = false;
    bool looping = true;
    std::string error;
    int errors = 0;  ///< How many attempts have failed.
    std::string notice;
    Stopwatch notice_age;
    Stopwatch build_age;

private:
    [[nodiscard]] bool is_animated() const;
    /// Asks for enough frames to show a change, whatever is in flight.
    void redraw() { frames_owed_ = 2 * base.in_flight + 2 + frames_to_settle(); }
    /// An effect that jitters needs these to smooth a picture that has come to rest.
    [[nodiscard]] int frames_to_settle() const {
        return pipeline.wants_jitter() ? 2 * jitter_period : 0;
    }
    /// Moves a clip on in real time, and gives the frame that is due.
    FrameTime play(const video::Timeline& clip, double step);
    void replace_show(scene::Show next);

    std::function<void(std::string_view)> log_;
    Settings sent_;
    std::optional<Camera> drawn_camera_;
    Size drawn_size_;
    Darkroom darkroom_;
    std::optional<Print> order_;
    Print form_;  ///< Of `result`.
    bool starting_;
    int frames_shown_ = 0;  ///< While it is starting.
    int frames_owed_ = 1;
    bool steps_on_ = false;  ///< Though it is paused, the next frame is a step later.
    double playhead_;        ///< In a clip, where `time` is always the start of a frame.
    Stopwatch clock_;
    Stopwatch since_poll_;
};

}  // namespace baton::ui
