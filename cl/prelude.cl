// What generated kernels need from OpenCL. cuda/prelude.cuh defines the same names for CUDA.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define BT_INLINE static inline __attribute__((always_inline))
#define BT_LANE(v, i) v.s##i
#define BT_FLOAT4 (float4)
#define BT_UINT2 (uint2)

// CPU drivers give the native functions full precision and all its special cases, at several times
// the cost. These are as accurate as a GPU's: about 2 parts in 10^7.
#if BT_CPU && defined(__clang__)
#define BT_FAST_MATHS(F, I)                                                                      \
    BT_INLINE __attribute__((overloadable)) F bt_log2(F x) {                                     \
        const I exponent = (as_##I(x) - 0x3f3504f3) >> 23;                                       \
        const F m = as_##F(as_##I(x) - (exponent << 23));                                        \
        const F s = (m - 1.0f) / (m + 1.0f), z = s * s;                                          \
        const F series = 2.8853901f + z * (0.9618008f + z * (0.5765845f + z * 0.4342559f));      \
        const F sum = x == INFINITY ? x : s * series + convert_##F(exponent);                    \
        return as_##F(as_##I(x == 0.0f ? (F)(-INFINITY) : sum) | (x >= 0.0f ? (I)0 : (I)(-1)));  \
    }                                                                                            \
    BT_INLINE __attribute__((overloadable)) F bt_exp2(F y) {                                     \
        const F raised = -127.0f > y ? (F)(-127.0f) : y;                                         \
        const F x = 128.0f < raised ? (F)(128.0f) : raised;                                      \
        /* The sum has the nearest whole number, plus a float's bias, in its low bits. */        \
        const F shifted = x + (0x1.8p23f + 127), f = x - (shifted - (0x1.8p23f + 127));          \
        const F series = 1.0f + f * (0.69314718f + f * (0.24022650f + f * (0.05550333f +         \
                         f * (0.00961806f + f * (0.00134004f + f * 0.00015461f)))));             \
        return series * as_##F(as_##I(shifted) << 23);                                           \
    }
BT_FAST_MATHS(float, int)
BT_FAST_MATHS(float2, int2)
BT_FAST_MATHS(float4, int4)
BT_FAST_MATHS(float8, int8)
BT_FAST_MATHS(float16, int16)
// Compilers take three components apart, and keep four together.
BT_INLINE __attribute__((overloadable)) float3 bt_log2(float3 x) { return bt_log2(x.xyzz).xyz; }
BT_INLINE __attribute__((overloadable)) float3 bt_exp2(float3 x) { return bt_exp2(x.xyzz).xyz; }
#undef native_log2
#undef native_exp2
#define native_log2 bt_log2
#define native_exp2 bt_exp2
#endif

// NVIDIA's own forms handle denormals even when told not to, which doubles their cost.
#if BT_PTX
#define BT_APPROXIMATE(f, instruction)                                                           \
    BT_INLINE __attribute__((overloadable)) float f(float x) {                                   \
        asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x));                                    \
        return x;                                                                                \
    }                                                                                            \
    BT_INLINE __attribute__((overloadable)) float2 f(float2 v) { return (float2)(f(v.x), f(v.y)); } \
    BT_INLINE __attribute__((overloadable)) float3 f(float3 v) { return (float3)(f(v.xy), f(v.z)); } \
    BT_INLINE __attribute__((overloadable)) float4 f(float4 v) { return (float4)(f(v.xy), f(v.zw)); } \
    BT_INLINE __attribute__((overloadable)) float8 f(float8 v) { return (float8)(f(v.lo), f(v.hi)); } \
    BT_INLINE __attribute__((overloadable)) float16 f(float16 v) { return (float16)(f(v.lo), f(v.hi)); }
BT_APPROXIMATE(bt_log2, "lg2")
BT_APPROXIMATE(bt_exp2, "ex2")
BT_APPROXIMATE(bt_recip, "rcp")
#define native_log2 bt_log2
#define native_exp2 bt_exp2
#define native_recip bt_recip
#endif

#if !BT_PTX
BT_INLINE float4 bt_from_halves(uint2 h) { return vload_half4(0, (const half*)&h); }

// On the bits, because CPU compilers take the comparison for NaN apart into four branches.
BT_INLINE float4 bt_in_half_range(float4 c) {
    const int4 size = as_int4(c) & 0x7fffffff;
    return as_float4((min(size, as_int(65504.0f)) | (as_int4(c) ^ size)) & (size <= 0x7f800000));
}

BT_INLINE float4 bt_from_any_halves(uint2 h) { return bt_in_half_range(bt_from_halves(h)); }

BT_INLINE uint2 bt_round_to_halves(float4 c) {
    uint2 h;
    vstore_half4_rte(c, 0, (half*)&h);
    return h;
}

BT_INLINE uint2 bt_to_halves(float4 c) { return bt_round_to_halves(bt_in_half_range(c)); }

BT_INLINE float4 bt_from_bytes(uint bytes) { return convert_float4(as_uchar4(bytes)) * (1.0f / 255); }

// Adding 2^23 rounds to a whole number, and leaves it in the low bits.
BT_INLINE uint4 bt_quantised(float4 c) {
    return as_uint4(fmin(fmax(c, 0.0f), 1.0f) * 255.0f + 0x1p23f) & 255u;
}

BT_INLINE uint bt_to_bytes(float4 c) { return as_uint(convert_uchar4(bt_quantised(c))); }
#endif

// The image functions know the channel order, which for a shared RGBA8 texture may be BGRA. They
// may round either way, so they are given values that need no rounding.
#define bt_read_rgba8(image, at) read_imagef(image, at)
#define bt_read_rgba16f(image, at) bt_in_half_range(read_imagef(image, at))
#define bt_raw_rgba16f(image, at) read_imagef(image, at)
#define bt_read_rgba32f(image, at) read_imagef(image, at)
#define bt_read_rgba32i(image, at) read_imagei(image, at)
#define bt_write_rgba8(image, at, c) write_imagef(image, at, rint(c * 255.0f) * (1.0f / 255))
#define bt_write_rgba16f(image, at, c) write_imagef(image, at, bt_from_halves(bt_to_halves(c)))
#define bt_write_rgba32f(image, at, c) write_imagef(image, at, c)
#define bt_write_rgba32i(image, at, c) write_imagei(image, at, c)

// They also know how many channels an image has.
#define bt_read_r8 bt_read_rgba8
#define bt_read_r16f bt_read_rgba16f
#define bt_read_rg16f bt_read_rgba16f
#define bt_read_r32f bt_read_rgba32f
#define bt_read_rg32f bt_read_rgba32f
#define bt_read_r32i bt_read_rgba32i
#define bt_read_rg32i bt_read_rgba32i
#define bt_write_r8 bt_write_rgba8
#define bt_write_r16f bt_write_rgba16f
#define bt_write_rg16f bt_write_rgba16f
#define bt_write_r32f bt_write_rgba32f
#define bt_write_rg32f bt_write_rgba32f
#define bt_write_r32i bt_write_rgba32i
#define bt_write_rg32i bt_write_rgba32i
