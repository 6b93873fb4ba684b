// Meters the frame and brings its middle tones to middle grey, adapting as an eye does.
#include "colour.h"
#bind layer src
#bind layer !&dst
#bind parm compensation float val=0 min=-4 max=4  // Stops added to the metered exposure.
#bind parm low float val=0.3 min=0 max=1  // This fraction of the darkest pixels is ignored.
#bind parm high float val=0.9 min=0 max=1  // Pixels above this percentile are ignored.
#bind parm speed float val=2 min=0.1 max=10 ui=log  // The rate of adaptation, for each second.
#bind parm range float val=12 min=0 max=16  // The largest correction, in stops.
#alpha premultiplied

// 64 counts of half a stop each, from 2^-16 up; then for each the sum of its pixels' places in it.
#bind bins &histogram size=128 downscale=4
// x: the exposure in stops. y: 1 once there has been light to meter. z: the gain.
#bind layer &eye size=1 state val=0

@KERNEL meter
{
    // One pixel in sixteen, staggered so that a regular pattern cannot hide from it.
    const int2 at = 4 * @ixy + (int2)(@iy & 3, (@ix >> 3) & 3);
    const float light = luminance(@src.bufferIndex(at).xyz);
    if (!(light > 0x1p-16f)) return;
    const int place = (int)fmin((native_log2(light) + 16.0f) * 512.0f + 0.5f, 16383.0f);
    @histogram.add(place >> 8, 1u);
    @histogram.add(64 + (place >> 8), (uint)(place & 255));
}

@KERNEL adapt
{
    float total = 0.0f;
    for (int bin = 0; bin < 64; ++bin) total += (float)@histogram.getAt(bin);

    const float first = fmin(@low, @high) * total;
    const float last = fmax(fmax(@low, @high) * total, first + 0.5f);
    float below = 0.0f;
    float weight = 0.0f;
    float sum = 0.0f;
    for (int bin = 0; bin < 64; ++bin) {
        const float count = (float)@histogram.getAt(bin);
        const float used = fmax(fmin(below + count, last) - fmax(below, first), 0.0f);
        const float within = native_divide((float)@histogram.getAt(64 + bin), fmax(count, 1.0f));
        sum += used * ((float)bin + within * (1.0f / 256.0f));
        weight += used;
        below += count;
    }

    // A black frame says nothing about the light, so the exposure holds.
    float4 eye = @eye;
    if (weight > 0.0f) {
        const float metered = 0.5f * sum / weight - 16.0f;
        const float target = clamp(log2(0.18f) - metered, -@range, @range);
        // At most 2 x speed stops a second, however sudden the change.
        const float move = clamp(target - eye.x, -2.0f, 2.0f) * (1.0f - exp(-@speed * @TimeInc));
        eye.x = eye.y > 0.0f ? eye.x + move : target;
        eye.y = 1.0f;
    }
    eye.z = exp2(eye.x + @compensation);
    @eye.set(eye);
}

@KERNEL apply
{
    float4 c = @src;
    c.xyz *= @eye.z;
    @dst.set(c);
}
