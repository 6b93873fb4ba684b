// The camera of one frame, as a renderer has it.
#pragma once

#include <array>
#include <optional>

#include "baton/image.hpp"

namespace baton {

struct FrameCamera {
    /// Column after column, as OpenGL and glm store it.
    using Matrix = std::array<float, 16>;
    static constexpr Matrix identity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

    /// From the world to view space: x right, y up, z towards the viewer.
    Matrix view = identity;
    /// Without the jitter. Perspective or orthographic; reversed or not; with a far plane or none.
    Matrix projection = identity;
    /// How far this frame's picture was moved, in pixels.
    std::array<float, 2> jitter{};
    /// True if clip space has z from 0 to 1. Default: as `glClipControl` stands when the frame
    /// ends.
    std::optional<bool> zero_to_one{};

    bool operator==(const FrameCamera&) const = default;
};

constexpr int jitter_period = 16;
/// Offsets within half a pixel, which repeat: Halton's sequence in bases 2 and 3.
BATON_API std::array<float, 2> jitter_offset(int frame);
/// The projection to draw with: the camera's own, moved by its jitter.
BATON_API FrameCamera::Matrix jittered_projection(const FrameCamera& camera, Size size);

}  // namespace baton
