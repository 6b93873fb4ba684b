// Rays from the sun, with shadows cast by the objects in front of it.
#include "camera.h"
#include "colour.h"
#include "sampling.h"
#bind layer src
#bind layer ?depth float  // Without it, anything that is bright enough shines.
#bind layer !&dst
#bind layer !&rays downscale=2
#bind parm amount float val=0.4 min=0 max=2
#bind parm length float val=0.9 min=0 max=0.99  // How much of the way to the light each pixel gathers from.
#bind parm spread float val=0.15 min=0.02 max=2 ui=log  // How much of the sky around the light shines. The picture's longer side is 2.
#bind parm threshold float val=0.2 min=0 max=4  // Only light above this makes rays.
#bind parm beyond float val=100 min=1 max=10000 ui=log  // Only what is farther than this shines.
#bind parm tint float3 val=1 ui=color
#bind parm light int choices=sun|point  // A direction in the world, which follows the camera; or a point in the picture.
#bind parm sun float3 val={-0.10, 0.105, -1.0} min=-1 max=1 when=light.sun  // Towards the sun.
#bind parm point float2 val={0, 0.3} min=-1 max=1 when=light.point
#bind parm quality int val=3 min=1 max=4  // A pixel gathers 8 samples at 1, and eight times as many at each step up.
#bind parm view mat4 name=camera:view
#bind parm projection mat4 name=camera:projection
#alpha premultiplied

// x and y are the light's place, as `@P` counts. z fades to 0 as the sun leaves the view.
float3 light_place()
{
    if (@light == @light.point) return (float3)(@point, 1.0f);
    const float3 towards = mat43vec3mul(@view, normalize(@sun));
    const float4 clip = mat4vecmul(@projection, (float4)(towards, 0.0f));
    const float2 size = convert_float2(@src.res);
    return (float3)(clip.xy / fmax(clip.w, 0.1f) * size / fmax(size.x, size.y), smoothstep(0.1f, 0.5f, clip.w));
}

float3 shining(int2 at)
{
    const bool is_sky = !@depth.bound || usable_depth(@depth.bufferIndex(same_place(at, @src.res, @depth.res))) > @beyond;
    const float3 c = fmax(@src.bufferIndex(at).xyz, 0.0f);
    const float excess = fmax(largest(c) - @threshold, 0.0f);
    // Without a limit, the sun's own disc would drown the sky around it, and flicker.
    return is_sky ? c / fmax(largest(c), 1e-6f) * (excess / (1.0f + 0.125f * excess)) : (float3)(0.0f);
}

@KERNEL sources
{
    float3 sum = (float3)(0.0f);
    for (int i = 0; i < 4; ++i) sum += shining(2 * @ixy + (int2)(i & 1, i >> 1));
    const float2 off = (@P - light_place().xy) / fmax(@spread, 1e-3f);
    @rays.set((float4)(sum * (0.25f * light_place().z / (1.0f + dot(off, off) * dot(off, off))), 0.0f));
}

// Each sample is nearer to the light than the last by the same ratio. The eight of one repeat then
// fill the gaps between those of the repeat before, and none is taken twice.
@KERNEL gather repeat(quality)
{
    const float ratio = pow(1.0f - clamp(@length, 0.0f, 0.99f), exp2(-3.0f * (float)(@Repeat + 1)));
    const float2 light = light_place().xy;
    float3 sum = (float3)(0.0f);
    float scale = 1.0f, total = 0.0f;
    for (int i = 0; i < 8; ++i) {
        // A sample's weight is the length of the ray that it stands for.
        sum += scale * @rays.imageSample(light + (@P - light) * scale).xyz;
        total += scale;
        scale *= ratio;
    }
    @rays.set((float4)(sum / total, 0.0f));
}

@KERNEL add { @dst.set((float4)(@src.xyz + @amount * @tint * @rays.xyz, @src.w)); }
