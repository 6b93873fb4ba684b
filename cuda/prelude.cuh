// What generated kernels need from CUDA, besides cuda/types.cuh. cl/prelude.cl is the same for OpenCL.

#define BT_PTX (__CUDA_ARCH__ / 10)
#define BT_LANE(v, i) v.at[i]
#define BT_FLOAT4(...) float4{{__VA_ARGS__}}
#define BT_UINT2(...) uint2{{__VA_ARGS__}}

#define BT_APPROXIMATE(f, instruction) \
    BT_INLINE float f(float x) { asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x)); return x; }
BT_APPROXIMATE(bt_exp2, "ex2")
BT_APPROXIMATE(bt_log2, "lg2")
BT_APPROXIMATE(bt_recip, "rcp")
BT_APPROXIMATE(bt_sqrt, "sqrt")
BT_APPROXIMATE(bt_rsqrt, "rsqrt")

// CUDA's own form flushes denormals, which takes an instruction. This one is folded into its user.
BT_INLINE float bt_fabs(float x) { asm("abs.f32 %0, %0;" : "+f"(x)); return x; }

// Surfaces hold raw bytes, and are addressed in bytes along x.
template <class T, class Raw> BT_INLINE T bt_peek(cudaSurfaceObject_t surface, int2 at) {
    return bt_as<T>(surf2Dread<Raw>(surface, at.at[0] * int(sizeof(T)), at.at[1]));
}
template <class Raw, class T> BT_INLINE void bt_poke(cudaSurfaceObject_t surface, int2 at, T value) {
    surf2Dwrite(bt_as<Raw>(value), surface, at.at[0] * int(sizeof(T)), at.at[1]);
}
BT_INLINE float4 bt_grey(float x) { return BT_FLOAT4(x, x, x, 1.0f); }

// Variadic, because the commas in a vector's braces would split a macro's argument.
#define bt_read_rgba8(...) bt_from_bytes(bt_peek<uint, uint>(__VA_ARGS__))
#define bt_read_rgba16f(...) bt_from_any_halves(bt_peek<uint2, ::uint2>(__VA_ARGS__))
#define bt_raw_rgba16f(...) bt_from_halves(bt_peek<uint2, ::uint2>(__VA_ARGS__))
#define bt_read_rgba32f bt_peek<float4, ::float4>
#define bt_read_r32f(...) bt_grey(bt_peek<float, float>(__VA_ARGS__))

BT_INLINE uint bt_to_bytes(float4 c);
BT_INLINE uint2 bt_to_halves(float4 c);
BT_INLINE void bt_write_rgba8(cudaSurfaceObject_t image, int2 at, float4 c) { bt_poke<uint>(image, at, bt_to_bytes(c)); }
BT_INLINE void bt_write_rgba16f(cudaSurfaceObject_t image, int2 at, float4 c) { bt_poke<::uint2>(image, at, bt_to_halves(c)); }
#define bt_write_rgba32f bt_poke<::float4>
