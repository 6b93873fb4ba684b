#include "demo/ui/frame_maker.hpp"

#include "tools/trace/recorder.hpp"

namespace baton::ui {

bool FrameMaker::is_animated() const {
    return !playback_.paused && (loaded_.scene->mesh != nullptr || loaded_.scene->clip ||
                                 !loaded_.layers.clips.empty() || live_.pipeline.is_animated());
}

bool FrameMaker::render(Size size, scene::Detail detail) {
    const int in_flight = live_.base.in_flight;
    // Enough frames to show a change, whatever is in flight.
    if (is_outdated()) owed_ = 2 * in_flight + 2 + frames_to_settle();
    result_ = result();
    seen_changes_ = live_.changes;

    std::optional<ResultForm> ordered = std::exchange(order_, {});
    if (ordered) {
        Settings settings = OffscreenRenderer::settings_like(live_.pipeline, live_.status.mode);
        settings.out_format = ordered->format;
        settings.background_build = true;
        bool ready = false;
        if (!live_.is_starting())
            messages_.attempt([&] { ready = offscreen_.prepare(live_.pipeline, settings); });
        // A change of the pipeline may have deleted the texture that is on the screen.
        if (ready || form_ != ResultForm{drawn_size_, live_.base.out_format, detail})
            ask_for_frame();
        if (!ready) ordered.reset();
    }

    const double passed = std::min(clock_.lap() / 1000, 0.1);
    if (size != drawn_size_ || result_.texture == 0 || loaded_.preset.camera != drawn_camera_ ||
        playback_.has_moved())
        owed_ = std::max(owed_, in_flight + frames_to_settle());
    if (is_still()) return false;
    const FrameTime before = playback_.time;
    playback_.advance(passed, is_animated(), live_.pipeline.wants_jitter());
    if (playback_.take_jump()) {
        live_.pipeline.restart();
    } else if (playback_.clip() != nullptr && playback_.time.index == before.index && owed_ == 0) {
        return false;
    }
    owed_ = std::max(owed_ - 1, is_animated() ? frames_to_settle() : 0);
    drawn_camera_ = loaded_.preset.camera;
    drawn_size_ = size;
    return messages_.attempt(
        [&] { make(size, live_.shows_only_the_sky() ? scene::Detail::sky : detail, ordered); });
}

void FrameMaker::make(Size size, scene::Detail detail, const std::optional<ResultForm>& ordered) {
    Pipeline& pipeline = live_.pipeline;
    const FrameTime& time = playback_.time;
    pipeline.hold_state(time.step == 0);
    const Canvas canvas = pipeline.begin(size, time);
    const std::optional<FrameCamera> camera =
        draw_or_cancel(pipeline, loaded_, canvas, time, detail);
    Result other;
    if (ordered) {
        messages_.attempt([&] {
            const instrument::Unrecorded unrecorded;
            offscreen_.pipeline->copy_state(pipeline, ordered->size);
            other = ordered->size == size && ordered->detail == detail
                        ? offscreen_.process(canvas.colour, size, canvas.inputs, camera, time)
                        : offscreen_.redraw(loaded_, canvas, time, ordered->size);
        });
    }
    result_ = pipeline.end();
    form_ = other.texture != 0 ? *ordered : ResultForm{size, result_.format, detail};
    if (other.texture != 0) result_ = other;
}

}  // namespace baton::ui
