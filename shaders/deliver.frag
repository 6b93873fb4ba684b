// Draws a result into the caller's framebuffer. It scales in linear light.
#include "srgb.glsl"
layout(binding = 0) uniform sampler2D result;
layout(location = 0) uniform ivec4 area;
layout(location = 1) uniform bvec2 encoded;  // The result, and the framebuffer.
layout(location = 2) uniform ivec2 size;  // The result's, which may fill only a corner of its texture.
layout(location = 0) out vec4 colour;

vec4 light(ivec2 at) {
    const vec4 c = texelFetch(result, clamp(at, ivec2(0), size - 1), 0);
    return encoded.x ? vec4(srgb_decode(c.rgb), c.a) : c;
}

void main() {
    const ivec2 own = ivec2(gl_FragCoord.xy) - area.xy;
    if (size == area.zw && encoded.x == encoded.y) {
        colour = texelFetch(result, own, 0);
        return;
    }
    const vec2 at = size == area.zw ? vec2(own) : (vec2(own) + 0.5) * vec2(size) / vec2(area.zw) - 0.5;
    const ivec2 low = ivec2(floor(at));
    const vec2 part = fract(at);
    colour = mix(mix(light(low), light(low + ivec2(1, 0)), part.x),
                 mix(light(low + ivec2(0, 1)), light(low + 1), part.x), part.y);
    if (encoded.y) colour.rgb = srgb_encode(max(colour.rgb, 0.0));
}
