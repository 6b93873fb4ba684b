// Frames at the window's full size, for a picture at rest and for screenshots.
#pragma once

#include "core/format.hpp"
#include "demo/ui/app.hpp"
#include "demo/ui/screenshots.hpp"
#include "device/gl/context.hpp"

namespace baton::ui {

class FullFrames {
public:
    /// `window` is the size of the window's framebuffer, as it changes.
    FullFrames(App& app, const Size& window) : app_(app), size_(window) {}

    /// The form of the frames that follow each other in the window.
    [[nodiscard]] ResultForm live_form() const {
        const FramePace& pace = app_.pace;
        const bool is_quick = is_software_ && studio_.loaded.scene->mesh &&
                              (pace.automatic_scale || pace.render_scale < 1);
        return {frame_size(pace.render_scale), studio_.live.base.out_format,
                is_quick ? scene::Detail::quick : scene::Detail::full};
    }

    /// A picture that has come to rest is made once more, at full size.
    [[nodiscard]] bool wants_refining() const {
        return studio_.playback.paused && studio_.frames.is_still() &&
               studio_.messages.error.empty() && !app_.profiler.needs_frames() &&
               app_.viewer.view != Viewer::View::difference &&
               !studio_.frames.has_form(full_size());
    }

    /// Before a frame is made, asks for any other form of it.
    void order() {
        const std::optional<ResultForm> form = shot_form();
        if (form && (!studio_.frames.has_form(*form) || !studio_.frames.is_still()) &&
            *form != live_form())
            studio_.frames.order(*form);
        if (!form && wants_refining()) studio_.frames.order(full_size());
    }

    void take_screenshot(bool failed) {
        const Result result = studio_.frames.result();
        const std::optional<ResultForm> form = shot_form();
        if (failed && form) app_.switches.shot = Shot::none;
        if (app_.switches.shot == Shot::none || (form && !studio_.frames.has_form(*form))) return;
        media::Target target = form ? shot_target() : media::Target{};
        app_.switches.shot = Shot::none;
        studio_.messages.attempt([&] {
            target.preset = spell_preset(snapshot(studio_), "");
            if (!form) return screenshots_.take(0, Format::rgba8, size_, target, false);
            screenshots_.take(result.texture, result.format, result.size, target,
                              studio_.live.pipeline.settings().format.alpha != Alpha::none);
        });
    }

    void collect_screenshots() {
        studio_.messages.attempt([&] {
            const std::optional<Path> path = screenshots_.poll();
            if (path) studio_.messages.tell("saved " + path->string());
            if (path && path->extension() == ".png") app_.last_screenshot = *path;
            if (const auto recorded = app_.recorder.poll()) studio_.messages.tell(*recorded);
        });
    }

    [[nodiscard]] bool is_saving() const { return screenshots_.busy(); }

private:
    [[nodiscard]] Size frame_size(float scale) const {
        if (!studio_.loaded.scene->mesh) return studio_.loaded.preset.size.value_or(size_);
        const auto scaled = [&](int side) {
            return std::max(static_cast<int>(static_cast<float>(side) * scale), 1);
        };
        return {scaled(size_.width), scaled(size_.height)};
    }

    [[nodiscard]] media::Target shot_target() const {
        const scene::LoadedPreset& loaded = studio_.loaded;
        // It holds what the window shows, so it takes no colour space and no metadata from the
        // file.
        const media::Origin& origin = loaded.scene->origin;
        return media::target_for(app_.switches.shot == Shot::linear ? "shot.exr" : "shot.png", {},
                                 {.bits = origin.bits, .exr = origin.exr, .aspect = origin.aspect},
                                 loaded.preset.format.value());
    }

    [[nodiscard]] ResultForm full_size() const {
        return {frame_size(1), studio_.live.base.out_format};
    }

    /// A screenshot is of a frame at full size, and as its file holds it.
    [[nodiscard]] std::optional<ResultForm> shot_form() const {
        if (app_.switches.shot != Shot::picture && app_.switches.shot != Shot::linear) return {};
        const media::Target target = shot_target();
        ImageDescription format = studio_.live.base.out_format;
        // The window shows this frame too, so it must be a texture.
        if (is_normalised(format))
            format =
                fits_texture(target.format) ? target.format : ImageDescription(Format::rgba32f);
        format.alpha = target.format.alpha;
        return ResultForm{frame_size(1), format};
    }

    App& app_;
    Studio& studio_ = app_.studio;
    const Size& size_;
    bool is_software_ = gl::attach().software;
    Screenshots screenshots_;
};

}  // namespace baton::ui
