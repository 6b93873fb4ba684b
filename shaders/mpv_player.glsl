// The passes that the player itself puts between the hooks. compiler/effect/mpv.cpp chooses one.

// Catmull and Rom's cubic.
float weight_at(float d) {
    d = abs(d);
    return d < 1.0 ? (1.5 * d - 2.5) * d * d + 1.0 : d < 2.0 ? ((2.5 - 0.5 * d) * d - 4.0) * d + 2.0 : 0.0;
}

// `shift` is in the texture's pixels. When it shrinks a picture, the filter widens, up to 8 times.
vec4 resampled(sampler2D from, vec2 shift) {
    const ivec2 size = textureSize(from, 0);
    if (vec2(size) == BT_SIZE && shift == vec2(0.0)) return texelFetch(from, BT_PIXEL, 0);
    const vec2 centre = (vec2(BT_PIXEL) + 0.5) * vec2(size) / BT_SIZE + shift - 0.5;
    const vec2 width = clamp(vec2(size) / BT_SIZE, 1.0, 8.0);
    const ivec2 first = ivec2(floor(centre - 2.0 * width)) + 1;
    const ivec2 taps = ivec2(ceil(4.0 * width));
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int y = 0; y < taps.y; ++y) {
        for (int x = 0; x < taps.x; ++x) {
            const vec2 d = (vec2(first + ivec2(x, y)) - centre) / width;
            const float weight = weight_at(d.x) * weight_at(d.y);
            sum += weight * texelFetch(from, clamp(first + ivec2(x, y), ivec2(0), size - 1), 0);
            total += weight;
        }
    }
    return sum / total;
}

// mpv's sigmoid has its centre at 0.75 and a slope of 6.5.
const float LOW = 1.0 / (1.0 + exp(6.5 * 0.75));
const float SPAN = 1.0 / (1.0 + exp(6.5 * (0.75 - 1.0))) - LOW;
vec3 to_sigmoid(vec3 c) { return 0.75 - log(1.0 / (clamp(c, 0.0, 1.0) * SPAN + LOW) - 1.0) / 6.5; }
vec3 from_sigmoid(vec3 c) { return (1.0 / (1.0 + exp(6.5 * (0.75 - clamp(c, 0.0, 1.0)))) - LOW) / SPAN; }

vec4 hook() { return vec4(BT_FORMULA); }
