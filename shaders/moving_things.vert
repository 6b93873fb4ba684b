// A square in front of the cage, and one in front of the comet, so that only their pixels are traced.
#include "panorama.glsl"
#include "view.glsl"
#include "court_things.glsl"
out vec2 uv;

void main() {
    const vec3 middle = gl_InstanceID == 0 ? CAGE_CENTRE : comet_at(seconds);
    const float radius = gl_InstanceID == 0 ? 1.0 : COMET_RADIUS;
    const vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    // The bounds of the cube around the sphere. They are the whole frame if the eye is beside or in that cube.
    const vec3 to = middle - eye;
    const float depth = dot(to, forward);
    const vec2 side = (vec2(dot(to, normalize(right)), dot(to, normalize(up))) + radius * corner) / vec2(length(right), length(up));
    const vec2 place = depth > radius ? corner * max(corner * side / (depth - radius), corner * side / (depth + radius)) : corner;
    const vec2 padded = clamp(place + 2.0 * corner / frame_size, -1.0, 1.0);
    uv = 0.5 * padded + 0.5;
    gl_Position = vec4(padded, 0.0, 1.0);
}
