// glTF's metallic-roughness material.
#include "light.glsl"
in Point {
    vec3 p;
    vec3 was;
    vec3 n;
    vec3 colour;
    vec2 uv;
} point;
layout(location = 0) uniform vec4 base;
layout(location = 1) uniform vec3 emission;
layout(location = 2) uniform vec3 metal_rough_cutoff;
layout(location = 3) uniform ivec4 maps;  // Negative where the material has none.
layout(binding = 3) uniform sampler2D base_map;
layout(binding = 4) uniform sampler2D metal_rough_map;
layout(binding = 5) uniform sampler2D emission_map;
layout(binding = 6) uniform sampler2D normal_map;

void main() {
    const vec3 v = normalize(eye - point.p);
    const vec3 dx = dFdx(point.p);
    const vec3 dy = dFdy(point.p);
    const vec3 n =
        dot(point.n, point.n) > 0.01 ? point.n * (gl_FrontFacing ? 1.0 : -1.0) : cross(dx, dy);
    Surface s = Surface(point.p, normalize(n), base.rgb * point.colour, metal_rough_cutoff.x,
                        metal_rough_cutoff.y, emission);
#if COURT
    if (length(s.p.xz) > POOL) discard;
#else
    const vec4 texel = maps.x < 0 ? vec4(1.0) : texture(base_map, point.uv);
    s.colour *= srgb_decode(texel.rgb);
    if (maps.y >= 0) {
        const vec4 both = texture(metal_rough_map, point.uv);
        s.metal *= both.b;
        s.rough *= both.g;
    }
    if (maps.z >= 0) s.glow *= srgb_decode(texture(emission_map, point.uv).rgb);
    if (maps.w >= 0) {
        // The tangents come from how the texture's coordinates change across the screen.
        const mat2x3 axes = mat2x3(cross(dy, s.n), cross(s.n, dx)) *
                            transpose(mat2(dFdx(point.uv), dFdy(point.uv)));
        const vec3 bump = texture(normal_map, point.uv).xyz * 2.0 - 1.0;
        s.n = normalize(axes * (bump.xy * vec2(1.0, -1.0)) /
                            max(max(length(axes[0]), length(axes[1])), 1e-20) +
                        s.n * bump.z);
    }
    if (texel.a * base.a < metal_rough_cutoff.z) discard;
#endif
    finish(shade(s, v), dot(s.p - eye, forward), s.n, vec4(point.was, 1.0));
}
