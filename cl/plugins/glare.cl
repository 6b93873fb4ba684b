// Scatters light in the diffraction pattern of a lens's aperture. It moves light, and adds none.
#bind layer src
#bind layer !&dst
#bind layer ?kernel
#bind parm amount float val=0.03 min=0 max=1 ui=log  // The fraction of the light that is scattered.
#bind parm blades int val=6 min=3 max=16  // An even number gives as many spikes, and an odd one twice as many.
#bind parm rotation float val=12 min=-180 max=180  // In degrees.
#bind parm roundness float val=0.03 min=0 max=1  // Curved blades spread each spike into a fan.
#bind parm dispersion float val=1 min=0 max=1  // How far the colours part; 1 is as in air.
#bind parm dust float val=0.3 min=0 max=1  // Specks on the lens, which make a halo of fine rays.
#bind parm size float val=0.04 min=0.005 max=0.25 ui=log  // Where the spikes begin to fade, as a fraction of the longer side.
#alpha premultiplied

// This is the declaration of the plug-in in src/plugins/glare, which gives the two transforms.
//
// The light is averaged into square cells, at most 1024 along the longer side. The pattern reaches
// half as far, and the transform has that much padding, so nothing wraps round the edges.
#define CELL ((max(@src.xres, @src.yres) + 1023) / 1024)
#define CELLS ((@src.res + CELL - 1) / CELL)
#define REACH (max(CELLS.x, CELLS.y) / 2)
#define PADDED ((max(CELLS, (int2)(REACH)) + REACH + 255) / 256 * 256)
#define PUPIL 1024

// These hold real numbers in pairs, or their transform as complex numbers. Three planes, for red,
// green and blue, lie one above the other.
#define PLANES ((int2)(PADDED.x / 2 + 1, 3 * PADDED.y))
#bind layer !&light float2 size=PLANES
#bind layer !&pattern float2 size=PLANES cached
#bind layer !&response float2 size=PLANES cached
#bind layer !&frame float2 size=PLANES cached
#bind layer !&pupil float2 size={PUPIL / 2 + 1, PUPIL} cached

#bind layer !&power float size={PUPIL, PUPIL} cached
#bind layer !&colours format=rgba32f size=PADDED cached
#bind layer !&lost size=CELLS cached
#bind layer !&cells size=CELLS
#bind layer !&halo size=CELLS

#include "noise.h"

// ---- The pattern, which is made again only when it has changed.

// The fraction of a pixel that lies inside an edge, from its distance to it.
float within(float distance) { return clamp(0.5f - distance, 0.0f, 1.0f); }

float through_blades(float2 p)
{
    const float wedge = 2.0f * M_PI_F / @blades;
    const float angle = atan2(p.y, p.x) - radians(@rotation);
    const float from_middle = angle - wedge * round(angle / wedge);
    const float corner = 0.42f * PUPIL;
    const float to_blade = length(p) * cos(from_middle) - corner * cos(0.5f * wedge);
    return within(mix(to_blade, length(p) - corner, @roundness));
}

// Each square of 32 pixels may hold a speck, anywhere in it.
float past_dust(float2 p)
{
    float clear = 1.0f;
    for (int i = 0; i < 9; ++i) {
        const int2 square = convert_int2(floor(p / 32.0f)) + (int2)(i % 3 - 1, i / 3 - 1);
        const uint bits = hash3((int3)(square, 0), 7u);
        const float3 speck = unit3(bits);
        const float radius = 2.5f + 9.0f * speck.z * speck.z * speck.z;
        const float distance = length(p - 32.0f * (convert_float2(square) + speck.xy));
        clear *= 1.0f - 0.45f * sqrt(@dust) * within(distance - radius);
    }
    return clear;
}

float through_lens(int x)
{
    const float2 p = convert_float2((int2)(x, @iy) - PUPIL / 2) + 0.5f;
    return through_blades(p) * past_dust(p);
}

@KERNEL aperture { @pupil.set((float2)(through_lens(2 * @ix), through_lens(2 * @ix + 1))); }

#call forward(pupil, planes=1)

// Far from an aperture, light lies as the square of its Fourier transform. Nearly all of that is
// in the very middle, where it is the sharp picture itself, so the middle is levelled off.
@KERNEL diffraction
{
    const float2 away = convert_float2(@ixy - PUPIL / 2) + 1e-3f;
    const float r = fmax(length(away), 6.0f);
    // Only the right half is stored, since the left is the same turned round.
    const int2 at = convert_int2(round(copysign(r, away.x) * normalize(away)));
    const float2 wave = @pupil.bufferIndex(at & (PUPIL - 1)) / (float)(PUPIL * PUPIL);
    @power.set(dot(wave, wave) * r * r / (r * r + pown(@size * PUPIL, 2)));
}

// A place in the padded cells as an offset from the first, the shorter way round.
int2 offset_of(int2 at) { return (at + PADDED / 2) % PADDED - PADDED / 2; }

// The i-th of many points that spread evenly over a cell.
float2 spread(int i)
{
    const float2 p = 0.5f + (float)i * (float2)(0.7548777f, 0.5698403f);
    return p - floor(p) - 0.5f;
}

// The pattern grows with the wavelength, from 420 nm at t = 0 to 680 nm at t = 1. Each channel
// responds to a band of those.
float3 diffracted(float2 place, float t)
{
    const float scale = 1.0f + 0.62f * t * @dispersion;
    const float3 band = (t - (float3)(0.76f, 0.48f, 0.14f)) / (float3)(0.17f, 0.17f, 0.15f);
    const float fade = fmax(1.0f - dot(place, place), 0.0f);
    const float power = @power.bufferSample((place / scale + 1.0f) * (PUPIL / 2)) / (scale * scale);
    return exp(-band * band) * (power * fade * fade);
}

// The picture's longer side spans the pattern.
float3 pictured(float2 place)
{
    const float longer = (float)max(@kernel.xres, @kernel.yres);
    const float2 at = 0.5f * (place * longer + convert_float2(@kernel.res));
    if (any(at < 0.0f) || any(at >= convert_float2(@kernel.res))) return (float3)(0.0f);
    const float4 c = longer < 2 * REACH + 1 ? @kernel.bufferSample(at - 0.5f) : @kernel.bufferIndex(convert_int2(at));
    return fmax(c.xyz, 0.0f);
}

// Each cell averages enough points that the pattern looks the same in a small frame.
@KERNEL spectrum
{
    const int2 offset = offset_of(@ixy);
    const float detail = (@kernel.bound ? max(@kernel.xres, @kernel.yres) : PUPIL) / (2.0f * REACH + 1.0f);
    const int count = any(abs(offset) > (uint)REACH) ? 0 : (int)clamp(4.0f * detail * detail, 24.0f, 4096.0f);
    float3 sum = 0.0f;
    for (int i = 0; i < min(count, 4096); ++i) {
        const float2 place = (convert_float2(offset) + spread(i)) / (REACH + 0.5f);
        sum += @kernel.bound ? pictured(place) : diffracted(place, (i + 0.5f) / count);
    }
    @colours.set((float4)(sum / (float)max(count, 1), 0.0f));
}

// ---- Convolution is a product of transforms.

int plane() { return (@iy >= PADDED.y ? 1 : 0) + (@iy >= 2 * PADDED.y ? 1 : 0); }
float in_plane(float3 c) { return plane() == 0 ? c.x : plane() == 1 ? c.y : c.z; }
int2 first_of_pair() { return (int2)(2 * @ix, @iy - plane() * PADDED.y); }

// Beyond the picture it is black.
float2 pair_from(layer picture)
{
    const int2 at = first_of_pair();
    if (any(at >= picture.res)) return (float2)(0.0f);
    const float second = at.x + 1 < picture.xres ? in_plane(picture.bufferIndex(at + (int2)(1, 0)).xyz) : 0.0f;
    return (float2)(in_plane(picture.bufferIndex(at).xyz), second);
}

float3 colour_at(layer planes, int2 at)
{
    const float2 r = planes.bufferIndex((int2)(at.x / 2, at.y));
    const float2 g = planes.bufferIndex((int2)(at.x / 2, at.y + PADDED.y));
    const float2 b = planes.bufferIndex((int2)(at.x / 2, at.y + 2 * PADDED.y));
    return at.x % 2 == 0 ? (float3)(r.x, g.x, b.x) : (float3)(r.y, g.y, b.y);
}

float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

@KERNEL pack_pattern { @pattern.set(pair_from(@colours)); }

#call forward(pattern, planes=3)

// Each channel of a diffraction pattern is made to sum to 1. Of a picture only the strongest is, so
// that it keeps its tint. A transform there and back multiplies by its own size.
@KERNEL response
{
    const float3 sums = colour_at(@pattern, (int2)(0));
    const float sum = @kernel.bound ? fmax(sums.x, fmax(sums.y, sums.z)) : in_plane(sums);
    @response.set(sum > 0.0f ? @pattern / sum / (float)(PADDED.x * PADDED.y) : (float2)(0.0f));
}

// A pixel loses only the light that lands inside the frame, so the edges do not darken. That
// fraction is the frame's own shape, correlated with the pattern.
@KERNEL shape
{
    const int2 at = first_of_pair();
    @frame.set((float2)(all(at < CELLS) ? 1.0f : 0.0f, all(at + (int2)(1, 0) < CELLS) ? 1.0f : 0.0f));
}

#call forward(frame, planes=3)

@KERNEL correlate { @frame.set(times(@frame, @response * (float2)(1.0f, -1.0f))); }

#call inverse(frame, planes=3)

@KERNEL loss { @lost.set((float4)(colour_at(@frame, @ixy), 0.0f)); }

// ---- Each frame.

@KERNEL gather
{
    float3 sum = 0.0f;
    const int2 first = @ixy * CELL;
    const int2 count = min(@src.res - first, (int2)(CELL));
    for (int y = 0; y < min(count.y, 64); ++y)
        for (int x = 0; x < min(count.x, 64); ++x) sum += @src.bufferIndex(first + (int2)(x, y)).xyz;
    @cells.set((float4)(sum / (float)(count.x * count.y), 0.0f));
}

@KERNEL pack { @light.set(pair_from(@cells)); }

#call forward(light, planes=3)

@KERNEL convolve { @light.set(times(@light, @response)); }

#call inverse(light, planes=3)

// The halo fades towards the edges just as the loss does. Divided by that, it is smooth, and the
// loss needs no interpolation.
float3 share(float3 lost) { return fmax(lost, 0.01f); }

@KERNEL unpack { @halo.set((float4)(colour_at(@light, @ixy) / share(@lost.xyz), 0.0f)); }

@KERNEL mix
{
    const float2 at = (convert_float2(@ixy) + 0.5f) * (1.0f / CELL);
    const float3 lost = @lost.bufferIndex(convert_int2(at)).xyz;
    const float3 moved = share(lost) * @halo.bufferSample(at - 0.5f).xyz - lost * @src.xyz;
    @dst.set((float4)(@src.xyz + @amount * moved, @src.w));
}
