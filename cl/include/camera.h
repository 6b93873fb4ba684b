// Positions from depth. Bind the matrices as in `#bind parm projection mat4
// name=camera:projection`.
#pragma once
#include "matrix.h"

// The point in view space that the pixel at `uv`, from 0 to 1, shows at a linear depth. It holds
// for perspective and orthographic projections, centred or not.
float3 view_position(const mat4 projection, const float2 uv, const float depth) {
    const float2 ndc = 2.0f * uv - 1.0f;
    const float w = projection.sf - projection.sb * depth;
    const float2 clip = ndc * w + projection.s89 * depth - projection.scd;
    const float scale = 1.0f / (projection.s0 * projection.s5 - projection.s4 * projection.s1);
    return (float3)((float2)(clip.x * projection.s5 - clip.y * projection.s4,
                             clip.y * projection.s0 - clip.x * projection.s1) *
                        scale,
                    -depth);
}
