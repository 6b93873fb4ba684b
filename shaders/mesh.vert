// The mesh, as the deformers left it, and moved by its animation.
#include "view.glsl"
layout(location = 0) in vec3 P;
layout(location = 1) in vec3 N;
layout(location = 2) in vec3 Cd;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec2 uv2;
layout(location = 5) in float alpha;
layout(location = 6) in vec3 last_P;
layout(location = 7) in vec3 move_P;
layout(location = 8) in vec3 move_N;
layout(location = 9) in vec3 last_move_P;
out Point { vec3 p; vec3 was; vec3 n; vec4 colour; vec4 uvs; } point;

void main() {
    const float scale = COURT == 1 ? POOL / 4.9 : 1.0;
    point.p = (P + move_P) * scale;
    point.was = (last_P + last_move_P) * scale;
    point.n = N + move_N;
    point.colour = vec4(Cd, alpha);
    point.uvs = vec4(uv, uv2);
    gl_Position = to_clip * vec4(point.p, 1.0);
}
