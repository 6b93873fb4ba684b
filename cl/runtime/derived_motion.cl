// The layer `motion`, where the renderer gives none: what the camera's own move does to a still world.
#include "camera.h"
#bind layer depth float
#bind layer !&dst size=depth.res
#bind parm projection mat4 name=camera:projection
#bind parm to_last_clip mat4 name=camera:to_last_clip
#bind parm jitter float2 name=camera:jitter
#space data

@KERNEL
{
    const float2 size = convert_float2(@res);
    const float2 uv = @P.texture - @jitter / size;
    const float4 last = mat4vecmul(@to_last_clip, (float4)(view_position(@projection, uv, usable_depth(@depth)), 1.0f));
    const float2 moved = (0.5f * last.xy / last.w + 0.5f - uv) * size;
    @dst.set((float4)(last.w > 0.0f ? moved : (float2)(0.0f), 0.0f, 1.0f));
}
