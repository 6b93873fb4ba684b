// Paints the built-in sky: a low sun's glow, lit clouds, and hills on the horizon.
#include "panorama.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba32f, binding = 0) writeonly uniform image2D sky;

float random(ivec2 cell) {
    uint h = uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x85ebca77u;
    h = (h ^ (h >> 15)) * 0x846ca68bu;
    return float(h >> 8) / 16777216.0;
}

float fractal(vec2 p) {
    float sum = 0.0;
    for (float weight = 0.5; weight > 0.02; weight *= 0.5) {
        const ivec2 c = ivec2(floor(p));
        const vec2 f = smoothstep(0.0, 1.0, fract(p));
        sum += weight * mix(mix(random(c), random(c + ivec2(1, 0)), f.x),
                            mix(random(c + ivec2(0, 1)), random(c + 1), f.x), f.y);
        p = mat2(1.6, 1.2, -1.2, 1.6) * p + 7.3;
    }
    return sum;
}

void main() {
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    const vec3 d = panorama_direction((vec2(at) + 0.5) / vec2(imageSize(sky)));
    const float height = abs(d.y);
    const float away = acos(clamp(dot(d, SUN), -1.0, 1.0));
    const float sunward = exp(-1.5 * away);

    vec3 c = mix(vec3(0.012, 0.04, 0.17), vec3(0.07, 0.15, 0.36), exp(-3.5 * height));
    c = mix(c, mix(vec3(0.42, 0.17, 0.2), vec3(2.0, 0.5, 0.08), sunward),
            exp(-height * (11.0 - 4.0 * sunward)));
    c += vec3(2.4, 1.0, 0.25) * exp(-13.0 * away);

    if (d.y > 0.0) {
        const vec2 p = d.xz / (d.y + 0.16) * vec2(0.8, 1.5) + 3.0;
        const float cloud = fractal(p);
        // Thinner cloud towards the sun lets its light reach this edge.
        const float lit = clamp(0.4 + 5.0 * (cloud - fractal(p + 0.2 * SUN.xz)), 0.0, 1.0);
        const vec3 light = mix(vec3(0.4, 0.16, 0.22), vec3(3.2, 0.85, 0.22), sunward);
        c = mix(c, mix(vec3(0.05, 0.05, 0.11), light, lit * lit),
                0.9 * smoothstep(0.48, 0.7, cloud) * smoothstep(0.03, 0.16, d.y));
    }
    for (int range = 0; range < 2; ++range) {
        const float crest = (0.075 - 0.03 * float(range)) *
                            (fractal(d.xz * (4.0 + 2.0 * float(range)) + 20.0) - 0.15);
        c = mix(c, c * vec3(0.3, 0.36, 0.6) + vec3(0.004, 0.008, 0.025),
                smoothstep(0.005, -0.005, d.y - crest));
    }
    imageStore(sky, at, vec4(c, 1.0));
}
