// The functions that generated kernels call, written once and translated like any effect.

// ---- Colour

// NaN becomes 0, and an infinity the largest half.
BT_INLINE float4 bt_finite(float4 c) {
    const float4 limit = select(copysign((float4)(65504.0f), c), (float4)(0.0f), c != c);
    return select(limit, c, fabs(c) < INFINITY);
}

// The same for a run of pixels, at the cost of one test when all are finite: 0 times any other
// number is NaN.
BT_INLINE void bt_make_finite(float4* run, int count) {
    float4 probe = (float4)(0.0f);
    #pragma unroll
    for (int k = 0; k < count; ++k) probe += 0.0f * run[k];
    if (probe.x + probe.y + probe.z + probe.w == 0.0f) return;
    #pragma unroll
    for (int k = 0; k < count; ++k) run[k] = bt_finite(run[k]);
}

BT_INLINE float3 srgb_encode(float3 c) {
    const float3 curve = 1.055f * native_exp2(native_log2(c) * (1.0f / 2.4f)) - 0.055f;
    return select(12.92f * c, curve, c > 0.0031308f);
}

BT_INLINE float3 srgb_decode(float3 c) {
    const float3 curve = native_exp2(native_log2(c * (1.0f / 1.055f) + 0.055f / 1.055f) * 2.4f);
    return select(c * (1.0f / 12.92f), curve, c > 0.04045f);
}

BT_INLINE float4 bt_encode(float4 c) { return (float4)(srgb_encode(c.xyz), c.w); }
BT_INLINE float4 bt_decode(float4 c) { return (float4)(srgb_decode(c.xyz), c.w); }

// Where the prelude has wider vectors than float4, it has its own form of these.
#ifndef BT_WIDE_RUNS
BT_INLINE void bt_encode_run(float4* to, const float4* from, int count) {
    #pragma unroll
    for (int k = 0; k < count; ++k) to[k] = bt_encode(from[k]);
}
BT_INLINE void bt_decode_run(float4* to, const float4* from, int count) {
    #pragma unroll
    for (int k = 0; k < count; ++k) to[k] = bt_decode(from[k]);
}
#endif

// ---- Layers of one to four components

BT_INLINE float4 bt_pixel1(float v) { return (float4)(v, v, v, 1.0f); }
BT_INLINE float4 bt_pixel2(float2 v) { return (float4)(v, 0.0f, 1.0f); }
BT_INLINE float4 bt_pixel3(float3 v) { return (float4)(v, 1.0f); }
BT_INLINE float4 bt_pixel4(float4 v) { return v; }
BT_INLINE void bt_set1(float4* layer, float v) { *layer = bt_pixel1(v); }
BT_INLINE void bt_set2(float4* layer, float2 v) { *layer = bt_pixel2(v); }
BT_INLINE void bt_set3(float4* layer, float3 v) { *layer = bt_pixel3(v); }
BT_INLINE void bt_set4(float4* layer, float4 v) { *layer = v; }

// ---- Positions

BT_INLINE int bt_clamp(int i, int n) { return max(min(i, n - 1), 0); }
BT_INLINE int bt_wrap(int i, int n) {
    if ((n & (n - 1)) == 0) return i & (n - 1);
    return (uint)i < (uint)n ? i : (i % n + n) % n;
}
BT_INLINE int bt_mirror(int i, int n) {
    const int k = bt_wrap(i, 2 * n);
    return k < n ? k : 2 * n - 1 - k;
}

BT_INLINE bool bt_inside(int2 at, int2 size) {
    return (uint)at.x < (uint)size.x && (uint)at.y < (uint)size.y;
}
BT_INLINE int bt_limited(int i, int most) { return i < -most ? -most : i > most ? most : i; }
BT_INLINE int2 bt_within(int2 reach, int x, int y) {
    return (int2)(bt_limited(reach.x, x), bt_limited(reach.y, y));
}
BT_INLINE int2 bt_shrunk(int width, int height, uint scale) {
    return (int2)((int)((width + scale - 1) / scale), (int)((height + scale - 1) / scale));
}
BT_INLINE int bt_index(int2 at, int2 size) { return at.y * size.x + at.x; }
BT_INLINE int bt_index_from_top(int2 at, int2 size) { return (size.y - 1 - at.y) * size.x + at.x; }

BT_INLINE float bt_longer(int2 size) { return (float)(size.x > size.y ? size.x : size.y); }
BT_INLINE float2 bt_texture_position(int2 at, int2 size) {
    return (convert_float2(at) + 0.5f) * (1.0f / convert_float2(size));
}
BT_INLINE float2 bt_image_position(int2 at, int2 size) {
    return convert_float2(2 * at + 1 - size) * (1.0f / bt_longer(size));
}
BT_INLINE float2 bt_texture_to_buffer(float2 at, int2 size) { return at * convert_float2(size) - 0.5f; }
BT_INLINE float2 bt_image_to_buffer(float2 at, int2 size) {
    return (at * bt_longer(size) + convert_float2(size - 1)) * 0.5f;
}
BT_INLINE float2 bt_rescaled(int2 at, int2 from, int2 to) {
    return (convert_float2(at) + 0.5f) * (convert_float2(to) / convert_float2(from)) - 0.5f;
}

// Any position, NaN too, gives indices that an int holds and weights within 0..1.
BT_INLINE float2 bt_tame(float2 at) { return fmin(fmax(at, -1e9f), 1e9f); }
BT_INLINE int2 bt_whole(float2 at) { return convert_int2(floor(bt_tame(at))); }
BT_INLINE float2 bt_fraction(float2 at) { return bt_tame(at) - floor(bt_tame(at)); }
BT_INLINE float4 bt_bilinear(float4 a, float4 b, float4 c, float4 d, float2 part) {
    const float4 low = a + (b - a) * part.x;
    return low + (c + (d - c) * part.x - low) * part.y;
}

// ---- Linear buffers. Halves are made finite here, and floats by the caller.

BT_INLINE float4 bt_load_rgba8(__global const uint* p, int i) { return bt_from_bytes(p[i]); }
BT_INLINE float4 bt_load_rgba16f(__global const uint2* p, int i) { return bt_from_any_halves(p[i]); }
BT_INLINE float4 bt_load_rgba16f_finite(__global const uint2* p, int i) { return bt_from_halves(p[i]); }
BT_INLINE float4 bt_load_rgba32f(__global const float4* p, int i) { return p[i]; }
BT_INLINE float4 bt_load_r32f(__global const float* p, int i) { return bt_pixel1(p[i]); }
BT_INLINE float4 bt_load_rgb8(__global const uchar* p, int i) {
    return bt_from_bytes(p[3 * i] | (uint)p[3 * i + 1] << 8 | (uint)p[3 * i + 2] << 16 | 0xff000000u);
}
BT_INLINE float4 bt_load_rgba16(__global const ushort4* p, int i) { return convert_float4(p[i]) / 65535.0f; }
BT_INLINE float4 bt_load_gbrp32f(__global const float* p, int i, int2 size) {
    const int plane = size.x * size.y;
    return (float4)(p[i + 2 * plane], p[i], p[i + plane], 1.0f);
}

BT_INLINE void bt_store_rgba8(__global uint* p, int i, float4 c) { p[i] = bt_to_bytes(c); }
BT_INLINE void bt_store_rgba16f(__global uint2* p, int i, float4 c) { p[i] = bt_to_halves(c); }
BT_INLINE void bt_store_rgba32f(__global float4* p, int i, float4 c) { p[i] = c; }
BT_INLINE void bt_store_r32f(__global float* p, int i, float4 c) { p[i] = c.x; }
BT_INLINE void bt_store_rgb8(__global uchar* p, int i, float4 c) {
    vstore3(as_uchar4(bt_to_bytes(c)).xyz, i, p);
}
BT_INLINE void bt_store_rgba16(__global ushort4* p, int i, float4 c) {
    p[i] = convert_ushort4_sat_rte(c * 65535.0f);
}
BT_INLINE void bt_store_gbrp32f(__global float* p, int i, int2 size, float4 c) {
    const int plane = size.x * size.y;
    p[i] = c.y;
    p[i + plane] = c.z;
    p[i + 2 * plane] = c.x;
}

// ---- Bins and arrays

BT_INLINE uint bt_bin(__global const uint* bins, int count, int i) {
    return (uint)i < (uint)count ? bins[i] : 0u;
}
BT_INLINE void bt_discard(int bin, uint weight) {}

// An array attribute is count + 1 offsets into its own buffer, and then the entries.
BT_INLINE int bt_entries(__global const int* array, int count, int i) {
    return (uint)i < (uint)count ? array[i + 1] - array[i] : 0;
}
BT_INLINE int bt_entry(__global const int* array, int count, int i, int j) {
    return (uint)j < (uint)bt_entries(array, count, i) ? array[array[i] + j] : 0;
}

// ---- Ramps: the number of keys, then a position and four components for each

BT_INLINE float4 bt_ramp4(__global const float* ramp, float t) {
    float4 value = vload4(0, ramp + 2);
    for (int key = 1; key < (int)ramp[0]; ++key) {
        const float from = ramp[5 * key - 4];
        const float to = ramp[5 * key + 1];
        const float4 next = vload4(0, ramp + 5 * key + 2);
        if (t >= to) {
            value = next;
        } else if (t > from) {
            value += (next - value) * ((t - from) / (to - from));
        }
    }
    return value;
}
BT_INLINE float bt_ramp1(__global const float* ramp, float t) { return bt_ramp4(ramp, t).x; }
BT_INLINE float2 bt_ramp2(__global const float* ramp, float t) { return bt_ramp4(ramp, t).xy; }
BT_INLINE float3 bt_ramp3(__global const float* ramp, float t) { return bt_ramp4(ramp, t).xyz; }

// ---- Look-up tables, laid out as src/effect/cube.hpp describes

// Where c lies among the table's points, from 0 to the last.
BT_INLINE float3 bt_lut_position(__global const float* header, float3 c) {
    const float3 low = vload3(0, header + 1);
    return fmin(fmax((c - low) / (vload3(0, header + 4) - low), 0.0f), 1.0f) * (header[0] - 1.0f);
}

BT_INLINE float3 bt_lut(__global const float* table, float3 c) {
    __global const float* entries = table + 16;
    const int curve = (int)table[0];
    if (curve > 0) {
        const float3 at = bt_lut_position(table, c);
        const int3 i = min(convert_int3(at), curve - 2);
        const float3 low = (float3)(entries[3 * i.x], entries[3 * i.y + 1], entries[3 * i.z + 2]);
        const float3 high = (float3)(entries[3 * i.x + 3], entries[3 * i.y + 4], entries[3 * i.z + 5]);
        c = low + (high - low) * (at - convert_float3(i));
    }
    const int side = (int)table[8];
    if (side == 0) return c;

    // Tetrahedral: from the cell's low corner to its high one, along the largest fraction first.
    const float3 at = bt_lut_position(table + 8, c);
    const int3 i = min(convert_int3(at), side - 2);
    const float3 f = at - convert_float3(i);
    const int3 stride = (int3)(1, side, side * side);
    const int first = f.x >= f.y && f.x >= f.z ? stride.x : f.y >= f.z ? stride.y : stride.z;
    const int last = f.z <= f.y && f.z <= f.x ? stride.z : f.y <= f.x ? stride.y : stride.x;
    const float most = fmax(f.x, fmax(f.y, f.z));
    const float least = fmin(f.x, fmin(f.y, f.z));
    const float middle = f.x + f.y + f.z - most - least;
    const int low = curve + i.x + i.y * stride.y + i.z * stride.z;
    const int high = low + stride.x + stride.y + stride.z;
    return vload3(low, entries) * (1.0f - most) + vload3(low + first, entries) * (most - middle) +
           vload3(high - last, entries) * (middle - least) + vload3(high, entries) * least;
}
