// Lighting for every surface.
#include "panorama.glsl"
#include "srgb.glsl"
#include "view.glsl"
layout(binding = 0) uniform sampler2D sky_sharp;
layout(binding = 1) uniform sampler2D sky_blurred;
layout(binding = 2) uniform sampler2D marble;  // Made by the compute device in each frame.
layout(location = 0) out vec4 out_colour;
layout(location = 1) out float out_depth;
layout(location = 2) out vec4 out_normal;
layout(location = 3) out vec4 out_motion;

const float FAR = 1000.0;
const vec3 SUNLIGHT = vec3(3.6, 1.7, 0.7);

struct Surface {
    vec3 p;
    vec3 n;
    vec3 colour;
    float metal;
    float rough;
    vec3 glow;
};

vec3 sky(vec3 d, float rough) {
    const vec2 uv = panorama_uv(d);
    return mix(textureLod(sky_sharp, uv, 0.0).rgb,
               textureLod(sky_blurred, uv, rough * 5.0 - 1.0).rgb, smoothstep(0.04, 0.2, rough));
}

vec3 fresnel(Surface s, float facing) {
    const vec3 f0 = mix(vec3(0.04), s.colour, s.metal);
    const float edge = 1.0 - clamp(facing, 0.0, 1.0);
    return f0 + (max(vec3(1.0 - s.rough), f0) - f0) * edge * edge * edge * edge * edge;
}

// Lambert and GGX, for a light whose size keeps the highlight from being narrower than `spread`.
vec3 respond(Surface s, vec3 v, vec3 l, float spread) {
    const vec3 h = normalize(v + l);
    const float a = s.rough * s.rough + spread;
    const float nl = max(dot(s.n, l), 0.0);
    const float nv = max(dot(s.n, v), 0.01);
    const float k = dot(s.n, h) * dot(s.n, h) * (a * a - 1.0) + 1.0;
    const float gloss = a * a / (PI * k * k) * 0.5 / mix(2.0 * nl * nv, nl + nv, a);
    return nl * (s.colour * (1.0 - s.metal) / PI + gloss * fresnel(s, dot(v, h)));
}

#if COURT
#include "court_light.glsl"
#else
vec3 direct_light(Surface s, vec3 v) {
    return has_sun * SUNLIGHT * respond(s, v, SUN, 0.01);
}
vec3 reflection(Surface s, vec3 d) {
    return sky(d, s.rough);
}
float openness(Surface s) {
    return 1.0;
}
#endif

vec3 shade(Surface s, vec3 v) {
    const vec3 f = fresnel(s, dot(s.n, v));
    const vec3 ambient = textureLod(sky_blurred, panorama_uv(s.n), 4.0).rgb;
    return s.glow + direct_light(s, v) + f * reflection(s, reflect(-v, s.n)) +
           (1.0 - f) * s.colour * (1.0 - s.metal) * ambient * openness(s);
}

// `was` is where the point lay in the last frame; for the sky, a direction with w = 0.
void finish(vec3 light, float depth, vec3 n, vec4 was) {
    light = clamp(light, 0.0, 65000.0);
    out_colour = vec4(encode > 0.0 ? srgb_encode(light) : light, 1.0);
    out_depth = depth;
    out_normal = vec4(dot(n, normalize(right)), dot(n, normalize(up)), -dot(n, forward), 1.0);
    out_motion = vec4(motion_from(was, gl_FragCoord.xy), 0.0, 1.0);
}
