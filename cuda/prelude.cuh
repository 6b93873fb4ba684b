
// What generated kernels need from CUDA. cl/prelude.cl defines the same names for OpenCL.
namespace cl {

// Three groups on a multiprocessor let one compute while another waits at a barrier.
#define BT_KERNEL(items) extern "C" __global__ __launch_bounds__(items, 3)
#define BT_IMAGE_IN cudaSurfaceObject_t
#define BT_IMAGE_OUT cudaSurfaceObject_t
#define BT_IMAGE_INOUT cudaSurfaceObject_t

BT_INLINE uint get_local_id(int) { return threadIdx.x; }
BT_INLINE uint get_group_id(int axis) { return axis == 0 ? blockIdx.x : blockIdx.y; }
BT_INLINE void atomic_add(uint* total, uint value) { atomicAdd(total, value); }

BT_INLINE float2 bt_from_half_pair(uint pair) {
    float2 v;
    asm("{ .reg .b16 a, b; mov.b32 {a, b}, %2; cvt.f32.f16 %0, a; cvt.f32.f16 %1, b; }"
        : "=f"(v.x), "=f"(v.y) : "r"(pair));
    return v;
}

BT_INLINE uint bt_to_half_pair(float low, float high) {
    uint pair;
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
#else
    asm("{ .reg .b16 a, b; cvt.rn.f16.f32 a, %1; cvt.rn.f16.f32 b, %2; mov.b32 %0, {a, b}; }"
        : "=r"(pair) : "f"(low), "f"(high));
#endif
    return pair;
}

BT_INLINE float4 bt_from_halves(uint2 h) { return {bt_from_half_pair(h.x), bt_from_half_pair(h.y)}; }
BT_INLINE uint2 bt_round_to_halves(float4 c) { return {bt_to_half_pair(c.x, c.y), bt_to_half_pair(c.z, c.w)}; }

// NaN becomes 0 and an infinity the largest half, two halves at a time.
BT_INLINE uint bt_finite_half_pair(uint pair) {
#if __CUDA_ARCH__ >= 800
    uint is_number;
    asm("set.eq.u32.f16x2 %0, %1, %1;" : "=r"(is_number) : "r"(pair));
    asm("max.f16x2 %0, %0, %1; min.f16x2 %0, %0, %2;" : "+r"(pair) : "r"(0xfbfffbffu), "r"(0x7bff7bffu));
    return pair & is_number;
#else
    const uint size = pair & 0x7fff7fffu;
    return ((pair ^ size) | __vminu2(size, 0x7bff7bffu)) & __vcmpleu2(size, 0x7c007c00u);
#endif
}

BT_INLINE uint2 bt_finite_halves(uint2 h) { return {bt_finite_half_pair(h.x), bt_finite_half_pair(h.y)}; }
BT_INLINE float4 bt_from_any_halves(uint2 h) { return bt_from_halves(bt_finite_halves(h)); }
BT_INLINE uint2 bt_to_halves(float4 c) { return bt_finite_halves(bt_round_to_halves(c)); }

// A byte placed in the low bits of 2^23 is a float that needs no conversion instruction.
BT_INLINE float4 bt_from_bytes(uint bytes) {
    return bt_build<float, 4>([&](int i) {
        return ::fmaf(__uint_as_float(__byte_perm(bytes, 0x4b000000u, 0x7650 + i)), 1 / 255.0f, -0x1p23f / 255);
    });
}

BT_INLINE uint bt_to_bytes(float4 c) {
    const uint4 n = bt_build<uint, 4>([&](int i) { return __float_as_uint(::fmaf(__saturatef(c[i]), 255, 0x1p23f)); });
    return __byte_perm(__byte_perm(n.x, n.y, 0x40), __byte_perm(n.z, n.w, 0x40), 0x5410);
}

// Surfaces hold raw bytes, and are addressed in bytes along x.
template <class T, class Raw> BT_INLINE T bt_peek(cudaSurfaceObject_t surface, int2 at) {
    return bt_as<T>(surf2Dread<Raw>(surface, at.x * int(sizeof(T)), at.y));
}

template <class Raw, class T> BT_INLINE void bt_poke(cudaSurfaceObject_t surface, int2 at, T value) {
    surf2Dwrite(bt_as<Raw>(value), surface, at.x * int(sizeof(T)), at.y);
}

#define bt_read_rgba8(image, at) bt_from_bytes(bt_peek<uint, uint>(image, at))
#define bt_read_rgba16f(image, at) bt_from_any_halves(bt_peek<uint2, ::uint2>(image, at))
#define bt_read_rgba32f(image, at) bt_finite(bt_peek<float4, ::float4>(image, at))
#define bt_read_r32f(image, at) bt_finite(bt_pixel1(bt_peek<float, float>(image, at)))
#define bt_write_rgba8(image, at, c) bt_poke<uint>(image, at, bt_to_bytes(c))
#define bt_write_rgba16f(image, at, c) bt_poke<::uint2>(image, at, bt_to_halves(c))
#define bt_write_rgba32f(image, at, c) bt_poke<::float4>(image, at, bt_finite(c))

}  // namespace cl
