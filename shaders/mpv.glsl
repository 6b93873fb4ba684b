#version 450 core
// What mpv gives to a hook. compiler/effect/mpv_pass.cpp adds the macros of its textures.
BT_PREAMBLE

#ifdef BT_VERTEX
void main() {
    gl_Position = vec4(2.0 * BT_CORNER - 1.0, 0.0, 1.0);
    bt_end_loops();
}
#else

#ifdef BT_COMPUTE
layout(binding = 0) writeonly uniform image2D out_image;
#define BT_PIXEL ivec2(gl_GlobalInvocationID.xy)
#define gl_FragCoord vec4(vec2(BT_PIXEL) + 0.5, 0.5, 1.0)
void bt_store(ivec2 bt_at, vec4 bt_colour) { imageStore(out_image, bt_at, bt_colour); }
#else
out vec4 bt_result;
#define BT_PIXEL ivec2(gl_FragCoord.xy)
void bt_store(ivec2 bt_at, vec4 bt_colour) { bt_result = bt_colour; }
#endif

// GL may cut the low bits off a half, which adds up over the layers of a network.
vec4 bt_nearest_halves(vec4 bt_colour) {
    const uvec4 bt_bits = floatBitsToUint(bt_colour);
    return uintBitsToFloat((bt_bits + 0xfffu + (bt_bits >> 13 & 1u)) & ~0x1fffu);
}

BT_INPUTS

#ifndef BT_IS_ON
#define BT_IS_ON true
#endif

// A pass that is off passes on the texture that it would have replaced.
void bt_skip() {
#if defined(BT_HAS_FALLBACK) && defined(BT_COMPUTE)
    for (uint i = gl_LocalInvocationIndex; i < BT_COMPUTE.x * BT_COMPUTE.y; i += gl_WorkGroupSize.x * gl_WorkGroupSize.y) {
        const ivec2 at = ivec2(gl_WorkGroupID.xy) * BT_COMPUTE + ivec2(i % BT_COMPUTE.x, i / BT_COMPUTE.x);
        bt_store(at, texelFetch(bt_fallback, at, 0));
    }
#elif defined(BT_HAS_FALLBACK)
    bt_store(BT_PIXEL, texelFetch(bt_fallback, BT_PIXEL, 0));
#endif
}
bool bt_is_on() { return BT_IS_ON; }
void bt_finish(vec4 bt_colour) {
    bt_store(BT_PIXEL, bt_nearest_halves(mix(vec4(0.0, 0.0, 0.0, 1.0), bt_colour, lessThan(ivec4(0, 1, 2, 3), ivec4(BT_COMPONENTS)))));
}

BT_CODE

void main() {
    if (bt_is_on()) {
#ifdef BT_STORES_ITSELF
        hook();
#else
        bt_finish(hook());
#endif
    } else {
        bt_skip();
    }
    bt_end_loops();
}
#endif
