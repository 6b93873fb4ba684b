// A cloud's points, as lights whose total does not depend on the frame's size.
#include "view.glsl"
layout(location = 0) in vec3 P;
layout(location = 2) in vec3 Cd;
out vec3 light;

void main() {
    gl_Position = to_clip * vec4(P, 1.0);
    const float pixels = 0.0055 * frame_height / (length(up) * gl_Position.w);
    gl_PointSize = clamp(round(pixels), 1.0, 16.0);
    light = 2.5 * Cd * pixels * pixels / (gl_PointSize * gl_PointSize);
}
