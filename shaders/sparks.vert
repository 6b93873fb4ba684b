// A cloud's points, as lights whose total does not depend on the frame's size.
#include "view.glsl"
layout(location = 0) in vec3 P;
layout(location = 2) in vec3 Cd;
layout(location = 3) in vec3 last_P;
flat out vec3 light;
flat out vec4 depth_motion_solid;

void main() {
    gl_Position = to_clip * vec4(P, 1.0);
    const float pixels = 0.0055 * frame_height / (length(up) * gl_Position.w);
    gl_PointSize = clamp(round(pixels), 1.0, 16.0);
    light = 2.5 * Cd * pixels * pixels / (gl_PointSize * gl_PointSize);
    // A spark that has jumped is a new one.
    const vec3 was = distance(P, last_P) < 0.5 ? last_P : P;
    const vec2 pixel = (0.5 * gl_Position.xy / gl_Position.w + 0.5) * frame_size;
    depth_motion_solid = vec4(gl_Position.w, motion_from(vec4(was, 1.0), pixel), max(Cd.r, max(Cd.g, Cd.b)) > 1.0);
}
