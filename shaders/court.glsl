// The demo's court: balls around a pool, a spinning cage, lanterns, and a far ring of columns.
#include "shapes.glsl"
const int BALLS = 7;
const int FIRST_LAMP = 5;
// Where each stands on the floor, and its radius.
const vec3 PLACES[BALLS] = {vec3(-3.7, -0.4, 1.25), vec3(3.9, -0.9, 1.1),   vec3(2.75, 1.75, 0.55),
                            vec3(-2.45, 2.2, 0.45), vec3(-4.6, -5.2, 0.75), vec3(-1.45, 2.9, 0.15),
                            vec3(3.75, 1.35, 0.17)};
const int STONE = 7, BRASS = 8, BULB = 9, CAGE = 10, COMET = 11, COLUMN = 12, FLOOR = 13;
// Colour, or a lamp's light; and roughness, which is negative for what is not metal and 0 for a lamp.
const vec4 FINISHES[14] = {vec4(0.92, 0.93, 0.95, 0.03), vec4(1.0, 0.7, 0.28, 0.16),  vec4(0.8, 0.8, 0.8, -0.1),
                           vec4(0.55, 0.03, 0.02, -0.55), vec4(0.03, 0.1, 0.3, -0.08), vec4(1.5, 14.0, 30.0, 0.0),
                           vec4(30.0, 2.5, 10.0, 0.0),    vec4(0.5, 0.44, 0.4, -0.8),  vec4(0.3, 0.2, 0.1, 0.4),
                           vec4(42.0, 21.0, 7.0, 0.0),    vec4(1.0, 0.66, 0.3, 0.28),  vec4(1.0, 5.0, 3.2, 0.0),
                           vec4(0.55, 0.48, 0.43, -0.8),  vec4(0.04, 0.042, 0.05, -0.1)};
const vec3 CAGE_CENTRE = vec3(0.3, 1.75, -4.0);
const float CAGE_SPIN = 1.6;
const float COLONNADE = 16.0;
const float BAY = 2.0 * PI / 36.0;

vec3 centre(int i) {
    return vec3(PLACES[i].x, PLACES[i].z, PLACES[i].y);
}

vec3 comet_at(float time) {
    return turned(vec3(2.1, 1.75 + 0.5 * sin(2.3 * time), 0.0), 5.0 * time);
}

// Hoops on a sphere, seen from outside and from inside.
void cage(inout Ray ray) {
    const vec2 through = crossings(CAGE_CENTRE - ray.from, ray.d, 1.0);
    for (int side = 0; side < 2; ++side) {
        const vec3 n = ray.from + through[side] * ray.d - CAGE_CENTRE;
        const vec3 own = turned(n, -CAGE_SPIN * seconds);
        const vec4 wires = abs(vec4(own.xz, 0.707 * (own.x + own.z), 0.707 * (own.x - own.z)));
        const float nearest = min(min(min(wires.x, wires.y), min(wires.z, wires.w)), abs(abs(own.y) - 0.55));
        meet(ray, nearest < 0.012 || abs(0.92 * own.y + 0.39 * own.x) < 0.07, through[side], side == 0 ? n : -n, CAGE);
    }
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
    meet(ray, d.y < -1e-4 && from.y > 1e-3, -from.y / d.y, ray.n, FLOOR);
    for (int i = 0; i < BALLS; ++i) ball(ray, centre(i), PLACES[i].z, i);
    ball(ray, comet_at(seconds), 0.09, COMET);
    kerb(ray, POOL, POOL + 0.2, 0.16, STONE);
    kerb(ray, POOL + 0.1, POOL + 0.45, 0.07, STONE);
    cage(ray);
    colonnade(ray);
    lanterns(ray);

    const vec4 finish = FINISHES[ray.thing];
    s = Surface(from + ray.t * d, normalize(ray.n), finish.a == 0.0 ? vec3(0.0) : finish.rgb,
                float(finish.a > 0.0), abs(finish.a), finish.a == 0.0 ? finish.rgb : vec3(0.0));
    was = ray.thing == COMET  ? s.p + comet_at(last_seconds) - comet_at(seconds)
          : ray.thing == CAGE ? CAGE_CENTRE + turned(s.p - CAGE_CENTRE, CAGE_SPIN * (last_seconds - seconds))
                              : s.p;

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
    return ray.t;
}
