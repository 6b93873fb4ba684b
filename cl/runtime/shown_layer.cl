// Shows one layer in place of the chain's result.
#include "sampling.h"
#bind layer shown
#bind layer !&dst
#bind parm style int choices=plain|depth|normal|motion
#bind parm gain float val=1

@KERNEL
{
    float3 c = @shown.bufferIndex(pixel_at(@P.texture, @shown.res)).xyz * @gain;
    if (@style == @style.depth) c = srgb_decode((float3)(8.0f / (8.0f + fabs(c.x))));
    if (@style == @style.normal) c = srgb_decode(0.5f + 0.5f * c);
    if (@style == @style.motion) c = srgb_decode((float3)(0.5f + 0.5f * c.xy / (2.0f + fabs(c.xy)), 0.5f));
    @dst.set((float4)(c, 1.0f));
}
