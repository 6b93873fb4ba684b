// Screen-space reflections: each pixel follows its mirror ray through the depth, and shows what that meets.
#include "camera.h"
#include "sampling.h"
#bind layer src
#bind layer depth float
#bind layer normal float3
#bind layer ?roughness float val=0.15 min=0 max=1  // 0 is a mirror. A rougher surface blurs what is far from it.
#bind layer ?reflectance float val=0.2 min=0 max=1  // Seen head on. At a grazing angle it rises towards 1.
#bind layer !&dst
#bind layer !&found  // What each ray met, times how far that is trusted; and the trust.
#bind layer !&cone float2 format=rg16f  // The radius of its blur in pixels, times the trust; and the trust.
#bind layer !&blurred downscale=2 levels=5  // A pyramid of each.
#bind layer !&cones float2 format=rg16f downscale=2 levels=5
#bind parm reach float val=20 min=1 max=200 ui=log  // The longest ray, in the scene's units.
#bind parm thickness float val=0.4 min=0.01 max=5 ui=log  // How far each surface is taken to extend behind what is seen of it.
#bind parm steps int val=40 min=4 max=256  // More find thinner things.
#bind parm projection mat4 name=camera:projection
#bind parm near float name=camera:near
#alpha premultiplied

float depth_at(float2 uv) { return usable_depth(@depth.bufferIndex(pixel_at(uv, @depth.res))); }
float3 normal_at(float2 uv) { return @normal.bufferIndex(pixel_at(uv, @normal.res)); }

// A point in view space, as four numbers that all change evenly along a line in the picture: its
// place from 0 to 1, its depth over w, and 1 over w.
float4 projected(float3 point)
{
    const float4 clip = mat4vecmul(@projection, (float4)(point, 1.0f));
    return (float4)(0.5f * (clip.xy + clip.w), -point.z, 1.0f) / clip.w;
}

// How far such a point lies behind the surface that is seen there.
float behind(float4 point) { return point.z / point.w - depth_at(point.xy); }

// Where the ray first meets a surface, as a fraction of its way from `start` to `end`; -1 if it meets none.
float first_hit(float4 start, float4 end)
{
    // It stops at the picture's edge.
    const float2 way = end.xy - start.xy;
    const float2 room = (way > 0.0f ? 1.0f - start.xy : start.xy) / fmax(fabs(way), 1e-6f);
    const float last = fmin(fmin(room.x, room.y), 1.0f);
    float before = 0.0f, after = -1.0f, depth_before = start.z / start.w;
    for (int i = 1; i <= @steps; ++i) {
        // The first steps are the shortest, so that a reflection meets its object.
        const float part = (float)i / (float)@steps;
        const float t = last * part * (0.3f + 0.7f * part);
        const float4 point = mix(start, end, t);
        const float depth = point.z / point.w, surface = depth_at(point.xy);
        if (depth > surface && fmin(depth, depth_before) < surface + @thickness) {
            after = t;
            break;
        }
        before = t;
        depth_before = depth;
    }
    for (int i = 0; i < 5 && after > 0.0f; ++i) {
        const float middle = 0.5f * (before + after);
        const bool is_behind = behind(mix(start, end, middle)) > 0.0f;
        before = is_behind ? before : middle;
        after = is_behind ? middle : after;
    }
    return after;
}

float3 sight_at(float2 uv, float depth)
{
    return normalize(view_position(@projection, uv, 2.0f * depth) - view_position(@projection, uv, depth));
}

@KERNEL trace
{
    const float depth = depth_at(@P.texture);
    if (depth >= 1e9f) return;
    const float3 point = view_position(@projection, @P.texture, depth);
    const float3 facing = normal_at(@P.texture), sight = sight_at(@P.texture, depth);
    const float3 ray = sight - 2.0f * dot(sight, facing) * facing;

    // It starts over half a pixel above the surface, so that it does not meet that, and ends before the camera.
    const float pixel = distance(point, view_position(@projection, @P.texture + (float2)(0.0f, 1.0f / (float)@yres), depth));
    const float span = ray.z > 0.0f ? fmin(@reach, 0.9f * (depth - fmax(@near, 0.0f)) / ray.z) : @reach;
    const float3 origin = point + 0.6f * pixel * facing;
    const float4 start = projected(origin), end = projected(origin + span * ray);
    const float t = first_hit(start, end);
    if (t < 0.0f) return;
    const float4 hit = mix(start, end, t);

    // It fades wherever the picture may stop knowing: at its edges, at the end of the ray, behind
    // a surface, and on a surface that faces away.
    const float travelled = span * t * end.w / hit.w;
    const float2 margin = smoothstep(0.0f, 0.05f, 0.5f - fabs(hit.xy - 0.5f));
    const float trust = margin.x * margin.y * smoothstep(0.0f, 0.3f, 1.0f - travelled / @reach) *
                        smoothstep(0.0f, 0.5f, 1.0f - behind(hit) / @thickness) *
                        smoothstep(0.0f, 0.1f, -dot(normal_at(hit.xy), ray));

    // A rough surface's rays fill a cone, which is this wide where it lands.
    const float rough = clamp(@roughness, 0.0f, 1.0f);
    const float radius = fmin(2.0f * rough * rough * travelled / pixel * hit.w / start.w, 0.1f * (float)@yres);
    @found.set(trust * (float4)(@src.textureSample(hit.xy).xyz, 1.0f));
    @cone.set(trust * (float2)(radius, 1.0f));
}

// Filters the finer level with the weights 1 3 3 1 on each axis.
void halve(layer colours, layer radii)
{
    float4 colour = (float4)(0.0f);
    float2 radius = (float2)(0.0f);
    for (int i = 0; i < 16; ++i) {
        const int2 tap = (int2)(i & 3, i >> 2);
        const float weight = (float)((tap.x % 3 == 0 ? 1 : 3) * (tap.y % 3 == 0 ? 1 : 3)) / 64.0f;
        colour += weight * colours.bufferIndex(2 * @ixy + tap - 1);
        radius += weight * radii.bufferIndex(2 * @ixy + tap - 1);
    }
    @blurred.set(colour);
    @cones.set(radius);
}

@KERNEL blur_0 { halve(@found, @cone); }
@KERNEL blur levels(1, 4) { halve(@blurred.level(@Level - 1), @cones.level(@Level - 1)); }

// A rough surface averages its neighbours' rays, so the outline of a reflection is soft too.
@KERNEL resolve
{
    const float depth = depth_at(@P.texture);
    const float3 facing = normal_at(@P.texture);
    // A pixel whose own ray met nothing learns the radius from those around it.
    const float2 around = @cone + @cones.level(1).textureSample(@P.texture) + 0.1f * @cones.level(4).textureSample(@P.texture);
    const float radius = @roughness > 0.0f ? around.x / fmax(around.y, 1e-4f) : 0.0f;

    // Twelve samples on a spiral fill the cone, and each is blurred over the gaps between them.
    const float level = log2(fmax(radius, 1.0f)) - 2.0f;
    float4 sum = @found * fmax(2.0f - radius, 1e-4f);
    float total = fmax(2.0f - radius, 1e-4f);
    for (int i = 0; i < 12 && radius > 1.0f; ++i) {
        const float2 way = (float2)(cos(2.399963f * (float)i), sin(2.399963f * (float)i));
        const float2 uv = @P.texture + way * sqrt(((float)i + 0.5f) / 12.0f) * radius / convert_float2(@res);
        // Only a surface that faces the same way reflects the same things.
        const float weight = fmin(radius - 1.0f, 1.0f) * smoothstep(0.9f, 1.0f, dot(facing, normal_at(uv)));
        sum += weight * @blurred.textureSample(uv, level);
        total += weight;
    }

    // Schlick's approximation, which roughness keeps from reaching 1.
    const float head_on = clamp(@reflectance, 0.0f, 1.0f), slant = 1.0f - clamp(-dot(sight_at(@P.texture, depth), facing), 0.0f, 1.0f);
    const float4 reflected = depth < 1e9f ? sum / total * mix(head_on, clamp(1.0f - @roughness, head_on, 1.0f), pown(slant, 5)) : (float4)(0.0f);
    @dst.set((float4)(@src.xyz * (1.0f - reflected.w) + reflected.xyz * (@src.coverage ? @src.w : 1.0f), @src.w));
}
