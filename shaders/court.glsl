// The demo's court: balls around a pool, a spinning cage, lanterns, and a far ring of columns.
// With STANDING a ray meets what stands still, and with MOVING the cage's hoops and the comet.
#include "court_things.glsl"

// Hoops on a sphere, seen from outside and from inside.
void hoops(inout Ray ray) {
    const vec2 through = crossings(CAGE_CENTRE - ray.from, ray.d, 1.0);
    // Traced alone they are not smoothed, and a wire that is thinner than a pixel would break up.
    const float wire = STANDING == 1 ? 0.012 : max(0.012, 1.3 * through.y * length(up) / frame_height);
    for (int side = 0; side < 2; ++side) {
        const vec3 n = ray.from + through[side] * ray.d - CAGE_CENTRE;
        const vec3 own = turned(n, -CAGE_SPIN * seconds);
        const vec4 wires = abs(vec4(own.xz, 0.707 * (own.x + own.z), 0.707 * (own.x - own.z)));
        const float nearest = min(min(min(wires.x, wires.y), min(wires.z, wires.w)), abs(abs(own.y) - 0.55));
        meet(ray, nearest < wire || abs(0.92 * own.y + 0.39 * own.x) < 0.07, through[side], side == 0 ? n : -n, CAGE);
    }
}

void pedestal(inout Ray ray) {
    ball(ray, CAGE_CENTRE, 0.09, BULB);
    drum(ray, level(CAGE_CENTRE), 0.95, 0.2, STONE);
    drum(ray, level(CAGE_CENTRE), 0.65, 0.4, STONE);
    drum(ray, level(CAGE_CENTRE), 0.22, 0.76, STONE);
}

float sag(float bays) {
    const float off = fract(bays) - 0.5;
    return 3.3 + 2.8 * off * off;
}

// Only the column and the bulb that are nearest to where the ray leaves the ring are tried.
void colonnade(inout Ray ray) {
    kerb(ray, COLONNADE - 1.7, COLONNADE + 1.0, 0.16, STONE);
    kerb(ray, COLONNADE - 1.0, COLONNADE + 1.0, 0.32, STONE);
    const float t = crossings(level(-ray.from), level(ray.d), COLONNADE).y;
    const vec3 p = ray.from + t * ray.d;
    const float bays = atan(p.x, p.z) / BAY;
    const vec3 foot = turned(vec3(0.0, 0.0, COLONNADE), round(bays) * BAY);
    drum(ray, foot, 0.42, 0.6, STONE);
    drum(ray, foot, 0.27, 4.0, COLUMN);
    drum(ray, foot + vec3(0.0, 4.0, 0.0), 0.4, 0.16, STONE);
    meet(ray, abs(p.y - sag(bays)) < 0.012, t, -ray.d, BRASS);
    const float bulb = (floor(bays * 4.0) + 0.5) / 4.0;
    ball(ray, turned(vec3(0.0, sag(bulb) - 0.05, COLONNADE), bulb * BAY), 0.04, BULB);
}

void lanterns(inout Ray ray) {
    for (int i = 0; i < 5; ++i) {
        const vec3 foot = turned(vec3(0.0, 0.0, 7.2), 0.14 + float(i) * (0.4 * PI));
        drum(ray, foot, 0.02, 1.6, BRASS);
        ball(ray, foot + vec3(0.0, 1.62, 0.0), 0.035, BULB);
    }
}

// The distance along the ray to the first thing that it meets, or FAR. `was` is where that point lay
// in the last frame.
float trace(vec3 from, vec3 d, out Surface s, out vec3 was) {
    Ray ray = Ray(from, d, FAR, vec3(0.0, 1.0, 0.0), FLOOR);
#if STANDING
    meet(ray, d.y < -1e-4 && from.y > 1e-3, -from.y / d.y, ray.n, FLOOR);
    for (int i = 0; i < BALLS; ++i) ball(ray, centre(i), PLACES[i].z, i);
    kerb(ray, POOL, POOL + 0.2, 0.16, STONE);
    kerb(ray, POOL + 0.1, POOL + 0.45, 0.07, STONE);
    pedestal(ray);
    colonnade(ray);
    lanterns(ray);
#endif
#if MOVING
    ball(ray, comet_at(seconds), COMET_RADIUS, COMET);
    hoops(ray);
#endif

    const vec4 finish = FINISHES[ray.thing];
    s = Surface(from + ray.t * d, normalize(ray.n), finish.a == 0.0 ? vec3(0.0) : finish.rgb,
                float(finish.a > 0.0), abs(finish.a), finish.a == 0.0 ? finish.rgb : vec3(0.0));
    was = ray.thing == COMET  ? s.p + comet_at(last_seconds) - comet_at(seconds)
          : ray.thing == CAGE ? CAGE_CENTRE + turned(s.p - CAGE_CENTRE, CAGE_SPIN * (last_seconds - seconds))
                              : s.p;

#if STANDING
    const vec2 grain = ray.thing == 2 ? s.n.xy * 0.45 + 0.5 : abs(fract((s.p.xz + s.p.y) * 0.06) * 2.0 - 1.0);
    const float noise = textureLod(marble, grain, 0.0).r;
    const float r = length(s.p.xz);
    if (ray.thing == 2) s.colour = mix(vec3(0.02, 0.16, 0.2), s.colour, smoothstep(0.0, 0.8, abs(sin(22.0 * noise))));
    if (ray.thing == STONE || ray.thing == COLUMN) s.colour *= 0.5 + noise;
    if (ray.thing == STONE && r < POOL + 0.004 && abs(s.p.y - 0.1) < 0.02) s.glow = vec3(0.25, 2.6, 5.0);
    if (ray.thing == FLOOR) {
        const float blur = 0.004 + 0.5 * ray.t / (frame_height * max(-d.y, 0.02));
        const float joint = (1.0 - smoothstep(0.0, 0.012 + blur, abs(fract(r / 1.5 - 0.1) - 0.5) * 1.5)) * 0.012 / (0.008 + blur);
        s.colour *= (0.2 + 1.6 * noise) * (1.0 - joint);
        s.rough = 0.1 + 0.16 * noise + 0.5 * joint;
    }
#endif
    return ray.t;
}
