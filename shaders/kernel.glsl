// What generated kernels need from GLSL, as cl/prelude.cl gives it to OpenCL.

#ifndef BT_KERNEL
#define BT_KERNEL 0
#endif

// A dispatch that is wider than the driver allows is folded into z.
int bt_item_number() { return int(gl_LocalInvocationID.x); }
int bt_group_x() { return int(gl_WorkGroupID.x + gl_WorkGroupID.z * gl_NumWorkGroups.x); }
int bt_group_y() { return int(gl_WorkGroupID.y); }

// The same number, in a form that the compiler cannot know. Mesa unrolls 16 by 16 taps, and then
// spills hundreds of registers. NVIDIA's compiler chooses well.
#ifdef BT_NVIDIA
#define bt_hidden(n) (n)
#else
#define bt_hidden(n) ((n) + int(gl_NumWorkGroups.z >> 31))
#endif

int bt_remainder(int a, int b) { return a - a / b * b; }
ivec2 bt_remainder(ivec2 a, ivec2 b) { return a - a / b * b; }
ivec3 bt_remainder(ivec3 a, ivec3 b) { return a - a / b * b; }
ivec4 bt_remainder(ivec4 a, ivec4 b) { return a - a / b * b; }

// Not umulExtended, whose high half Mesa makes 0 when both factors turn out to be constants.
uint bt_mul_hi(uint a, uint b) {
    const uint middle = (a >> 16) * (b & 0xffffu) + ((a & 0xffffu) * (b & 0xffffu) >> 16);
    const uint other = (a & 0xffffu) * (b >> 16) + (middle & 0xffffu);
    return (a >> 16) * (b >> 16) + (middle >> 16) + (other >> 16);
}
int bt_mul_hi(int a, int b) { return int(bt_mul_hi(uint(a), uint(b))) - (a >> 31 & b) - (b >> 31 & a); }

vec4 bt_in_half_range(vec4 c) { return mix(clamp(c, -65504.0, 65504.0), vec4(0.0), isnan(c)); }

// GL may round to a half either way, and many drivers cut the bits off. So it is given values that
// need no rounding.
vec4 bt_nearest_halves(vec4 c) {
    const uvec4 bits = floatBitsToUint(c);
    return uintBitsToFloat((bits + 0xfffu + (bits >> 13 & 1u)) & ~0x1fffu);
}

vec4 bt_from_halves(uvec2 h) { return vec4(unpackHalf2x16(h.x), unpackHalf2x16(h.y)); }
vec4 bt_from_any_halves(uvec2 h) { return bt_in_half_range(bt_from_halves(h)); }
uvec2 bt_round_to_halves(vec4 c) {
#ifndef BT_NVIDIA
    c = bt_nearest_halves(c);
#endif
    return uvec2(packHalf2x16(c.xy), packHalf2x16(c.zw));
}
uvec2 bt_to_halves(vec4 c) { return bt_round_to_halves(bt_in_half_range(c)); }

#ifdef BT_NVIDIA
// NVIDIA's conversions are eight times as slow as adding 2^23, which leaves a whole number in the
// low bits; and its packUnorm4x8 rounds to halves first.
uvec4 bt_bytes_of(vec4 c) { return floatBitsToUint(min(max(c, 0.0), 1.0) * 255.0 + 8388608.0); }
vec4 bt_of_bytes(uvec4 b) { return (uintBitsToFloat(b & 0xffu | 0x4b000000u) - 8388608.0) * (1.0 / 255.0); }

vec4 bt_from_bytes(uint bytes) { return bt_of_bytes(uvec4(bytes) >> uvec4(0, 8, 16, 24)); }
uint bt_to_bytes(vec4 c) {
    const uvec4 b = bt_bytes_of(c);
    return b.x + (b.y << 8) + (b.z << 16) + (b.w << 24) - 0x4b000000u;
}
// The mask changes nothing, but keeps the compiler from cancelling the two 2^23. `precise` would
// too, but it spreads to all that the pixel is made from, and forbids every fused multiply-add there.
vec4 bt_nearest_bytes(vec4 c) { return (uintBitsToFloat(bt_bytes_of(c) & 0x4b0000ffu) - 8388608.0) * (1.0 / 255.0); }
#else
vec4 bt_from_bytes(uint bytes) { return unpackUnorm4x8(bytes); }
uint bt_to_bytes(vec4 c) { return packUnorm4x8(min(max(c, 0.0), 1.0)); }
vec4 bt_nearest_bytes(vec4 c) { return roundEven(min(max(c, 0.0), 1.0) * 255.0) * (1.0 / 255.0); }
#endif

// What images give and take, by their kind of channel.
#define bt_from_unorm8(c) c
#define bt_from_half(c) bt_in_half_range(c)
#define bt_from_exact(c) c
#define bt_to_unorm8(c) bt_nearest_bytes(c)
#define bt_to_half(c) bt_nearest_halves(bt_in_half_range(c))
#define bt_to_exact(c) c
