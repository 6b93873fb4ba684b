// The render loop, which takes every frame of a source through a pipeline to a sink.
// baton/media.hpp has sources and sinks for files.
#pragma once

#include <any>

#include "baton/pipeline.hpp"

namespace baton {

struct SourceFrame {
    int index = 0;  ///< Among the source's frames.
    FrameTime time{};
    Size size{};
    /// As `Settings::format` says, and good until the source's next frame. If it is null, the
    /// source's `draw` makes the frame.
    const void* pixels = nullptr;
    bool wanted = true;  ///< False for a frame that only builds up state, and goes to no sink.
    /// An interlaced frame comes twice, as a whole picture made from each field. The sink gets one
    /// result, with each field's rows from its own.
    Field field = Field::none;
    std::any metadata{};  ///< Whatever else the source has for the sink.
};

class BATON_API FrameSource {
public:
    virtual ~FrameSource() = default;
    /// Nothing after the last frame.
    virtual std::optional<SourceFrame> next() = 0;
    /// Fills the canvas, and gives the frame's camera if it has one.
    virtual std::optional<FrameCamera> draw(const Canvas& /*canvas*/, SourceFrame& /*frame*/) {
        return {};
    }
};

class BATON_API FrameSink {
public:
    virtual ~FrameSink() = default;
    /// Takes the results in order. It may give back an earlier image, whose memory is used again.
    virtual Image write(Image result, const SourceFrame& frame) = 0;
    /// Ends the output. `complete` is false if the loop was stopped early.
    virtual void finish(bool complete) = 0;
};

/// Blocks. `go_on` is called before each frame and after the last; its argument says whether a
/// frame follows. If it gives false, the loop stops and the sink is not complete.
BATON_API void render(FrameSource& source, Pipeline& pipeline, FrameSink& sink,
                      const std::function<bool(bool)>& go_on = {});

}  // namespace baton
