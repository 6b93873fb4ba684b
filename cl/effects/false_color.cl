// Paints each pixel by its exposure: grey at middle grey, blue below, yellow and red above.
#include "colour.h"
#bind layer src
#bind layer !&dst
#bind parm stops float val=8 min=1 max=16  // The ramp reaches this far on each side of middle grey.
#bind ramp colours float3 val=0@0.02,0,0.06/0.15@0.03,0.02,0.6/0.3@0,0.35,0.7/0.42@0.02,0.4,0.1/0.5@0.18/0.58@0.35,0.65,0.05/0.7@1,0.75,0/0.85@0.9,0.03,0.01/1@1  // From darkest to brightest.
#alpha straight

@KERNEL
{
    const float exposure = log2(fmax(luminance(@src.xyz), 1e-20f) / 0.18f);
    @dst.set((float4)(@colours(0.5f + 0.5f * exposure / @stops), @src.w));
}
