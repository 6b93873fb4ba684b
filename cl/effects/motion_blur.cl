// Smears what moves, as an open shutter does. The exposure is centred on the frame.
#include "camera.h"
#include "sampling.h"
#bind layer src
#bind layer motion float2
#bind layer ?depth float val=1  // Without it, the faster of two things is taken to be in front.
#bind layer blue_noise float border=WRAP
#bind layer !&dst
#bind layer !&strips float2 downscale=4  // The longest smear in each small square,
#bind layer !&tiles float2 downscale=16  // in each large one,
#bind layer !&passing float2 downscale=16  // and among those that pass over it.
#bind parm shutter float val=0.5 min=0 max=2  // The share of a frame's motion. 0.5 is a film camera's.
#bind parm limit float val=0.2 min=0.01 max=0.5  // The longest smear, as a share of the picture's height.
#bind parm samples int val=24 min=4 max=128  // The most for each smear.
#alpha premultiplied

float longest() { return clamp(@limit * (float)@src.yres, 1.0f, 2000.0f); }

float2 uv_of(int2 at) { return (convert_float2(at) + 0.5f) / convert_float2(@src.res); }

float depth_at(int2 at) { return usable_depth(@depth.bufferIndex(pixel_at(uv_of(at), @depth.res))); }

// From one end to the other, in pixels.
float2 smear_at(int2 at)
{
    const float2 smear = @motion.bufferIndex(pixel_at(uv_of(at), @motion.res)) * (@shutter * convert_float2(@src.res) / convert_float2(@motion.res));
    return smear * fmin(longest() / fmax(length(smear), 1e-6f), 1.0f);
}

float2 longer(float2 a, float2 b) { return dot(b, b) > dot(a, a) ? b : a; }

@KERNEL strips
{
    float2 most = (float2)(0.0f);
    for (int i = 0; i < 16; ++i) most = longer(most, smear_at(4 * @ixy + (int2)(i & 3, i >> 2)));
    @strips.set(most);
}

@KERNEL tiles
{
    float2 most = (float2)(0.0f);
    for (int i = 0; i < 16; ++i) most = longer(most, @strips.bufferIndex(4 * @ixy + (int2)(i & 3, i >> 2)));
    @tiles.set(most);
}

@KERNEL passing
{
    const int reach = (int)ceil(longest() / 32.0f);
    float2 most = (float2)(0.0f);
    for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; ++x) {
            const float2 smear = @tiles.bufferIndex(@ixy + (int2)(x, y));
            const float2 to = 16.0f * (float2)(x, y);
            const float t = clamp(dot(to, smear) / fmax(dot(smear, smear), 1e-6f), -0.5f, 0.5f);
            if (distance(to, t * smear) < 23.0f) most = longer(most, smear);
        }
    }
    @passing.set(most);
}

// True if another pixel hides this one as it goes by.
bool passes_over(float depth, float2 smear, float own_depth, float2 own)
{
    return depth < 0.98f * own_depth || (depth < 1.02f * own_depth && length(smear) > length(own) + 1.0f);
}

@KERNEL smear
{
    const float2 fastest = @passing.bufferIndex(@ixy >> 4);
    @dst.set(@src);
    if (length(fastest) < 1.0f) return;
    const float2 own = smear_at(@ixy);
    const float own_depth = depth_at(@ixy);
    const float noise = @blue_noise.bufferIndex(@ixy);

    // What this pixel's own surface shows over time. Past its edge, that is what lies behind.
    const int steps = min((int)ceil(2.0f * length(own)), @samples);
    float4 under = 1e-4f * @src;
    float weight = 1e-4f;
    for (int i = 0; i < steps; ++i) {
        const int2 at = @ixy + convert_int2_rte(own * (((float)i + noise) / (float)steps - 0.5f));
        if (passes_over(depth_at(at), smear_at(at), own_depth, own)) continue;
        under += @src.bufferIndex(at);
        weight += 1.0f;
    }

    // Each nearer pixel whose smear reaches here covers this one for its share of the time.
    const float span = length(fastest);
    const int taps = min((int)ceil(2.0f * span), @samples);
    float4 over = (float4)(0.0f);
    float cover = 0.0f;
    for (int i = 0; i < taps; ++i) {
        const float t = ((float)i + noise) / (float)taps - 0.5f;
        const int2 at = @ixy + convert_int2_rte(fastest * t);
        const float2 smear = smear_at(at);
        const float reach = fabs(dot(smear, fastest)) / span;
        if (reach < fmax(2.0f * fabs(t) * span, 1.0f) || !passes_over(depth_at(at), smear, own_depth, own)) continue;
        const float share = span / ((float)taps * reach);
        over += share * @src.bufferIndex(at);
        cover += share;
    }
    @dst.set(over / fmax(cover, 1.0f) + under * (fmax(1.0f - cover, 0.0f) / weight));
}
