// Film grain, strongest in the middle tones and new in each frame. Put it after tonemap.
#include "noise.h"
#bind layer src
#bind layer !&dst
#bind parm amount float val=0.04 min=0 max=0.3  // The largest change of a middle tone.
#bind parm size float val=1 min=1 max=6  // In pixels.
#bind parm seed int val=0 min=0 max=9999  // Another number gives other grain.
#space display
#alpha straight

@KERNEL
{
    const uint seed = (uint)@seed * 7919u + (uint)@Frame;
    float n;
    if (@size <= 1.0f) {
        // The difference of two uniform numbers, which favours small changes.
        const uint bits = hash3((int3)(@ixy, 0), seed);
        n = (float)((int)(bits >> 16) - (int)(bits & 65535u)) * 0x1p-16f;
    } else {
        n = value_noise((float3)(convert_float2(@ixy) * native_recip(@size), 0.0f), seed);
    }
    const float3 tone = clamp(@src.xyz, 0.0f, 1.0f);
    @dst.set((float4)(@src.xyz + (4.0f * @amount * n) * (tone - tone * tone), @src.w));
}
