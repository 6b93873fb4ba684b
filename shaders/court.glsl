// The demo's court: a stone floor, and balls of metal, marble and light around the pool.
const int BALLS = 8;
const int FIRST_LAMP = 6;
// Where each stands on the floor, and its radius.
const vec3 PLACES[BALLS] = {vec3(-3.7, -0.4, 1.25), vec3(3.9, -0.9, 1.1),  vec3(2.75, 1.75, 0.55),
                            vec3(-2.45, 2.2, 0.45), vec3(2.4, -4.6, 0.9),  vec3(-4.6, -5.2, 0.75),
                            vec3(-1.45, 2.9, 0.15), vec3(3.75, 1.35, 0.17)};
// Colour, or a lamp's light; and roughness, which is negative for what is not metal.
const vec4 FINISHES[BALLS] = {vec4(0.92, 0.93, 0.95, 0.03), vec4(1.0, 0.7, 0.28, 0.16),
                              vec4(0.8, 0.8, 0.8, -0.1),    vec4(0.55, 0.03, 0.02, -0.55),
                              vec4(0.95, 0.5, 0.36, 0.42),  vec4(0.03, 0.1, 0.3, -0.08),
                              vec4(1.5, 14.0, 30.0, 0.0),   vec4(30.0, 2.5, 10.0, 0.0)};

vec3 centre(int i) {
    return vec3(PLACES[i].x, PLACES[i].z, PLACES[i].y);
}

// The distance along the ray to the first thing that it meets, or FAR.
float trace(vec3 from, vec3 d, out Surface s) {
    float t = d.y < -1e-4 && from.y > 1e-3 ? min(-from.y / d.y, FAR) : FAR;
    vec3 middle = vec3(0.0);
    vec4 finish = vec4(0.0);
    int ball = -1;
    for (int i = 0; i < BALLS; ++i) {
        const vec3 to = centre(i) - from;
        const float along = dot(to, d);
        const float inside = PLACES[i].z * PLACES[i].z - dot(to, to) + along * along;
        const float hit = along - sqrt(max(inside, 0.0));
        if (inside > 0.0 && hit > 1e-3 && hit < t) {
            t = hit;
            ball = i;
            middle = centre(i);
            finish = FINISHES[i];
        }
    }
    s.p = from + t * d;
    s.n = ball < 0 ? vec3(0.0, 1.0, 0.0) : normalize(s.p - middle);
    s.colour = ball < FIRST_LAMP ? finish.rgb : vec3(0.0);
    s.glow = ball < FIRST_LAMP ? vec3(0.0) : finish.rgb;
    s.metal = float(finish.a > 0.0);
    s.rough = abs(finish.a);

    const vec2 grain = ball < 0 ? abs(fract(s.p.xz * 0.06) * 2.0 - 1.0) : s.n.xy * 0.45 + 0.5;
    const float noise = textureLod(marble, grain, 0.0).r;
    if (ball == 2)
        s.colour =
            mix(vec3(0.02, 0.16, 0.2), s.colour, smoothstep(0.0, 0.8, abs(sin(22.0 * noise))));
    if (ball < 0) {
        const float r = length(s.p.xz);
        const float blur = 0.004 + 0.5 * t / (frame_height * max(-d.y, 0.02));
        const float joint = smoothstep(0.012 + blur, 0.0, abs(fract(r / 1.5 - 0.1) - 0.5) * 1.5) *
                            0.012 / (0.008 + blur);
        s.colour = vec3(0.04, 0.042, 0.05) * (0.2 + 1.6 * noise) * (1.0 - joint);
        s.rough = 0.1 + 0.16 * noise + 0.5 * joint;
        s.glow = vec3(0.25, 2.6, 5.0) * smoothstep(0.02 + blur, 0.01, abs(r - POOL - 0.03));
    }
    return t;
}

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
    vec3 light = SUNLIGHT * sunlit(s.p) * glare / (1.0 + 0.4 * s.n.y * s.n.y * glare);
    for (int i = FIRST_LAMP; i < BALLS; ++i) {
        light += lamp(s, v, centre(i), FINISHES[i].rgb * PI * PLACES[i].z * PLACES[i].z, 0.25);
    }
    // The fountain's glow.
    return light + lamp(s, v, vec3(0.0, 1.3, 0.0),
                        vec3(5.0, 1.9, 0.4) * (1.0 + 0.06 * sin(9.0 * seconds)), 0.15);
}

vec3 reflection(Surface s, vec3 d) {
    const vec3 far = sky(d, s.rough);
    Surface other;
    const float t = trace(s.p, d, other);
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
}
