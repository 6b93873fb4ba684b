// Makes frames that the window does not show, for screenshots, comparisons and timing. It has a
// pipeline of its own, so the live one keeps its state and its shared textures.
#pragma once

#include "demo/scene/loaded_preset.hpp"

namespace baton::ui {

class OffscreenRenderer {
public:
    /// The live settings in that mode, with one frame in flight and no producers.
    static Settings settings_like(const Pipeline& live, const Mode& mode);

    /// Shares the live pipeline's devices and kernels. False while it compiles; throws if that
    /// fails.
    bool prepare(const Pipeline& live, const Settings& settings);
    /// Runs the chain again on what GL drew for a frame. A result is good until the next `prepare`.
    Result process(unsigned colour, Size size, std::span<const InputTexture> inputs,
                   const std::optional<FrameCamera>& camera, const FrameTime& time);
    /// Draws the scene of a live canvas again, at another size.
    Result redraw(const scene::LoadedPreset& loaded, const Canvas& drawn, const FrameTime& time,
                  Size size);

    std::optional<Pipeline> pipeline;
};

/// Draws the scene and sets its camera. The frame is given up if that throws.
std::optional<FrameCamera> draw_or_cancel(Pipeline& pipeline, const scene::LoadedPreset& loaded,
                                          const Canvas& canvas, const FrameTime& time,
                                          scene::Detail detail);

}  // namespace baton::ui
