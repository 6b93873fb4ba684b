// White balance, contrast, saturation, then lift, gamma and gain. The defaults change nothing.
#include "colour.h"
#bind layer src
#bind layer !&dst
#bind parm temperature float val=0 min=-1 max=1  // Cooler below 0, warmer above.
#bind parm tint float val=0 min=-1 max=1  // Greener below 0, more magenta above.
#bind parm contrast float val=1 min=0.25 max=2  // Pivots on middle grey.
#bind parm saturation float val=1 min=0 max=2  // 0 is grey.
#bind parm lift float3 val=0 min=-0.1 max=0.1  // Moves black, and leaves white.
#bind parm gamma float3 val=1 min=0.25 max=4  // Above 1 brightens the middle tones.
#bind parm gain float3 val=1 min=0 max=4 ui=color  // Scales each channel.
#alpha straight

#define LOG2_MIDDLE_GREY -2.47393119f

// x to a positive power p, scaled so that 2^pivot stays. Colours outside Rec.709 have negative
// components, which keep their sign.
float3 signed_power(float3 x, float3 p, float pivot) {
    return copysign(native_exp2(mad(native_log2(fabs(x)), p, pivot * (1.0f - p))), x);
}

@KERNEL
{
    // The balance is scaled so that grey keeps its luminance.
    const float3 balance = native_exp2((float3)(0.6f * @temperature, -0.4f * @tint, -0.8f * @temperature));
    float3 c = @src.xyz * (balance * native_recip(luminance(balance)));
    if (@contrast != 1.0f) c = signed_power(c, (float3)(fmax(@contrast, 1e-6f)), LOG2_MIDDLE_GREY);
    c = c * @saturation + luminance(c) * (1.0f - @saturation);
    c = mad(c, @gain * (1.0f - @lift), @gain * @lift);
    if (any(@gamma != 1.0f)) c = signed_power(c, native_recip(fmax(@gamma, 0.01f)), 0.0f);
    @dst.set((float4)(c, @src.w));
}
