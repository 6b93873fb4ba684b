#include "demo/ui/offscreen.hpp"

namespace baton::ui {

std::optional<FrameCamera> draw_or_cancel(Pipeline& pipeline, const scene::LoadedPreset& loaded,
                                          const Canvas& canvas, const FrameTime& time,
                                          scene::Detail detail) {
    try {
        const std::optional<FrameCamera> view = loaded.draw(canvas, time, detail);
        if (view) pipeline.set_camera(*view);
        return view;
    } catch (...) {
        pipeline.cancel();
        throw;
    }
}

Settings OffscreenRenderer::settings_like(const Pipeline& live, const Mode& mode) {
    Settings settings = live.settings();
    if (mode.backend != live.status().mode.backend) settings.device.clear();
    settings.mode = mode;
    settings.deformers = {};
    settings.generator = {};
    settings.in_flight = 1;
    settings.time_kernels = false;
    settings.max_size = {};
    return settings;
}

bool OffscreenRenderer::prepare(const Pipeline& live, const Settings& settings) {
    // A pipeline's first settings always block, so they are the least that there can be.
    if (!pipeline)
        pipeline.emplace(Settings{.mode = settings.mode, .device = settings.device},
                         live.toolchain());
    pipeline->configure(settings);
    return !pipeline->status().building;
}

Result OffscreenRenderer::process(unsigned colour, Size size, std::span<const InputTexture> inputs,
                                  const std::optional<FrameCamera>& camera, const FrameTime& time) {
    if (camera) pipeline->set_camera(*camera);
    for (const InputTexture& input : inputs) pipeline->set_input(input.name, input.texture);
    return pipeline->process_part(colour, size, time);
}

Result OffscreenRenderer::redraw(const scene::LoadedPreset& loaded, const Canvas& drawn,
                                 const FrameTime& time, Size size) {
    Pipeline& own = *pipeline;
    for (const InputTexture& input : drawn.inputs) own.set_input(input.name, 0);
    // What jitters has no history at this size, so it gets a round of still frames.
    Result result;
    for (int round = own.wants_jitter() ? 1 - jitter_period : 0; round <= 0; ++round) {
        const FrameTime still{time.seconds, 0, time.index + round};
        Canvas canvas = own.begin(size, still);
        canvas.geometry = drawn.geometry;
        canvas.generated = drawn.generated;
        draw_or_cancel(own, loaded, canvas, still, scene::Detail::full);
        result = own.end();
    }
    return result;
}

}  // namespace baton::ui
