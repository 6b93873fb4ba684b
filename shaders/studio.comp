// Paints the light for models: white walls, a darker floor, and three soft boxes. A matt surface
// that faces the camera gets about 1, and so shows its own colour.
#include "panorama.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba32f, binding = 0) writeonly uniform image2D sky;

// 1 inside a box that reaches `size` to each side of its direction, seen from a distance of 1.
float box(vec3 d, vec3 towards, vec2 size) {
    towards = normalize(towards);
    const vec3 across = normalize(cross(vec3(0.0, 1.0, 0.0), towards));
    const vec2 at = abs(vec2(dot(d, across), dot(d, cross(towards, across))));
    const vec2 inside = smoothstep(0.0, 0.05, size * dot(d, towards) - at);
    return inside.x * inside.y;
}

void main() {
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    const vec3 d = panorama_direction((vec2(at) + 0.5) / vec2(imageSize(sky)));
    float light = mix(0.22, 0.55, smoothstep(-0.25, 0.25, d.y));
    light += 5.5 * box(d, vec3(-0.45, 0.7, 0.8), vec2(0.4, 0.32));
    light += 1.6 * box(d, vec3(1.0, 0.2, 0.55), vec2(0.3, 0.5));
    light += 3.5 * box(d, vec3(0.3, 0.65, -1.0), vec2(0.55, 0.2));
    imageStore(sky, at, vec4(vec3(light), 1.0));
}
