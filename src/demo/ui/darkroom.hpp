// Makes one frame again, larger or in another format, on a pipeline of its own. The live one keeps
// its state and its shared textures.
#pragma once

#include "demo/scene/show.hpp"

namespace baton::ui {

struct Print {
    Size size{};
    Format format = Format::rgba8;
    std::optional<Alpha> alpha = Alpha::straight;

    bool operator==(const Print&) const = default;
};

class Darkroom {
public:
    /// False while it compiles.
    bool prepare(const Pipeline& live, const Print& print);
    /// Between the live frame's drawing and its end. The result is good until the next `prepare`.
    Result develop(const Pipeline& live, const scene::Show& show, const Canvas& drawn,
                   const std::optional<FrameCamera>& camera, const FrameTime& time, Size size);

private:
    std::unique_ptr<Pipeline> pipeline_;
    Settings sent_;
};

/// Takes up a background build that has finished. False while it goes on; throws if it failed.
bool has_built(Pipeline& pipeline);
/// Draws the show and sets its camera. The frame is given up if that throws.
std::optional<FrameCamera> draw_or_cancel(Pipeline& pipeline, const scene::Show& show,
                                          const Canvas& canvas, const FrameTime& time);

}  // namespace baton::ui
