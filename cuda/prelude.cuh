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

BT_INLINE uint bt_to_bytes(float4 c);
BT_INLINE uint2 bt_to_halves(float4 c);
BT_INLINE float4 bt_from_bytes(uint bytes);
BT_INLINE float4 bt_from_any_halves(uint2 h);
BT_INLINE float4 bt_from_halves(uint2 h);

// Surfaces hold raw bytes, and are addressed in bytes along x.
// `Raw` is a pixel of the format, and `decoded` and `encoded` convert between its bits and a `Pixel`.
#define BT_SURFACE(format, Pixel, Raw, decoded, encoded)                                     \
    BT_INLINE Pixel bt_read_##format(cudaSurfaceObject_t image, int2 at) {                   \
        const Raw raw = surf2Dread<Raw>(image, at.at[0] * int(sizeof(Raw)), at.at[1]);       \
        return decoded;                                                                      \
    }                                                                                        \
    BT_INLINE void bt_write_##format(cudaSurfaceObject_t image, int2 at, Pixel c) {          \
        surf2Dwrite((Raw)(encoded), image, at.at[0] * int(sizeof(Raw)), at.at[1]);           \
    }
BT_SURFACE(rgba8, float4, uint, bt_from_bytes(raw), bt_to_bytes(c))
BT_SURFACE(r8, float4, unsigned char, bt_from_bytes(raw), bt_to_bytes(c))
BT_SURFACE(rgba16f, float4, ::uint2, bt_from_any_halves(bt_as<uint2>(raw)), bt_as<::uint2>(bt_to_halves(c)))
BT_SURFACE(rg16f, float4, uint, bt_from_any_halves(BT_UINT2(raw, 0u)), bt_to_halves(c).at[0])
BT_SURFACE(r16f, float4, unsigned short, bt_from_any_halves(BT_UINT2(raw, 0u)), bt_to_halves(c).at[0])
BT_SURFACE(rgba32f, float4, ::float4, bt_as<float4>(raw), bt_as<::float4>(c))
BT_SURFACE(rg32f, float4, ::float2, (float4{{raw.x, raw.y}}), (::float2{c.at[0], c.at[1]}))
BT_SURFACE(r32f, float4, float, (float4{{raw}}), c.at[0])
BT_SURFACE(rgba32i, int4, ::int4, bt_as<int4>(raw), bt_as<::int4>(c))
BT_SURFACE(rg32i, int4, ::int2, (int4{{raw.x, raw.y}}), (::int2{c.at[0], c.at[1]}))
BT_SURFACE(r32i, int4, int, (int4{{raw}}), c.at[0])
BT_INLINE float4 bt_raw_rgba16f(cudaSurfaceObject_t image, int2 at) {
    return bt_from_halves(bt_as<uint2>(surf2Dread<::uint2>(image, at.at[0] * 8, at.at[1])));
}
