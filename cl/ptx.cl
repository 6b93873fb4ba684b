// Pixel conversions in NVIDIA's assembly language, which CUDA and NVIDIA's OpenCL both accept.
// BT_PTX is the compute capability, such as 90. BT_LANE, BT_FLOAT4 and BT_UINT2 spell vectors.
#if BT_PTX

BT_INLINE float bt_low_half(uint pair) {
    float x;
    asm("{ .reg .b16 a, b; mov.b32 {a, b}, %1; cvt.f32.f16 %0, a; }" : "=f"(x) : "r"(pair));
    return x;
}
BT_INLINE float bt_high_half(uint pair) {
    float x;
    asm("{ .reg .b16 a, b; mov.b32 {a, b}, %1; cvt.f32.f16 %0, b; }" : "=f"(x) : "r"(pair));
    return x;
}

BT_INLINE uint bt_to_half_pair(float low, float high) {
    uint pair;
#if BT_PTX >= 80
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
#else
    asm("{ .reg .b16 a, b; cvt.rn.f16.f32 a, %1; cvt.rn.f16.f32 b, %2; mov.b32 %0, {a, b}; }"
        : "=r"(pair) : "f"(low), "f"(high));
#endif
    return pair;
}

// NaN becomes 0, and anything larger than a half the largest half. xorsign keeps the sign.
#if BT_PTX >= 86
BT_INLINE float bt_limited_to_half(float x) {
    float limited;
    asm("min.xorsign.abs.f32 %0, %1, 0f477fe000;" : "=f"(limited) : "f"(x));
    return x == x ? limited : 0.0f;
}

BT_INLINE uint bt_finite_half_pair(uint pair) {
    uint is_number, limited;
    asm("set.eq.u32.f16x2 %0, %1, %1;" : "=r"(is_number) : "r"(pair));
    asm("min.xorsign.abs.f16x2 %0, %1, %2;" : "=r"(limited) : "r"(pair), "r"(0x7bff7bffu));
    return limited & is_number;
}
#else
BT_INLINE float bt_limited_to_half(float x) {
    return x != x ? 0.0f : x > 65504.0f ? 65504.0f : x < -65504.0f ? -65504.0f : x;
}

BT_INLINE uint bt_finite_half_pair(uint pair) {
    return bt_to_half_pair(bt_limited_to_half(bt_low_half(pair)), bt_limited_to_half(bt_high_half(pair)));
}
#endif

// Each hexadecimal digit of `order` picks one of the eight bytes.
BT_INLINE uint bt_shuffled(uint low, uint high, uint order) {
    uint bytes;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(low), "r"(high), "r"(order));
    return bytes;
}

// A byte placed in the low bits of 2^23 is a float that needs no conversion instruction.
BT_INLINE float bt_from_byte(uint bytes, uint i) {
    return fma(as_float(bt_shuffled(bytes, 0x4b000000u, 0x7650u + i)), 1.0f / 255, -0x1p23f / 255);
}
BT_INLINE uint bt_to_byte(float x) {
    asm("cvt.ftz.sat.f32.f32 %0, %0;" : "+f"(x));
    return as_uint(fma(x, 255.0f, 0x1p23f));
}

BT_INLINE float4 bt_from_halves(uint2 h) {
    return BT_FLOAT4(bt_low_half(BT_LANE(h, 0)), bt_high_half(BT_LANE(h, 0)),
                     bt_low_half(BT_LANE(h, 1)), bt_high_half(BT_LANE(h, 1)));
}
BT_INLINE uint2 bt_round_to_halves(float4 c) {
    return BT_UINT2(bt_to_half_pair(BT_LANE(c, 0), BT_LANE(c, 1)), bt_to_half_pair(BT_LANE(c, 2), BT_LANE(c, 3)));
}
BT_INLINE float4 bt_in_half_range(float4 c) {
    return BT_FLOAT4(bt_limited_to_half(BT_LANE(c, 0)), bt_limited_to_half(BT_LANE(c, 1)),
                     bt_limited_to_half(BT_LANE(c, 2)), bt_limited_to_half(BT_LANE(c, 3)));
}
BT_INLINE uint2 bt_finite_halves(uint2 h) {
    return BT_UINT2(bt_finite_half_pair(BT_LANE(h, 0)), bt_finite_half_pair(BT_LANE(h, 1)));
}
BT_INLINE float4 bt_from_any_halves(uint2 h) { return bt_from_halves(bt_finite_halves(h)); }
BT_INLINE uint2 bt_to_halves(float4 c) { return bt_finite_halves(bt_round_to_halves(c)); }

BT_INLINE float4 bt_from_bytes(uint bytes) {
    return BT_FLOAT4(bt_from_byte(bytes, 0), bt_from_byte(bytes, 1), bt_from_byte(bytes, 2), bt_from_byte(bytes, 3));
}
BT_INLINE uint bt_to_bytes(float4 c) {
    return bt_shuffled(bt_shuffled(bt_to_byte(BT_LANE(c, 0)), bt_to_byte(BT_LANE(c, 1)), 0x40),
                       bt_shuffled(bt_to_byte(BT_LANE(c, 2)), bt_to_byte(BT_LANE(c, 3)), 0x40), 0x5410);
}

#endif
