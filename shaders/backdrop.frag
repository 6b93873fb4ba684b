// The sky with its sun, and the court; or the studio's plain backdrop.
#include "light.glsl"
in vec2 uv;

void main() {
    const vec2 place = (uv - jitter / frame_size) * 2.0 - 1.0;
    const vec3 d = normalize(forward + place.x * right + place.y * up);
    const float pixel = length(up) / frame_height;
    const float disc = 1.0 - smoothstep(0.009 - pixel, 0.009 + pixel, distance(d, SUN));
    vec3 light = sky(d, 0.0) + has_sun * disc * vec3(1500.0, 760.0, 260.0);
#if STUDIO
    light = vec3(mix(0.2, 0.11, smoothstep(0.0, 1.5, length(place - vec2(0.0, 0.2)))));
#endif
    float depth = FAR;
    vec3 normal = -forward;
    vec4 was = vec4(d, 0.0);
    gl_FragDepth = 1.0;
#if COURT
    Surface s;
    vec3 before;
    const float t = trace(eye, d, s, before);
#if !STANDING
    if (t >= FAR) discard;
    light = shade(s, -d);
#endif
    if (t < FAR) {
#if STANDING
        light = mix(light, shade(s, -d), exp(-max(t - 15.0, 0.0) / 70.0));
#endif
        depth = t * dot(d, forward);
        normal = s.n;
        was = vec4(before, 1.0);
        // The pool's waves dip below the floor, so there the floor hides nothing.
        const vec4 clip = to_clip * vec4(s.p, 1.0);
        if (s.p.y > 1e-3 || length(s.p.xz) > POOL) gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
    }
#endif
    finish(light, depth, normal, was);
}
