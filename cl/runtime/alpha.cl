// Converts between straight and premultiplied alpha, where neighbours in a chain differ.
#include "colour.h"
#bind layer src
#bind layer ?before  // The premultiplied picture that a straight `src` was made from.
#bind layer !&dst
#bind parm to int choices=premultiplied|straight_effect|straight_result

// Straight alpha cannot hold light where nothing covers the pixel, so such light raises alpha. A
// result counts all the light that it can show. An effect gets true colours, however bright, from a
// quarter of cover upwards; below that, dividing would make a faint glow look like a sun.
float cover(float4 c, bool all_light)
{
    const float share = all_light ? 1.0f : fmax(1.0f - 4.0f * c.w, 0.0f);
    const float light = share * fmin(largest(fabs(c.xyz)), 1.0f);
    // The margin is for the rounding of halves. A whole step of a byte loses nothing when it is stored.
    return light > 1.002f * c.w + 1e-6f ? fmin(ceil(255.0f * light) / 255.0f, 1.0f) : c.w;
}

@KERNEL
{
    const float4 c = @src;
    if (@to == @to.premultiplied) {
        // Alpha that was raised goes back, unless an effect has set its own.
        const float raised = cover(@before, false);
        const bool untouched = @before.bound && fabs(c.w - raised) <= 1e-3f * raised;
        @dst.set((float4)(c.xyz * c.w, untouched ? @before.w : c.w));
    } else {
        const float alpha = cover(c, @to == @to.straight_result);
        @dst.set((float4)(alpha > 0.0f ? c.xyz / alpha : (float3)(0.0f), alpha));
    }
}
