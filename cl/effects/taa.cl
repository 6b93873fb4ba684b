// Anti-aliasing over time: it jitters the camera, follows each surface back, and adds up its samples.
#include "camera.h"
#include "colour.h"
#include "sampling.h"
#bind layer src
#bind layer depth float
#bind layer motion float2
#bind layer ?reactive float val=0  // From 0 to 1: how much of a pixel is particles or other things with no motion.
#bind layer !&dst size={width > 0 ? (float)width : src.xres * (height > 0 ? (float)height / src.yres : scale), height > 0 ? (float)height : src.yres * (width > 0 ? (float)width / src.xres : scale)}
#bind layer &history size=dst.res state format=rgba16f val=0
#bind layer &memory size=dst.res state format=rgba16f val=0  // The history's weight, its depth in stops, its speed, and its lag.
#bind parm scale float val=1 min=1 max=3  // Above 1, the result is that many times as large, and gains detail as frames come.
#bind parm width int val=0 min=0 max=16384  // The result's exact width, in place of `scale`. Set the height too for dynamic resolution.
#bind parm height int val=0 min=0 max=16384  // The result's exact height.
#bind parm frames float val=16 min=2 max=32  // How many frames a still pixel remembers.
#bind parm jitter float2 name=camera:jitter
#alpha premultiplied

// The filter's width: near that of a box of one pixel.
#define NARROW 6.0f

// Highlights are squeezed, so that one bright sample cannot flash; and luma is set apart from chroma.
// Transparency gets the weight that colour does, so that a silhouette keeps its colour.
float4 packed(float4 c)
{
    const float weight = native_recip(1.0f + 0.5f * largest(fabs(c.xyz)));
    const float3 parts = (float3)(0.5f * (c.x + c.z) + c.y, c.x - c.z, c.y - 0.5f * (c.x + c.z));
    return (float4)(parts * weight, @Coverage ? (1.0f - c.w) * weight : c.w);
}

float4 unpacked(float4 c)
{
    const float3 s = 0.5f * (float3)(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z);
    const float gain = native_recip(fmax(1.0f - 0.5f * largest(fabs(s)), 1e-5f));
    return (float4)(s * gain, @Coverage ? clamp(1.0f - c.w * gain, 0.0f, 1.0f) : c.w);
}

// smoothstep, with no exact division.
float rising(float from, float to, float x) { return smoothstep(0.0f, 1.0f, native_divide(x - from, to - from)); }

// The weights of three pixels in a line, for a point `off` from the middle one.
float3 bell(float off, float zoom)
{
    const float3 d = ((float3)(-1.0f, 0.0f, 1.0f) - off) * zoom;
    return native_exp2(-NARROW * M_LOG2E_F * d * d);
}

float depth_at(int2 at) { return usable_depth(@depth.bufferIndex(same_place(at, @src.res, @depth.res))); }

@KERNEL
{
    const float2 size = convert_float2(@res);
    const float2 drawn = convert_float2(@src.res);
    const float2 zoom = size / drawn;
    const float2 here = @P.texture * drawn + @jitter;
    const int2 centre = convert_int2(floor(here));

    const float2 off = here - convert_float2(centre) - 0.5f;
    const float4 own = packed(@src.bufferIndex(centre));
    float4 fresh = (float4)(0.0f), mean = fresh, squares = fresh, right = fresh, up = fresh;
    float4 low = own, high = own;
    const float3 columns = bell(off.x, zoom.x), rows = bell(off.y, zoom.y);
    for (int y = -1; y <= 1; ++y) {
        const float4 before = packed(@src.bufferIndex(centre + (int2)(-1, y)));
        const float4 middle = packed(@src.bufferIndex(centre + (int2)(0, y)));
        const float4 after = packed(@src.bufferIndex(centre + (int2)(1, y)));
        const float3 share = columns * (y < 0 ? rows.x : y == 0 ? rows.y : rows.z);
        fresh = fresh + share.x * before + share.y * middle + share.z * after;
        const float4 row = before + middle + after;
        mean += row;
        right += after - before;
        squares = squares + before * before + middle * middle + after * after;
        low = fmin(low, fmin(before, after));
        high = fmax(high, fmax(before, after));
        if (y == 0) continue;
        up += (float)y * row;
        low = fmin(low, middle);
        high = fmax(high, middle);
    }
    const float fresh_weight = (columns.x + columns.y + columns.z) * (rows.x + rows.y + rows.z);
    mean *= 1.0f / 9.0f;
    squares *= 1.0f / 9.0f;
    right *= 1.0f / 6.0f;
    up *= 1.0f / 6.0f;

    // An edge moves with the nearer of its two surfaces. Any edge nearby passes a corner.
    float nearest = depth_at(centre);
    int2 front = centre;
    for (int i = 0; i < 4; ++i) {
        const int2 at = centre + 2 * (int2)(i & 1, i >> 1) - 1;
        front = depth_at(at) < nearest ? at : front;
        nearest = fmin(nearest, depth_at(at));
    }
    const float2 moved = @motion.bufferIndex(same_place(front, @src.res, @motion.res)) * (size / convert_float2(@motion.res));
    const float speed = fast_length(moved);
    const float2 was = convert_float2(@ixy) + moved;
    const float4 memory = @memory.bufferIndex(convert_int2_rte(was));
    const float4 past = packed(sample_cubic(@history, was, 0.6f));

    // Aliasing can explain only as much difference as the nine pixels have from their best plane.
    // Where nothing moves there is more slack, since the jitter alone makes fine detail come and go.
    const float4 now = own + off.x * right + off.y * up;
    const float4 rough = native_sqrt(fmax(squares - mean * mean - (2.0f / 3.0f) * (right * right + up * up), 0.0f));
    const float moving = rising(0.01f, 0.1f, speed);
    const float4 slack = (1.0f - moving) * 0.25f * (high - low);
    const float4 kept = clamp(clamp(past, now - 2.0f * rough - slack, now + 2.0f * rough + slack), low - slack, high + slack);

    // Less is remembered of what moves, since resampling blurs; and where the past keeps erring to
    // one side, as under a moving shadow or reflection.
    const float lag = mix(memory.w, clamp(native_divide(now.x - kept.x, 4.0f * rough.x + 2e-3f), -1.0f, 1.0f), 0.1f);
    const float frames = fmin(mix(@frames, 3.0f * zoom.x, moving), mix(@frames, zoom.x, rising(0.09f * zoom.x, 0.18f * zoom.x, fabs(lag))));
    float weight = fmin(memory.x, frames * (M_PI_F / NARROW / (zoom.x * zoom.y))) * (1.0f - clamp(@reactive, 0.0f, 1.0f));
    // The past is another surface's if it lay off the frame, or at another depth and had another speed.
    if (any(was < -0.5f) || any(was > size - 0.5f)) weight = 0.0f;
    if (fabs(memory.y - native_log2(nearest)) > 0.1f) weight *= 1.0f - rising(0.5f * zoom.x, 2.0f * zoom.x, fabs(memory.z - speed));

    const float total = weight + fresh_weight;
    const float filler = fmax(0.25f - total, 0.0f);
    const float4 result = unpacked((weight * kept + fresh + filler * clamp(now, low, high)) * native_recip(total + filler));
    @dst.set(result);
    @history.set(result);
    @memory.set((float4)(total, native_log2(nearest), speed, lag));
}
