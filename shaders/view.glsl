// The camera; src/demo/scene/shot.cpp fills it.
layout(std140, binding = 0) uniform View {
    mat4 to_clip;
    mat4 to_last_clip;
    vec3 eye;
    float seconds;
    vec3 forward;
    float encode;
    vec3 right;
    float has_sun;
    vec3 up;
    float frame_height;
    vec2 jitter;
    vec2 frame_size;
    float last_seconds;
};

// The layer `motion`, for a point that is drawn at `pixel`.
vec2 motion_from(vec4 was, vec2 pixel) {
    const vec4 last = to_last_clip * was;
    return last.w > 0.0 ? (0.5 * last.xy / last.w + 0.5) * frame_size - (pixel - jitter) : vec2(0.0);
}

// The demo's pool is the grid, shrunk and cut round.
const float POOL = 1.9;
