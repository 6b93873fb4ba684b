// Copies a texture's bottom left corner into a lent one. It averages a colour's samples and converts its
// encoding. With DEPTH it takes the nearest sample of a depth buffer and makes it linear. With WHOLE it
// keeps the bits of an integer's first sample.
#include "srgb.glsl"
layout(local_size_x = 16, local_size_y = 16) in;
layout(FORMAT, binding = 0) writeonly uniform IMAGE frame;
layout(binding = 0) uniform SAMPLER source;
layout(location = 3) uniform ivec2 size;

#if MULTISAMPLED
int samples() { return textureSamples(source); }
#else
int samples() { return 1; }
#endif

#if WHOLE
ivec4 value(ivec2 at) { return ivec4(texelFetch(source, at, 0)); }
#elif DEPTH
layout(location = 0) uniform vec4 rows[2];  // DepthRows, in src/runtime/exec/camera.hpp.
layout(location = 2) uniform float farthest;

vec4 value(ivec2 at) {
    const vec2 place = (2.0 * vec2(at) + 1.0) / vec2(size) - 1.0;
    float depth = farthest;
    for (int i = 0; i < samples(); ++i) {
        const vec4 p = vec4(place, texelFetch(source, at, i).r, 1.0);
        depth = min(depth, dot(rows[0], p) / max(dot(rows[1], p), 1e-20));
    }
    return vec4(depth);
}
#else
layout(location = 0) uniform bool decode;
layout(location = 1) uniform bool encode;

vec4 value(ivec2 at) {
    vec4 c = vec4(0.0);
    for (int i = 0; i < samples(); ++i) c += texelFetch(source, at, i) / float(samples());
    if (decode) c.rgb = srgb_decode(c.rgb);
    if (encode) c.rgb = srgb_encode(c.rgb);
    return c;
}
#endif

void main() {
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(at, size))) imageStore(frame, at, value(at));
}
