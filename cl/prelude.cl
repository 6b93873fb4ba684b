// What generated kernels need from OpenCL. cuda/prelude.cuh defines the same names for CUDA.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// C lets these pass with a warning. C++ does not, and an effect must mean the same in both.
#ifdef __clang__
#pragma clang diagnostic error "-Wimplicit-function-declaration"
#pragma clang diagnostic error "-Wimplicit-int"
#pragma clang diagnostic error "-Wincompatible-pointer-types"
#pragma clang diagnostic error "-Wint-conversion"
#pragma clang diagnostic error "-Wreturn-type"
#endif

#define BT_INLINE static inline __attribute__((always_inline))
#define BT_KERNEL(items) __kernel __attribute__((reqd_work_group_size(items, 1, 1)))
#define BT_IMAGE_IN __read_only image2d_t
#define BT_IMAGE_OUT __write_only image2d_t
#define BT_IMAGE_INOUT __read_write image2d_t

BT_INLINE float4 bt_from_halves(uint2 h) { return vload_half4(0, (const half*)&h); }

BT_INLINE float4 bt_in_half_range(float4 c) {
    return c == c ? clamp(c, -65504.0f, 65504.0f) : (float4)(0.0f);
}

BT_INLINE float4 bt_from_any_halves(uint2 h) { return bt_in_half_range(bt_from_halves(h)); }

BT_INLINE uint2 bt_to_halves(float4 c) {
    uint2 h;
    vstore_half4_rte(bt_in_half_range(c), 0, (half*)&h);
    return h;
}

BT_INLINE float4 bt_from_bytes(uint bytes) { return convert_float4(as_uchar4(bytes)) * (1.0f / 255); }

// Adding 2^23 rounds to a whole number, and leaves it in the low bits.
BT_INLINE uint4 bt_quantised(float4 c) {
    return as_uint4(fmin(fmax(c, 0.0f), 1.0f) * 255.0f + 0x1p23f) & 255u;
}

BT_INLINE uint bt_to_bytes(float4 c) { return as_uint(convert_uchar4(bt_quantised(c))); }

// The image functions know the channel order, which for a shared RGBA8 texture may be BGRA. They
// may round either way, so they are given values that need no rounding.
#define bt_read_rgba8(image, at) read_imagef(image, at)
#define bt_read_rgba16f(image, at) bt_in_half_range(read_imagef(image, at))
#define bt_read_rgba32f(image, at) bt_finite(read_imagef(image, at))
#define bt_read_r32f(image, at) bt_finite(bt_pixel1(read_imagef(image, at).x))
#define bt_write_rgba8(image, at, c) write_imagef(image, at, rint(c * 255.0f) * (1.0f / 255))
#define bt_write_rgba16f(image, at, c) write_imagef(image, at, bt_from_halves(bt_to_halves(c)))
#define bt_write_rgba32f(image, at, c) write_imagef(image, at, bt_finite(c))
