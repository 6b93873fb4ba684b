// The layer `normal`, where the renderer gives none.
#include "camera.h"
#bind layer depth float
#bind layer !&dst size=depth.res
#bind parm projection mat4 name=camera:projection
#bind parm jitter float2 name=camera:jitter
#space data

float3 point_at(int2 step)
{
    const float2 at = convert_float2(@ixy + step) + 0.5f - @jitter;
    return view_position(@projection, at / convert_float2(@res), usable_depth(@depth.bufferIndex(@ixy + step)));
}

// Towards the neighbour that is nearer in depth, so that an edge does not bend the surface behind it.
float3 tangent(float3 here, int2 step)
{
    const float3 after = point_at(step) - here;
    const float3 before = here - point_at(-step);
    const bool first = any(@ixy - step < 0);
    const bool last = any(@ixy + step >= @res);
    return normalize(first || (!last && fabs(after.z) < fabs(before.z)) ? after : before);
}

@KERNEL
{
    const float3 here = point_at((int2)(0));
    const float3 across = cross(tangent(here, (int2)(1, 0)), tangent(here, (int2)(0, 1)));
    // A projection that mirrors the picture would turn it away.
    const float side = @projection.s0 * @projection.s5 < 0.0f ? -1.0f : 1.0f;
    @dst.set((float4)(side * normalize(across), 1.0f));
}
