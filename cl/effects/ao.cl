// Darkens creases and contacts, by the ground-truth ambient occlusion of Jimenez and others. Put it first.
#include "camera.h"
#include "sampling.h"
#bind layer src
#bind layer depth float
#bind layer normal float3
#bind layer !&dst
#bind layer !&coarse float downscale=2  // The depth of every other pixel.
#bind layer !&sparse float downscale=8  // Of every fourth of those, which keeps far reads in the cache.
#bind layer !&noisy downscale=2 radius=2  // xyz: the normal. w: the visible fraction of the sky,
#bind layer !&open downscale=2  // and the same, smoothed.
#bind parm radius float val=0.5 min=0.02 max=5 ui=log  // How far away, in the scene's units, a thing still shades.
#bind parm strength float val=1 min=0 max=4  // A power of the visible fraction of the sky; 1 is true to it.
#bind parm slices int val=3 min=1 max=8  // Directions for each pixel. More are smoother, and slower.
#bind parm projection mat4 name=camera:projection

#define STEPS 6

float2 place_of(int2 coarse) { return (convert_float2(2 * coarse) + 0.5f) * (1.0f / convert_float2(@src.res)); }

float depth_at(int2 at) { return usable_depth(@depth.bufferIndex(same_place(at, @src.res, @depth.res))); }

// A position is linear in the depth, and in the pixel. So those around a point cost little.
typedef struct {
    float3 p;
    float3 ray;     // The change for each unit of depth,
    float2 pixel;   // the length of a coarse pixel there,
    float2 growth;  // and its change.
} Around;

Around around(float2 uv, float depth)
{
    const float2 one = place_of((int2)(1)) - place_of((int2)(0));
    const float2 at_0 = view_position(@projection, one, 0.0f).xy - view_position(@projection, (float2)(0.0f), 0.0f).xy;
    const float2 at_1 = view_position(@projection, one, 1.0f).xy - view_position(@projection, (float2)(0.0f), 1.0f).xy;
    const float3 start = view_position(@projection, uv, 0.0f);
    const float3 ray = view_position(@projection, uv, 1.0f) - start;
    const Around result = {start + depth * ray, ray, at_0 + depth * (at_1 - at_0), at_1 - at_0};
    return result;
}

// From the point to what lies `offset` coarse pixels away, at that depth.
float3 towards(Around here, float2 offset, float depth)
{
    const float deeper = depth + here.p.z;
    return (float3)(deeper * here.ray.xy + offset * (here.pixel + deeper * here.growth), -deeper);
}

// How much a neighbour counts in a mean: by how near the two pixels lie to one plane.
float likeness(float3 offset, float3 normal, float depth)
{
    return fmax(1.0f - fabs(dot(offset, normal)) * native_recip(fmin(0.02f * depth, 0.5f * @radius)), 1e-3f);
}

// The light that comes from between the view direction and a horizon with that cosine, to a surface
// whose normal is `normal` within the slice. The arc cosine is right to 1e-4.
float arc(float cosine, float2 normal)
{
    const float c = fmin(fabs(cosine), 1.0f);
    const float acute = native_sqrt(1.0f - c) * (((0.0742610f - 0.0187293f * c) * c - 0.2121144f) * c + 1.5707288f);
    const float angle = cosine < 0.0f ? M_PI_F - acute : acute;
    return normal.y * (1.0f - c * c) + normal.x * (angle - cosine * native_sqrt(1.0f - c * c));
}

@KERNEL coarse { @coarse.set(depth_at(2 * @ixy)); }

@KERNEL sparse { @sparse.set(@coarse.bufferIndex(4 * @ixy)); }

@KERNEL horizons
{
    const Around here = around(place_of(@ixy), @coarse);
    const float3 n = fast_normalize(@normal.bufferIndex(same_place(2 * @ixy, @src.res, @normal.res)));
    const float3 view = @projection.sb == 0.0f ? (float3)(0.0f, 0.0f, 1.0f) : -fast_normalize(here.p);
    const float reach = fmin(native_divide(1.35f * @radius, fabs(here.pixel.y)), 0.3f * (float)@yres);
    @noisy.set((float4)(n, 1.0f));
    if (!(reach > 1.0f)) return;

    // Sixteen pixels share out the directions and distances, and the next pass averages them.
    const int cell = (@ix & 3) + 4 * (@iy & 3);
    const float turn = ((float)(cell * 7 & 15) + 0.5f) / 16.0f;
    const float shift = ((float)((cell * 11 + (cell >> 2)) & 15) + 0.5f) / 16.0f;
    float seen = 0.0f;
    float whole = 0.0f;
    for (int slice = 0; slice < @slices; ++slice) {
        const float angle = ((float)slice + turn) * (M_PI_F / (float)@slices);
        const float3 way = (float3)(native_cos(angle), native_sin(angle), 0.0f);
        const float3 sideways = fast_normalize(way - view * dot(way, view));
        const float2 stride = way.xy * native_divide((float2)(fabs(here.pixel.y)), here.pixel);
        for (int side = -1; side <= 1; side += 2) {
            const float2 in_slice = (float2)((float)side * dot(n, sideways), fmax(dot(n, view), 1e-3f));
            const float level = -in_slice.x * native_rsqrt(dot(in_slice, in_slice));
            float highest = level;
            for (int i = 0; i < STEPS; ++i) {
                const float t = ((float)i + shift) * (1.0f / STEPS);
                const float pixels = fmax(reach * t * native_sqrt(t), 1.0f);
                int2 at = clamp(@ixy + convert_int2_rte(((float)side * pixels) * stride), (int2)(0), @res - 1);
                if (pixels > 24.0f) at &= ~3;
                const float depth = pixels > 24.0f ? @sparse.bufferIndex(at >> 2) : @coarse.bufferIndex(at);
                const float3 to = towards(here, convert_float2(at - @ixy), depth);
                const float nearness = native_rsqrt(dot(to, to) + 1e-24f);
                // Only what truly rises from the surface counts, so a plane never shades itself.
                const float rise = clamp(20.0f * (dot(to, n) + 1e-3f * here.p.z) * nearness, 0.0f, 1.0f);
                const float near = clamp(5.6f - dot(to, to) * nearness * (4.0f / @radius), 0.0f, 1.0f);
                highest = fmax(highest, mix(level, dot(to, view) * nearness, rise * near));
            }
            seen += arc(highest, in_slice);
            whole += arc(level, in_slice);
        }
    }
    if (whole > 0.0f) @noisy.set((float4)(n, clamp(native_divide(seen, whole), 0.0f, 1.0f)));
}

@KERNEL denoise
{
    const Around here = around(place_of(@ixy), @coarse);
    const float3 n = @noisy.xyz;
    float2 sum = (float2)(0.0f);
    for (int y = -2; y <= 2; ++y) {
        for (int x = -2; x <= 2; ++x) {
            const int2 at = @ixy + (int2)(x, y);
            const float share = (abs(x) == 2 ? 0.5f : 1.0f) * (abs(y) == 2 ? 0.5f : 1.0f);
            const float3 to = towards(here, (float2)(x, y), @coarse.bufferIndex(at));
            sum += share * likeness(to, n, -here.p.z) * (float2)(@noisy.bufferIndex(at).w, 1.0f);
        }
    }
    @open.set((float4)(n, native_divide(sum.x, sum.y)));
}

@KERNEL apply
{
    const Around here = around(@P.texture, depth_at(@ixy));
    float2 sum = (float2)(0.0f);
    for (int i = 0; i < 4; ++i) {
        const int2 at = (@ixy + (int2)(i & 1, i >> 1)) >> 1;
        const float3 to = towards(here, 0.5f * convert_float2(2 * at - @ixy), @coarse.bufferIndex(at));
        const float4 its = @open.bufferIndex(at);
        sum += likeness(to, its.xyz, -here.p.z) * (float2)(its.w, 1.0f);
    }
    @dst.set((float4)(@src.xyz * native_powr(fmax(native_divide(sum.x, sum.y), 1e-4f), @strength), @src.w));
}
