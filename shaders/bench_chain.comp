// The benchmark's peers in GLSL, written as a renderer would have them.
//   GRADE  exposure, grade, AgX, vignette and dither
//   DOWN   a level of bloom from the finer one, and UP from the coarser one
//   BLOOM  the frame with its bloom, then AgX, vignette and dither
#include "srgb.glsl"
layout(local_size_x = 128) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1) uniform sampler2D blue_noise;
layout(binding = 2) uniform sampler2D glow;
#if defined(DOWN) || defined(UP)
layout(rgba16f, binding = 0) uniform image2D target;
#else
layout(rgba8, binding = 0) writeonly uniform image2D target;
#endif
layout(location = 0) uniform vec4 settings;

const mat3 INSET =
    mat3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
const mat3 OUTSET = inverse(INSET);

// Invocations lie in quads, 32 across and 4 up, which is how a texture is read fastest. Each takes
// `count` pixels of a column, from every other row.
ivec2 first_pixel(int count) {
    const int i = int(gl_LocalInvocationIndex);
    return ivec2(gl_WorkGroupID.xy) * ivec2(32, 4 * count) + ivec2((i >> 1 & 30) + (i & 1), (i >> 6) * 2 * count + (i >> 1 & 1));
}

vec3 finished(vec3 c, ivec2 at, float vignette) {
    const ivec2 size = textureSize(source, 0);
    const vec3 t = clamp((log2(max(INSET * max(c, 0.0), 1e-10)) + 12.47393) / 16.5, 0.0, 1.0);
    c = (((((15.5 * t - 40.14) * t + 31.96) * t - 6.868) * t + 0.4298) * t + 0.1191) * t - 0.00232;
    c = min(pow(max(OUTSET * c, 1e-30), vec3(2.2)), 1.0);
    const vec2 p = vec2(2 * at + 1 - size) / float(max(size.x, size.y));
    const float secant2 = 1.0 + vignette * dot(p, p);
    return srgb_encode(c / (secant2 * secant2)) +
           (texelFetch(blue_noise, at & 63, 0).r - 0.5) / 255.0;
}

#if defined(DOWN) || defined(UP)
// settings: the size of one of glow's pixels, and its weight.
void main() {
    const ivec2 at = first_pixel(1);
#if defined(DOWN)
    // Four bilinear taps give the weights 1 3 3 1 on each axis.
    const vec2 centre = vec2(2 * at + 1) * settings.xy;
    const vec2 reach = 0.75 * settings.xy;
    const vec2 across = vec2(reach.x, -reach.y);
    const vec3 sum = texture(glow, centre - reach).rgb + texture(glow, centre + reach).rgb +
                     texture(glow, centre - across).rgb + texture(glow, centre + across).rgb;
    imageStore(target, at, vec4(0.25 * sum, 0.0));
#else
    const vec3 wider = texture(glow, (0.5 * vec2(at) + 0.25) * settings.xy).rgb;
    imageStore(target, at, vec4(mix(imageLoad(target, at).rgb, wider, settings.z), 0.0));
#endif
}
#else
// Each invocation loads all four of its pixels first.
void main() {
    const ivec2 first = first_pixel(4);
    vec4 pixels[4];
    for (int k = 0; k < 4; ++k) pixels[k] = texelFetch(source, first + ivec2(0, 2 * k), 0);
    for (int k = 0; k < 4; ++k) {
        const ivec2 at = first + ivec2(0, 2 * k);
#if defined(GRADE)
        // settings: gain, contrast, saturation, vignette.
        vec3 c = 0.18 * pow(max(pixels[k].rgb * (settings.x / 0.18), 1e-30), vec3(settings.y));
        c = mix(vec3(dot(c, vec3(0.2126, 0.7152, 0.0722))), c, settings.z);
#else
        // settings: the size of one of glow's pixels, its weight, vignette.
        const vec3 c = mix(pixels[k].rgb, texture(glow, (0.5 * vec2(at) + 0.25) * settings.xy).rgb, settings.z);
#endif
        pixels[k].rgb = finished(c, at, settings.w);
    }
    for (int k = 0; k < 4; ++k) imageStore(target, first + ivec2(0, 2 * k), pixels[k]);
}
#endif
