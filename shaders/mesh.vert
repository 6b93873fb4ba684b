// The mesh, as the deformers left it.
#include "view.glsl"
layout(location = 0) in vec3 P;
layout(location = 1) in vec3 N;
layout(location = 2) in vec3 Cd;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec3 last_P;
out Point { vec3 p; vec3 was; vec3 n; vec3 colour; vec2 uv; } point;

void main() {
    const float scale = COURT == 1 ? POOL / 4.9 : 1.0;
    point.p = P * scale;
    point.was = last_P * scale;
    point.n = N;
    point.colour = Cd;
    point.uv = uv;
    gl_Position = to_clip * vec4(point.p, 1.0);
}
