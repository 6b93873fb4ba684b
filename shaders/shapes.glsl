// Where a ray meets simple shapes. Each function keeps the nearer of its own hit and the one so far.
struct Ray {
    vec3 from;
    vec3 d;
    float t;
    vec3 n;
    int thing;
};

void meet(inout Ray ray, bool hits, float t, vec3 n, int thing) {
    if (!hits || t <= 0.0 || t >= ray.t) return;
    ray.t = t;
    ray.n = n;
    ray.thing = thing;
}

// The way in and the way out, or two negative numbers. The square is taken of the ray's distance from
// the centre, not of the eye's, which would leave no digits for a grazing ray.
vec2 crossings(vec3 to, vec3 d, float radius) {
    const float speed = 1.0 / max(dot(d, d), 1e-12);
    const float along = dot(to, d) * speed;
    const vec3 off = to - along * d;
    const float inside = radius * radius - dot(off, off);
    return inside > 0.0 ? along + vec2(-1.0, 1.0) * sqrt(inside * speed) : vec2(-1.0);
}

vec3 level(vec3 v) {
    return vec3(v.x, 0.0, v.z);
}

void ball(inout Ray ray, vec3 centre, float radius, int thing) {
    const float t = crossings(centre - ray.from, ray.d, radius).x;
    meet(ray, true, t, ray.from + t * ray.d - centre, thing);
}

// An upright cylinder, from `foot` up by `height`.
void drum(inout Ray ray, vec3 foot, float radius, float height, int thing) {
    const vec3 from = ray.from - foot;
    const vec2 wall = crossings(level(-from), level(ray.d), radius);
    const vec2 ends = (vec2(0.0, height) - from.y) / ray.d.y;
    const float t = max(wall.x, min(ends.x, ends.y));
    meet(ray, t < min(wall.y, max(ends.x, ends.y)), t,
         t == wall.x ? level(from + t * ray.d) : vec3(0.0, -ray.d.y, 0.0), thing);
}

// A circular step about the origin, between two radii.
void kerb(inout Ray ray, float inner, float outer, float height, int thing) {
    const float top = (height - ray.from.y) / ray.d.y;
    const float r = length(ray.from.xz + top * ray.d.xz);
    meet(ray, r > inner && r < outer, top, vec3(0.0, 1.0, 0.0), thing);
    const float outside = crossings(level(-ray.from), level(ray.d), outer).x;
    const float inside = crossings(level(-ray.from), level(ray.d), inner).y;
    const vec3 p = ray.from + outside * ray.d;
    const vec3 q = ray.from + inside * ray.d;
    meet(ray, p.y < height, outside, level(p), thing);
    meet(ray, q.y < height, inside, level(-q), thing);
}

// About the upright axis.
vec3 turned(vec3 p, float angle) {
    return vec3(p.x * cos(angle) + p.z * sin(angle), p.y, p.z * cos(angle) - p.x * sin(angle));
}
