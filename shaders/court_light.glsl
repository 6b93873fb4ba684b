// The light in the demo's court: shadows, lamps and one reflection.
#include "court.glsl"

// How much of the sun the balls let through, with a penumbra that widens with distance.
float sunlit(vec3 p) {
    float lit = has_sun;
    for (int i = 0; i < FIRST_LAMP; ++i) {
        const vec3 to = centre(i) - p;
        const float along = dot(to, SUN);
        if (along > 0.0)
            lit *= smoothstep(-0.02, 0.02, (length(to - along * SUN) - PLACES[i].z) / along);
    }
    return lit;
}

// How much of the sky the balls leave.
float openness(Surface s) {
    float open = 1.0;
    for (int i = 0; i < FIRST_LAMP; ++i) {
        const vec3 to = centre(i) - s.p;
        const float near = inversesqrt(dot(to, to));
        open *=
            1.0 - clamp(dot(s.n, to) * near * near * near * PLACES[i].z * PLACES[i].z, 0.0, 1.0);
    }
    return open;
}

vec3 lamp(Surface s, vec3 v, vec3 at, vec3 power, float spread) {
    const vec3 to = at - s.p;
    return power / (dot(to, to) + 0.02) * respond(s, v, normalize(to), spread);
}

vec3 direct_light(Surface s, vec3 v) {
    // The sun's glare on the far floor is eased off, or it would drown the scene.
    const vec3 glare = respond(s, v, SUN, 0.01);
    vec3 light = SUNLIGHT * sunlit(s.p) * glare / (1.0 + 2.2 * s.n.y * s.n.y * glare);
    for (int i = FIRST_LAMP; i < BALLS; ++i) {
        light += lamp(s, v, centre(i), FINISHES[i].rgb * PI * PLACES[i].z * PLACES[i].z, 0.25);
    }
    // The fountain's glow.
    return light + lamp(s, v, vec3(0.0, 1.3, 0.0),
                        vec3(5.0, 1.9, 0.4) * (1.0 + 0.06 * sin(9.0 * seconds)), 0.15);
}

vec3 reflection(Surface s, vec3 d) {
    const vec3 far = sky(d, s.rough);
#if !STANDING
    return far * (d.y < 0.0 ? 0.35 : 1.0);
#else
    Surface other;
    vec3 was;
    const float t = trace(s.p + 1e-3 * s.n, d, other, was);
    if (t >= FAR) return far;
    other.rough = max(other.rough, s.rough);
    const vec3 f = fresnel(other, dot(other.n, -d));
    const vec3 mirrored = reflect(d, other.n);
    const vec3 near =
        other.glow + f * sky(mirrored, other.rough) * (mirrored.y < 0.0 ? 0.3 : 1.0) +
        other.colour * (1.0 - other.metal) *
            (vec3(0.1, 0.1, 0.2) + has_sun * SUNLIGHT * max(dot(other.n, SUN), 0.0) / PI);
    // One ray cannot blur, so a rough surface fades what it reflects with distance.
    return mix(far * (d.y < 0.0 ? 0.35 : 1.0), near, exp(-s.rough * s.rough * (t + 1.0) * 6.0));
#endif
}
