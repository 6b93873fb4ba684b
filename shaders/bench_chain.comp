// The benchmark's peer in GLSL: exposure, grade, AgX, vignette and dither, written as one shader.
#include "srgb.glsl"
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1) uniform sampler2D blue_noise;
layout(rgba8, binding = 0) writeonly uniform image2D target;
layout(location = 0) uniform vec4 settings;  // Gain, contrast, saturation, vignette.

const mat3 INSET =
    mat3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
const mat3 OUTSET = inverse(INSET);

void main() {
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    const ivec2 size = textureSize(source, 0);
    const vec4 pixel = texelFetch(source, at, 0);
    vec3 c = 0.18 * pow(max(pixel.rgb * settings.x / 0.18, 1e-30), vec3(settings.y));
    c = mix(vec3(dot(c, vec3(0.2126, 0.7152, 0.0722))), c, settings.z);
    const vec3 t = clamp((log2(max(INSET * max(c, 0.0), 1e-10)) + 12.47393) / 16.5, 0.0, 1.0);
    c = (((((15.5 * t - 40.14) * t + 31.96) * t - 6.868) * t + 0.4298) * t + 0.1191) * t - 0.00232;
    c = min(pow(max(OUTSET * c, 1e-30), vec3(2.2)), 1.0);
    const vec2 p = vec2(2 * at + 1 - size) / float(max(size.x, size.y));
    const float secant2 = 1.0 + settings.w * dot(p, p);
    c = srgb_encode(c / (secant2 * secant2)) + (texelFetch(blue_noise, at & 63, 0).r - 0.5) / 255.0;
    imageStore(target, at, vec4(c, pixel.a));
}
