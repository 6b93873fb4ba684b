// Shows the result: whole, wiped against the frame as it was drawn, or as its difference from
// another.
#include "srgb.glsl"
layout(binding = 0) uniform sampler2D result;
layout(binding = 1) uniform sampler2D other;
layout(location = 0) uniform vec4 place;   // The picture's corner and size, in the window's pixels.
layout(location = 1) uniform ivec3 style;  // Result encoded, other encoded, nearest pixel.
layout(location = 2) uniform vec2 compare;  // The wipe's x in pixels, and the difference's gain.
layout(location = 3) uniform ivec2 straight;  // The result's alpha, and the other's.
layout(location = 4) uniform vec4 parts;  // How much of its texture the result fills, and the other picture.
out vec4 colour;

// Filtered as premultiplied light, so that what alpha hides stays hidden, over a checkerboard.
vec3 over_checks(sampler2D picture, vec2 at, int encoded, int is_straight) {
    const ivec2 size = textureSize(picture, 0);
    const vec2 corner = at * vec2(size) - 0.5;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; ++i) {
        const vec2 texel = floor(corner) + vec2(i & 1, i >> 1);
        const vec2 weight = 1.0 - abs(corner - texel);
        vec4 c = texelFetch(picture, clamp(ivec2(texel), ivec2(0), size - 1), 0);
        if (encoded == 1) c.rgb = srgb_decode(c.rgb);
        if (is_straight == 1) c.rgb *= c.a;
        sum += weight.x * weight.y * c;
    }
    const ivec2 check = ivec2(gl_FragCoord.xy) / 12;
    return sum.rgb + (1.0 - clamp(sum.a, 0.0, 1.0)) * ((check.x + check.y) % 2 == 0 ? 0.05 : 0.1);
}

vec3 shown(sampler2D picture, vec2 at, int encoded, int is_straight) {
    const vec2 size = vec2(textureSize(picture, 0));
    if (style.z == 1) at = (floor(at * size) + 0.5) / size;
    // A picture that is larger than its place is averaged, or its detail would shimmer.
    const int taps = clamp(int(ceil(size.x / place.z - 0.01)), 1, 4);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < taps * taps; ++i) {
        const vec2 tap = at + ((vec2(i % taps, i / taps) + 0.5) / float(taps) - 0.5) / place.zw;
        sum += TRANSPARENT == 1 ? over_checks(picture, tap, encoded, is_straight) : textureLod(picture, tap, 0.0).rgb;
    }
    sum /= float(taps * taps);
    if (encoded == 0 || TRANSPARENT == 1) sum = srgb_encode(sum);
    return sum;
}

vec2 within(sampler2D picture, vec2 at, vec2 part) { return min(at * part, part - 0.5 / vec2(textureSize(picture, 0))); }

void main() {
    const vec2 at = (gl_FragCoord.xy - place.xy) / place.zw;
    colour = vec4(0.05, 0.055, 0.07, 1.0);
    if (at != clamp(at, 0.0, 1.0)) return;
#if COMPARE
    const vec3 a = shown(result, within(result, at, parts.xy), style.x, straight.x);
    const vec3 b = shown(other, within(other, at, parts.zw), style.y, straight.y);
    colour.rgb = compare.y > 0.0 ? abs(a - b) * compare.y : gl_FragCoord.x < compare.x ? b : a;
#elif PLAIN
    colour.rgb = textureLod(result, at * parts.xy, 0.0).rgb;
#else
    colour.rgb = shown(result, within(result, at, parts.xy), style.x, straight.x);
#endif
}
