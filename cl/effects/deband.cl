// Smooths the steps in gradients that had too few bits, and leaves detail alone. Follow it with dither.
#include "colour.h"
#bind layer src
#bind layer !&shown  // The frame, encoded once and not for each tap. It is scaled to 0..255, so that a half holds each 8-bit level exactly.
#bind layer blue_noise float border=WRAP
#bind layer !&dst
#bind parm threshold float val=3 min=0 max=16  // The largest difference that counts as a band, in steps of 255.
#bind parm radius float val=0.04 min=0 max=0.2  // As a fraction of the picture's height. Match it to the bands' width.
#space display
#alpha straight

#define PAIRS 8

// The picture is mirrored at its edges. Once is enough, and takes no division as `border=MIRROR` does.
float3 tap(int2 at)
{
    const int2 inward = max(at, -1 - at);
    return @shown.bufferIndex(min(inward, 2 * @res - 1 - inward)).xyz;
}

@KERNEL encode { @shown.set((float4)(255.0f * @src.xyz, @src.w)); }

@KERNEL smooth
{
    // Opposite pixels average to the centre's true value on any slope. The pairs lie on a spiral
    // that is turned differently for each run of eight pixels in a row, so what error is left is a
    // fine noise. A run's taps then share their lines of the cache, which decides the speed.
    const float noise = @blue_noise.bufferIndex((int2)(@ix >> 3, @iy));
    float2 way = (float2)(native_cos(M_PI_F * noise), native_sin(M_PI_F * noise));
    const float3 centre = @shown.xyz;
    const float limit = @threshold;
    float3 change = (float3)(0.0f);
    float total = 1.0f;
    for (int i = 0; i < PAIRS; ++i) {
        const int2 step = convert_int2_rte(way * (@radius * (float)@yres / PAIRS * ((float)i + 0.5f + noise)));
        const float3 ahead = tap(@ixy + step) - centre;
        const float3 behind = tap(@ixy - step) - centre;
        const float gap = largest(fmax(fabs(ahead), fabs(behind)));
        const float weight = clamp((limit - gap) * (4.0f / fmax(limit, 1e-9f)) + 1.0f, 0.0f, 1.0f);
        change += weight * (ahead + behind);
        total += 2.0f * weight;
        way = (float2)(-0.737369f * way.x - 0.67549f * way.y, 0.67549f * way.x - 0.737369f * way.y);
    }
    // Rounding cannot have moved a value by more than half a band's step.
    @dst.set((float4)((centre + clamp(change / total, -0.25f * limit, 0.25f * limit)) * (1.0f / 255.0f), @shown.w));
}
