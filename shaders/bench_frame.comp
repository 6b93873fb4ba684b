// The benchmark's frame. FILL draws numbered noise, TONEMAP is the work done in GL alone, and CHECK
// counts the pixels of a result that are not what that frame's should be.
#include "srgb.glsl"
layout(local_size_x = 32, local_size_y = 8) in;
layout(location = 0) uniform int frame;
layout(binding = 0) uniform sampler2D source;

vec4 light(ivec2 at) {
    uint h = uint(at.x) * 0x9e3779b1u + uint(at.y) * 0x85ebca77u + uint(frame) * 0xc2b2ae3du;
    h = (h ^ (h >> 15)) * 0x846ca68bu;
    return vec4(unpackUnorm4x8(h).yzw * 4.0, 1.0);
}

vec4 reinhard(vec4 c) {
    return vec4(srgb_encode(c.rgb / (1.0 + c.rgb)), c.a);
}

#if defined(CHECK)
layout(std430, binding = 0) buffer Log {
    uint wrong;
};

void main() {
    const ivec2 at = ivec2(gl_LocalInvocationID.xy) * (textureSize(source, 0) - 1) / ivec2(31, 7);
    if (distance(texelFetch(source, at, 0), reinhard(light(at))) > 0.01) atomicAdd(wrong, 1u);
}
#elif defined(FILL)
layout(rgba16f, binding = 0) writeonly uniform image2D target;

void main() {
    imageStore(target, ivec2(gl_GlobalInvocationID.xy), light(ivec2(gl_GlobalInvocationID.xy)));
}
#else
layout(rgba8, binding = 0) writeonly uniform image2D target;

void main() {
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(target, at, reinhard(texelFetch(source, at, 0)));
}
#endif
