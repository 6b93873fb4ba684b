// Measures a result for the panel: its histogram, its largest difference from another, and one
// pixel.
#include "srgb.glsl"
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform sampler2D result;
layout(binding = 1) uniform sampler2D drawn;
layout(binding = 2) uniform sampler2D other;
layout(location = 0) uniform ivec2 cursor;
// Whether the result is encoded, whether there is another, and the histogram's stride.
layout(location = 1) uniform ivec3 style;
layout(location = 2) uniform ivec2 drawn_size;
layout(location = 3) uniform ivec2 size;  // The result's.
layout(std430, binding = 0) buffer Readings {
    vec4 result_pixel;
    vec4 drawn_pixel;
    uint bins[3 * 64];
    uint largest;  // A float's bits, which order as the float does.
};

void main() {
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (at == ivec2(0)) {
        result_pixel = texelFetch(result, cursor, 0);
        drawn_pixel = texelFetch(drawn, cursor * drawn_size / size, 0);
    }
    if (style.y == 1 && all(lessThan(at, size))) {
        const vec4 gap = abs(texelFetch(result, at, 0) - texelFetch(other, at, 0));
        const float most = max(max(gap.x, gap.y), max(gap.z, gap.w));
        if (most > 0.0) atomicMax(largest, floatBitsToUint(most));
    }
    if (any(greaterThanEqual(at * style.z, size))) return;
    const vec3 c = texelFetch(result, at * style.z, 0).rgb;
    const ivec3 bin = ivec3(clamp(style.x == 1 ? c : srgb_encode(c), 0.0, 0.999) * 64.0);
    for (int channel = 0; channel < 3; ++channel) atomicAdd(bins[64 * channel + bin[channel]], 1u);
}
