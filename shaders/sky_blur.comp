// The sky as a surface of one roughness reflects it: GGX samples, each from a level as coarse as
// the solid angle that it stands for.
#include "panorama.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D sharp;
layout(rgba32f, binding = 0) writeonly uniform image2D blurred;
layout(location = 0) uniform float roughness;

void main() {
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    const vec3 n = panorama_direction((vec2(at) + 0.5) / vec2(imageSize(blurred)));
    const vec3 t = normalize(cross(vec3(0.0, 1.0, 0.0), n));
    const float a2 = pow(roughness, 4.0);
    const int samples = int(12.0 + 400.0 * roughness * roughness * roughness);
    const float texel = 2.0 * PI * PI / float(textureSize(sharp, 0).x * textureSize(sharp, 0).y);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < samples; ++i) {
        const float u = (float(i) + 0.5) / float(samples);
        const float cos2 = (1.0 - u) / (1.0 + (a2 - 1.0) * u);
        const float turn = 2.39996323 * float(i);
        const vec3 l = reflect(
            -n, sqrt(cos2) * n + sqrt(1.0 - cos2) * (cos(turn) * t + sin(turn) * cross(n, t)));
        const float density = a2 / (4.0 * PI * pow(cos2 * (a2 - 1.0) + 1.0, 2.0));
        const float level = 0.5 * log2(1.0 / (float(samples) * density * texel)) + 0.5;
        sum += vec4(textureLod(sharp, panorama_uv(l), level).rgb, 1.0) * max(dot(n, l), 0.0);
    }
    imageStore(blurred, at, sum / sum.a);
}
