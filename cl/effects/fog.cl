// Fades distant things into a colour, by the scene's depth.
#include "camera.h"
#bind layer src
#bind layer depth float
#bind layer !&dst
#bind parm density float val=0.03 min=0.001 max=1 ui=log  // The fraction of light lost in each unit of distance.
#bind parm start float val=0 min=0 max=50  // The air is clear up to this depth.
#bind parm most float val=1 min=0 max=1  // The fog's greatest opacity; lower it to see the sky.
#bind parm colour float3 val={0.45, 0.42, 0.5} ui=color  // The fog's own light.
#alpha straight

@KERNEL
{
    const float opacity = @most * (1.0f - exp(-@density * fmax(usable_depth(@depth) - @start, 0.0f)));
    @dst.set((float4)(mix(@src.xyz, @colour, opacity), @src.w));
}
