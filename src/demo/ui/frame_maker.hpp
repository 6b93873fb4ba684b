// Decides whether the window needs a new frame, and makes it.
#pragma once

#include "demo/ui/live_pipeline.hpp"
#include "demo/ui/offscreen.hpp"
#include "demo/ui/playback.hpp"

namespace baton::ui {

struct ResultForm {
    Size size{};
    ImageDescription format = Format::rgba8;
    scene::Detail detail = scene::Detail::full;

    bool operator==(const ResultForm&) const = default;
};

class FrameMaker {
public:
    FrameMaker(const scene::LoadedPreset& loaded, LivePipeline& live, Playback& playback,
               Messages& messages)
        : loaded_(loaded), live_(live), playback_(playback), messages_(messages) {}

    /// Draws and processes one frame, if anything has changed. Returns true if it has.
    bool render(Size size, scene::Detail detail = scene::Detail::full);
    void ask_for_frame() { owed_ = std::max(owed_, 1); }
    /// Asks that the next frame be made in this form too, and become the result. It has to be asked
    /// again until `has_form` holds, since it may need compiling.
    void order(const ResultForm& form) { order_ = form; }

    /// The result's texture is 0 from a change of the pipeline until the next frame.
    [[nodiscard]] Result result() const {
        return seen_changes_ == live_.changes ? result_ : Result{};
    }
    /// The size and detail of the result's frame, and the result's format.
    [[nodiscard]] const ResultForm& form() const { return form_; }
    [[nodiscard]] bool has_form(const ResultForm& form) const {
        return result().texture != 0 && form_ == form;
    }
    [[nodiscard]] Size drawn_size() const { return drawn_size_; }
    /// True if further frames would be the same as the last.
    [[nodiscard]] bool is_still() const {
        return owed_ == 0 && !is_outdated() && !playback_.has_moved() && !is_animated();
    }

private:
    [[nodiscard]] bool is_animated() const;
    [[nodiscard]] bool is_outdated() const {
        return seen_changes_ != live_.changes || live_.status.building || live_.is_starting();
    }
    /// An effect that jitters needs these to smooth a picture that has come to rest.
    [[nodiscard]] int frames_to_settle() const {
        return live_.pipeline.wants_jitter() ? 2 * jitter_period : 0;
    }
    void make(Size size, scene::Detail detail, const std::optional<ResultForm>& ordered);

    const scene::LoadedPreset& loaded_;
    LivePipeline& live_;
    Playback& playback_;
    Messages& messages_;
    OffscreenRenderer offscreen_;
    Result result_;
    ResultForm form_;
    std::optional<ResultForm> order_;
    std::optional<Camera> drawn_camera_;
    Size drawn_size_;
    int seen_changes_ = 0;
    int owed_ = 1;  ///< Frames that are still to be made, even of a picture at rest.
    Stopwatch clock_;
};

}  // namespace baton::ui
