// Scales a linear picture, averaging all that each pixel covers.
#include "srgb.glsl"
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) uniform bool encode;
layout(location = 1) uniform bool straighten;  // The picture was premultiplied only for this.
in vec2 uv;
out vec4 colour;

void main() {
    const vec2 footprint = fwidth(uv);
    const ivec2 taps = clamp(ivec2(ceil(footprint * vec2(textureSize(picture, 0)) - 0.01)), 1, 32);
    colour = vec4(0.0);
    for (int y = 0; y < taps.y; ++y) {
        for (int x = 0; x < taps.x; ++x) {
            colour +=
                textureLod(picture, uv + ((vec2(x, y) + 0.5) / vec2(taps) - 0.5) * footprint, 0.0);
        }
    }
    colour /= float(taps.x * taps.y);
    if (straighten && colour.a > 0.0) colour.rgb /= colour.a;
    if (encode) colour.rgb = srgb_encode(colour.rgb);
}
