// Positions from depth: #include "camera.h"
#pragma once
#include "matrix.h"

// Many renderers write 0 where a ray met nothing, and a NaN arrives as 0 too.
float usable_depth(float depth) { return depth > 0.0f ? fmin(depth, 1e9f) : 1e9f; }

// The point in view space that the pixel at `uv`, from 0 to 1, shows at a linear depth. It holds
// for perspective and orthographic projections, centred or not.
float3 view_position(const mat4 projection, const float2 uv, const float depth)
{
    const float2 ndc = 2.0f * uv - 1.0f;
    const float w = projection.sf - projection.sb * depth;
    const float2 clip = ndc * w + projection.s89 * depth - projection.scd;
    const float scale = 1.0f / (projection.s0 * projection.s5 - projection.s4 * projection.s1);
    const float2 across = (float2)(clip.x * projection.s5 - clip.y * projection.s4, clip.y * projection.s0 - clip.x * projection.s1);
    return (float3)(across * scale, -depth);
}
