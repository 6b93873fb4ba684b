// Darkens creases and contacts, by the ground-truth ambient occlusion of Jimenez and others. Put it first.
#include "camera.h"
#include "sampling.h"
#bind layer src
#bind layer depth float
#bind layer normal float3
#bind layer !&dst
#bind layer !&coarse float downscale=2  // The depth of every other pixel.
#bind layer !&noisy float downscale=2 radius=2
#bind layer !&open float downscale=2
#bind parm radius float val=0.5 min=0.02 max=5 ui=log  // How far away, in the scene's units, a thing still shades.
#bind parm strength float val=1 min=0 max=4  // A power of the visible share of the sky; 1 is true to it.
#bind parm slices int val=3 min=1 max=8  // Directions for each pixel. More are smoother, and slower.
#bind parm projection mat4 name=camera:projection

#define STEPS 6

float2 place_of(int2 coarse) { return (convert_float2(2 * coarse) + 0.5f) / convert_float2(@src.res); }

float3 point_at(int2 at) { return view_position(@projection, place_of(at), @coarse.bufferIndex(at)); }

float3 normal_at(float2 uv) { return normalize(@normal.bufferIndex(pixel_at(uv, @normal.res))); }

// How much a neighbour counts in a mean: by how near it lies to this pixel's plane.
float likeness(float3 offset, float3 normal, float depth)
{
    return fmax(1.0f - fabs(dot(offset, normal)) / fmin(0.02f * depth, 0.5f * @radius), 1e-3f);
}

// The light that comes from between the view direction and the angle `horizon`, to a surface whose
// normal is at the angle `tilt`.
float arc(float horizon, float tilt)
{
    return cos(tilt) + 2.0f * horizon * sin(tilt) - cos(2.0f * horizon - tilt);
}

@KERNEL coarse { @coarse.set(usable_depth(@depth.bufferIndex(pixel_at(place_of(@ixy), @depth.res)))); }

@KERNEL horizons
{
    const float3 p = point_at(@ixy);
    const float3 n = normal_at(place_of(@ixy));
    const float3 view = @projection.sb == 0.0f ? (float3)(0.0f, 0.0f, 1.0f) : -normalize(p);
    // The scene's length of one of this layer's pixels, at this depth.
    const float2 pixel = view_position(@projection, place_of(@ixy + 1), -p.z).xy - p.xy;
    const float reach = fmin(1.35f * @radius / fabs(pixel.y), 0.3f * (float)@yres);
    @noisy.set(1.0f);
    if (!(reach > 1.0f)) return;

    // Sixteen pixels share out the directions and distances, and the next block averages them.
    const int cell = (@ix & 3) + 4 * (@iy & 3);
    const float turn = ((float)(cell * 7 & 15) + 0.5f) / 16.0f;
    const float shift = ((float)((cell * 11 + (cell >> 2)) & 15) + 0.5f) / 16.0f;
    float seen = 0.0f;
    float whole = 0.0f;
    for (int slice = 0; slice < @slices; ++slice) {
        const float angle = M_PI_F * ((float)slice + turn) / (float)@slices;
        const float3 way = (float3)(cos(angle), sin(angle), 0.0f);
        const float3 sideways = normalize(way - view * dot(way, view));
        const float2 in_slice = (float2)(dot(n, sideways), fmax(dot(n, view), 1e-3f));
        const float2 stride = way.xy * (reach * fabs(pixel.y)) / pixel;
        for (int side = -1; side <= 1; side += 2) {
            const float tilt = atan2((float)side * in_slice.x, in_slice.y);
            const float level = -sin(tilt);
            float highest = level;
            for (int i = 0; i < STEPS; ++i) {
                const float t = ((float)i + shift) / STEPS;
                const int2 at = @ixy + side * convert_int2_rte(stride * fmax(t * native_sqrt(t), 1.0f / reach));
                const float3 to = point_at(clamp(at, (int2)(0), @res - 1)) - p;
                const float far = fmax(length(to), 1e-12f);
                // Only what truly rises from the surface counts, so a plane never shades itself.
                const float rise = clamp(20.0f * (dot(to, n) + 1e-3f * p.z) / far, 0.0f, 1.0f);
                const float near = clamp((1.4f - far / @radius) * 4.0f, 0.0f, 1.0f);
                highest = fmax(highest, mix(level, dot(to, view) / far, rise * near));
            }
            seen += length(in_slice) * arc(acos(fmin(highest, 1.0f)), tilt);
            whole += length(in_slice) * arc(acos(level), tilt);
        }
    }
    if (whole > 0.0f) @noisy.set(clamp(seen / whole, 0.0f, 1.0f));
}

@KERNEL denoise
{
    const float3 p = point_at(@ixy);
    const float3 n = normal_at(place_of(@ixy));
    float2 sum = (float2)(0.0f);
    for (int y = -2; y <= 2; ++y) {
        for (int x = -2; x <= 2; ++x) {
            const int2 at = @ixy + (int2)(x, y);
            const float share = (abs(x) == 2 ? 0.5f : 1.0f) * (abs(y) == 2 ? 0.5f : 1.0f);
            sum += share * likeness(point_at(at) - p, n, -p.z) * (float2)(@noisy.bufferIndex(at), 1.0f);
        }
    }
    @open.set(sum.x / sum.y);
}

@KERNEL apply
{
    const float3 p = view_position(@projection, @P.texture, usable_depth(@depth.bufferIndex(pixel_at(@P.texture, @depth.res))));
    const float3 n = normal_at(@P.texture);
    float2 sum = (float2)(0.0f);
    for (int i = 0; i < 4; ++i) {
        const int2 at = (@ixy + (int2)(i & 1, i >> 1)) >> 1;
        sum += likeness(point_at(at) - p, n, -p.z) * (float2)(@open.bufferIndex(at), 1.0f);
    }
    @dst.set((float4)(@src.xyz * pow(fmax(sum.x / sum.y, 1e-4f), @strength), @src.w));
}
