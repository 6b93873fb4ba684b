// An orbiting camera at one moment, for the scene's shaders and for the pipeline.
#pragma once

#include <glm/glm.hpp>

#include "baton/pipeline.hpp"
#include "baton/preset.hpp"

namespace baton::scene {

/// The block `View` in shaders/view.glsl.
struct ViewBlock {
    glm::mat4 to_clip;       ///< With the jitter.
    glm::mat4 to_last_clip;  ///< Without the jitter.
    glm::vec4 eye;           ///< w: seconds.
    glm::vec4 forward;       ///< w: 1 if the canvas holds encoded values.
    glm::vec4 right;         ///< Scaled to the frame's edge. w: 1 if there is a sun.
    glm::vec4 up;            ///< w: the frame's height.
    glm::vec4 jitter;        ///< In pixels. zw: the frame's size.
    glm::vec4 last{};        ///< x: the last frame's seconds.
};

struct Shot {
    FrameCamera view;
    ViewBlock block;
};

/// `last` is the view that motion is measured from.
Shot shot_of(const Canvas& canvas, const Camera& camera, double seconds, bool sun,
             const std::optional<FrameCamera>& last);

}  // namespace baton::scene
