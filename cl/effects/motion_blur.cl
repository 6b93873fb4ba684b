// Smears what moves, as an open shutter does. The exposure is centred on the frame.
#include "camera.h"
#include "sampling.h"
#bind layer src
#bind layer motion float2
#bind layer ?depth float val=1  // Without it, the faster of two things is taken to be in front.
#bind layer blue_noise float border=WRAP
#bind layer !&dst
#bind layer !&strips float3 downscale=4  // The longest smear, and how far any other is from it: in small squares,
#bind layer !&tiles float3 downscale=16  // in larger ones,
#bind layer !&regions float3 downscale=64  // in the largest,
#bind layer !&passing float3 downscale=16  // and among those that pass over a tile.
#bind parm shutter float val=0.5 min=0 max=2  // The fraction of a frame's motion. 0.5 is a film camera's.
#bind parm limit float val=0.2 min=0.01 max=0.5  // The longest smear, as a fraction of the picture's height.
#bind parm samples int val=24 min=4 max=128  // The most for each smear.
#alpha premultiplied

float longest() { return clamp(@limit * (float)@src.yres, 1.0f, 2000.0f); }

float2 longer(float2 a, float2 b) { return dot(b, b) > dot(a, a) ? b : a; }

// True if a smear from one tile can touch another that lies `to` from it.
bool passes(float2 smear, float2 to)
{
    const float t = clamp(native_divide(dot(to, smear), fmax(dot(smear, smear), 1e-6f)), -0.5f, 0.5f);
    return fast_distance(to, t * smear) < 23.0f;
}

// xy: a pixel's smear, from one end to the other, in pixels. z: its length.
float3 smear_at(int2 at)
{
    const float2 smear = @motion.bufferIndex(same_place(at, @src.res, @motion.res)) * (@shutter * convert_float2(@src.res) / convert_float2(@motion.res));
    const float span = fast_length(smear);
    return (float3)(smear, span) * fmin(native_divide(longest(), span), 1.0f);
}

float depth_at(int2 at) { return usable_depth(@depth.bufferIndex(same_place(at, @src.res, @depth.res))); }

int2 one_of_sixteen(int i) { return 4 * @ixy + (int2)(i & 3, i >> 2); }

@KERNEL strips
{
    float2 most = (float2)(0.0f);
    for (int i = 0; i < 16; ++i) most = longer(most, smear_at(one_of_sixteen(i)).xy);
    float spread = 0.0f;
    for (int i = 0; i < 16; ++i) spread = fmax(spread, fast_distance(smear_at(one_of_sixteen(i)).xy, most));
    @strips.set((float3)(most, spread));
}

// Sums up four by four summaries.
float3 summary(layer from)
{
    float2 most = (float2)(0.0f);
    for (int i = 0; i < 16; ++i) most = longer(most, from.bufferIndex(one_of_sixteen(i)).xy);
    float spread = 0.0f;
    for (int i = 0; i < 16; ++i) {
        const float3 its = from.bufferIndex(one_of_sixteen(i));
        spread = fmax(spread, fast_distance(its.xy, most) + its.z);
    }
    return (float3)(most, spread);
}

@KERNEL tiles { @tiles.set(summary(@strips)); }

@KERNEL regions { @regions.set(summary(@tiles)); }

@KERNEL passing
{
    // Half the longest smear that may get here.
    const int regions = (int)ceil(longest() / 128.0f);
    float far = 0.0f;
    for (int y = -regions; y <= regions; ++y) {
        for (int x = -regions; x <= regions; ++x) {
            const float arm = 0.5f * fast_length(@regions.bufferIndex((@ixy >> 2) + (int2)(x, y)).xy);
            if (arm > 64.0f * (float)((int)max(abs(x), abs(y)) - 1)) far = fmax(far, arm);
        }
    }
    const int reach = clamp((int)ceil(far / 16.0f), 0, 63);
    const float3 own = @tiles;
    float2 most = (float2)(0.0f);
    float spread = 0.0f;
    for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; ++x) {
            const float3 its = @tiles.bufferIndex(@ixy + (int2)(x, y));
            const float2 to = 16.0f * (float2)(x, y);
            if (passes(its.xy, to)) most = longer(most, its.xy);
            if (passes(its.xy, to) || passes(own.xy, to)) spread = fmax(spread, fast_distance(its.xy, own.xy) + its.z);
        }
    }
    @passing.set((float3)(most, spread));
}

typedef struct {
    float4 under;  // What the pixel's own surface shows over time. Past its edge, that is what lies behind.
    float weight;
    float4 over;  // Each nearer pixel whose smear reaches here covers it for its fraction of the time.
    float cover;
} Sums;

int taps_for(float span) { return min((int)ceil(fmin(2.0f * span, span + 4.0f)), @samples); }

// Where nothing moves against its neighbours, nothing hides them, and the smear is a plain mean.
float4 mean_along(float2 along, float span)
{
    const int taps = max(taps_for(span), 1);
    const float step = native_recip((float)taps);
    float t = @blue_noise.bufferIndex(@ixy) * step - 0.5f;
    float4 sum = (float4)(0.0f);
    for (int i = 0; i < taps; ++i, t += step) sum += @src.bufferIndex(@ixy + convert_int2_rte(along * t));
    return sum * step;
}

void gather(Sums* sums, float own_span, float2 along, bool under, bool over)
{
    const float own_depth = depth_at(@ixy);
    const float span = fast_length(along);
    const int taps = taps_for(span);
    const float step = native_recip((float)taps);
    float t = @blue_noise.bufferIndex(@ixy) * step - 0.5f;
    for (int i = 0; i < taps; ++i, t += step) {
        const int2 at = @ixy + convert_int2_rte(along * t);
        const float3 its = smear_at(at);
        const float depth = depth_at(at);
        const float4 colour = @src.bufferIndex(at);
        if (depth < 0.98f * own_depth || (depth < 1.02f * own_depth && its.z > own_span + 1.0f)) {
            const float reach = fabs(dot(its.xy, along));
            if (!over || reach < span * fmax(2.0f * fabs(t) * span, 1.0f)) continue;
            const float share = native_divide(span * span * step, reach);
            sums->over += share * colour;
            sums->cover += share;
        } else if (under) {
            sums->under += colour;
            sums->weight += 1.0f;
        }
    }
}

@KERNEL smear
{
    const float3 passing = @passing.bufferIndex(@ixy >> 4);
    const float2 fastest = passing.xy;
    @dst.set(@src);
    if (dot(fastest, fastest) < 1.0f) return;
    const float3 own = smear_at(@ixy);
    if (passing.z < 0.5f + 0.08f * own.z) {
        @dst.set(mean_along(own.xy, own.z));
        return;
    }
    Sums sums = {1e-4f * @src, 1e-4f, (float4)(0.0f), 0.0f};
    // Where all moves alike, as in a pan, one line of taps serves both sums.
    const bool alike = fast_distance(fastest, own.xy) < 1.0f + 0.15f * own.z;
    gather(&sums, own.z, own.xy, true, alike);
    if (!alike) gather(&sums, own.z, fastest, false, true);
    @dst.set(sums.over * native_recip(fmax(sums.cover, 1.0f)) + sums.under * native_divide(fmax(1.0f - sums.cover, 0.0f), sums.weight));
}
