#include "demo/ui/darkroom.hpp"

#include "core/error.hpp"
#include "tools/trace/recorder.hpp"

namespace baton::ui {

bool has_built(Pipeline& pipeline) {
    pipeline.begin({});
    pipeline.cancel();
    if (const std::optional<std::string> failure = pipeline.take_error())
        driver_failure("{}", *failure);
    return !pipeline.status().building;
}

std::optional<FrameCamera> draw_or_cancel(Pipeline& pipeline, const scene::Show& show,
                                          const Canvas& canvas, const FrameTime& time) {
    try {
        const std::optional<FrameCamera> view = show.draw(canvas, time);
        if (view) pipeline.set_camera(*view);
        return view;
    } catch (...) {
        pipeline.cancel();
        throw;
    }
}

bool Darkroom::prepare(const Pipeline& live, const Print& print) {
    Settings settings = live.settings();
    settings.mode = live.status().mode;
    settings.deformers = {};
    settings.generator = {};
    settings.in_flight = 1;
    settings.out_format = print.format;
    settings.out_alpha = print.alpha;
    settings.background_build = true;
    if (!pipeline_)
        pipeline_ =
            std::make_unique<Pipeline>(Settings{.mode = settings.mode, .device = settings.device});
    if (pipeline_->forget_changed_files() || settings != sent_) {
        sent_ = {};
        pipeline_->configure(settings);
        sent_ = std::move(settings);
    }
    return has_built(*pipeline_);
}

Result Darkroom::develop(const Pipeline& live, const scene::Show& show, const Canvas& drawn,
                         const std::optional<FrameCamera>& camera, const FrameTime& time,
                         Size size) {
    const instrument::Unrecorded unrecorded;
    Pipeline& own = *pipeline_;
    own.copy_state(live, size);
    const bool same_size = size == drawn.size;
    for (const InputTexture& input : drawn.inputs)
        own.set_input(input.name, same_size ? input.texture : 0);
    if (same_size) {
        if (camera) own.set_camera(*camera);
        return own.process(drawn.colour, time);
    }
    // What jitters has no history at this size, so it gets a round of still frames.
    Result result;
    for (int round = own.wants_jitter() ? 1 - jitter_period : 0; round <= 0; ++round) {
        const FrameTime still{time.seconds, 0, time.index + round};
        Canvas canvas = own.begin(size, still);
        canvas.geometry = drawn.geometry;
        canvas.generated = drawn.generated;
        draw_or_cancel(own, show, canvas, still);
        result = own.end();
    }
    return result;
}

}  // namespace baton::ui
