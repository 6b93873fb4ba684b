// glTF's metallic-roughness material.
#include "light.glsl"
in Point {
    vec3 p;
    vec3 was;
    vec3 n;
    vec4 colour;
    vec4 uvs;
} point;
const int BASE = 0, METAL_ROUGH = 1, EMISSIVE = 2, NORMAL = 3, OCCLUSION = 4;
layout(location = 0) uniform vec4 base;
layout(location = 1) uniform vec3 emission;
layout(location = 2) uniform vec4 metal_rough_bump_occlusion;
layout(location = 3) uniform vec3 cutoff_blended_unlit;
layout(location = 4) uniform int uv_sets[5];  // Negative where the material has no map.
layout(location = 9) uniform mat3x2 uv_moves[5];
layout(binding = 3) uniform sampler2D maps[5];

vec2 uv_of(int map) {
    return uv_moves[map] * vec3(uv_sets[map] == 1 ? point.uvs.zw : point.uvs.xy, 1.0);
}

// GLSL lets only a constant choose among samplers. Jittered frames are averaged, so they can take a
// finer level.
#define TEXEL(map) (uv_sets[map] < 0 ? vec4(1.0) : texture(maps[map], uv_of(map), jitter == vec2(0.0) ? 0.0 : -1.0))

void main() {
    const vec3 v = normalize(eye - point.p);
    const vec3 dx = dFdx(point.p);
    const vec3 dy = dFdy(point.p);
    const float side = gl_FrontFacing ? 1.0 : -1.0;
    const vec3 n = dot(point.n, point.n) > 0.01 ? point.n * side : cross(dx, dy);
    vec4 colour = base * point.colour;
    Surface s = Surface(point.p, normalize(n), colour.rgb, metal_rough_bump_occlusion.x,
                        metal_rough_bump_occlusion.y, vec3(0.0));
    float open = 1.0;
#if COURT
    if (length(s.p.xz) > POOL) discard;
#else
    colour *= TEXEL(BASE);
    s.colour = colour.rgb;
    const vec4 both = TEXEL(METAL_ROUGH);
    s.metal *= both.b;
    s.rough *= both.g;
    open = mix(1.0, TEXEL(OCCLUSION).r, metal_rough_bump_occlusion.w);
    if (uv_sets[NORMAL] >= 0) {
        // The tangents come from how the texture's coordinates change across the screen.
        const mat2x3 axes = mat2x3(cross(dy, s.n), cross(s.n, dx)) *
                            transpose(mat2(dFdx(uv_of(NORMAL)), dFdy(uv_of(NORMAL))));
        const vec3 bump = TEXEL(NORMAL).xyz * 2.0 - 1.0;
        s.n = normalize(axes * (bump.xy * vec2(side, -side) * metal_rough_bump_occlusion.z) /
                            max(max(length(axes[0]), length(axes[1])), 1e-20) +
                        s.n * bump.z);
    }
#endif
    const vec3 lit = emission * TEXEL(EMISSIVE).rgb + open * shade(s, v);
    finish(cutoff_blended_unlit.z > 0.0 ? s.colour : lit, dot(s.p - eye, forward), s.n, vec4(point.was, 1.0));
    if (colour.a < cutoff_blended_unlit.x) discard;
    if (cutoff_blended_unlit.y > 0.0) out_colour.a = colour.a;
}
