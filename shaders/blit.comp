// Copies a texture into the lent frame, averaging its samples and converting its encoding.
#include "srgb.glsl"
layout(local_size_x = 16, local_size_y = 16) in;
layout(FORMAT, binding = 0) writeonly uniform image2D frame;
layout(location = 0) uniform bool decode;
layout(location = 1) uniform bool encode;

#if MULTISAMPLED
layout(binding = 0) uniform sampler2DMS source;
int samples() { return textureSamples(source); }
#else
layout(binding = 0) uniform sampler2D source;
int samples() { return 1; }
#endif

void main() {
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, imageSize(frame)))) return;
    vec4 c = vec4(0.0);
    for (int i = 0; i < samples(); ++i) c += texelFetch(source, at, i) / float(samples());
    if (decode) c.rgb = srgb_decode(c.rgb);
    if (encode) c.rgb = srgb_encode(c.rgb);
    imageStore(frame, at, c);
}
