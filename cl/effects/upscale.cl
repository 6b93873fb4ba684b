// Enlarges with sharp, smooth edges, by a filter that turns to follow them. Put it after tonemap.
#include "sampling.h"
#bind layer src radius=2
#bind layer !&crisp format=rgba32f  // Each pixel is read many times, and floats need no converting.
#bind layer !&edge
#bind layer !&dst size=src.res*scale
#bind parm scale float val=2 min=1 max=4  // How many times as wide and as high. To shrink, use resize.
#bind parm sharpness float val=0.2 min=0 max=1  // The default makes up for the blur of the pixels' own area.
#space display
#alpha premultiplied

float luma(int x, int y) { return dot(@src.bufferIndex(@ixy + (int2)(x, y)), (float4)(0.3f, 0.55f, 0.15f, 0.0f)); }

// Alpha is linear, so where it is coverage the colour has to be mixed as light too.
float4 tap(int x, int y)
{
    const float4 c = @src.bufferIndex(@ixy + (int2)(x, y));
    return @Coverage ? (float4)(srgb_decode(c.xyz), c.w) : c;
}

@KERNEL study
{
    // The structure tensor: the direction of the edge as a doubled angle, and the amount of change.
    float3 tensor = (float3)(0.0f);
    for (int y = -1; y <= 1; ++y) {
        for (int x = -1; x <= 1; ++x) {
            const float2 g = (float2)(luma(x + 1, y) - luma(x - 1, y), luma(x, y + 1) - luma(x, y - 1));
            tensor += (float)((2 - abs(x)) * (2 - abs(y))) * (float3)(g.x * g.x - g.y * g.y, 2.0f * g.x * g.y, dot(g, g));
        }
    }
    // Its length is 1 on a clean edge, and 0 in texture that has no direction.
    @edge.set((float4)(tensor.xy * native_recip(tensor.z + 1e-3f), 0.0f, 0.0f));

    const float4 here = tap(0, 0), left = tap(-1, 0), right = tap(1, 0), down = tap(0, -1), up = tap(0, 1);
    const float4 low = fmin(here, fmin(fmin(left, right), fmin(down, up)));
    const float4 high = fmax(here, fmax(fmax(left, right), fmax(down, up)));
    float4 sharp = here + @sharpness * (here - 0.25f * (left + right + down + up));
    if (@Coverage) sharp = within_cover(sharp);
    // It may overshoot its neighbours a little, but never past black or white.
    const float4 room = 0.25f * (high - low);
    @crisp.set(clamp(sharp, fmax(low - room, fmin(low, 0.0f)), fmin(high + room, fmax(high, 1.0f))));
}

@KERNEL enlarge
{
    const float2 at = @P.texture * convert_float2(@src.res) - 0.5f;
    const int2 corner = convert_int2(floor(at));
    const float2 edge = @edge.bufferSample(at).xy;
    const float clean = fast_length(edge);

    // Distances grow across the edge and shrink along it, as a quadratic form.
    const float across = 1.0f + 0.1f * clean * clean;
    const float along = 1.0f - 0.55f * clean * clean;
    const float2 turn = edge * (0.325f * clean);
    const float mean = 0.5f * (across + along);
    const float3 form = 0.25f * (float3)(mean + turn.x, mean - turn.x, 2.0f * turn.y);

    float4 sum = (float4)(0.0f);
    float total = 0.0f;
    float4 low = @crisp.bufferIndex(corner), high = low;
    for (int y = -1; y <= 2; ++y) {
        for (int x = -1; x <= 2; ++x) {
            if ((x < 0 || x > 1) && (y < 0 || y > 1)) continue;
            const float4 c = @crisp.bufferIndex(corner + (int2)(x, y));
            const float2 d = (float2)(x, y) - (at - floor(at));
            // A polynomial in the square of the distance, with one negative lobe. The window ends at 2.
            const float window = fmax(1.0f - form.y * d.y * d.y - d.x * (form.x * d.x + form.z * d.y), 0.0f);
            const float weight = (3.68f * window - 2.68f) * ((window * window) * (window * window));
            sum += weight * c;
            total += weight;
            if (x < 0 || x > 1 || y < 0 || y > 1 || x + y == 0) continue;
            low = fmin(low, c);
            high = fmax(high, c);
        }
    }
    const float4 c = clamp(sum * native_recip(total), low, high);
    @dst.set(@Coverage ? (float4)(srgb_encode(c.xyz), c.w) : c);
}
