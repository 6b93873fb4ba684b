// The functions that the planner's kernels call. `@table(i)` is a float of a ramp or a LUT, and
// `@list(i)` an int of an array attribute.

// ---- Colour

// NaN becomes 0, and an infinity the largest half.
float4 finite(float4 c) {
    const int4 size = as_int4(c) & 0x7fffffff;
    const int4 limit = ((as_int4(c) ^ size) | as_int(65504.0f)) & (size == 0x7f800000);
    return select(as_float4(limit), c, size < 0x7f800000);
}

float4 as_in_bytes(float4 c) { return from_bytes(to_bytes(c)); }

int4 to_whole(float4 c) { return convert_int4_sat(rint(c)); }

float4 encode(float4 c) { return (float4)(srgb_encode(c.xyz), c.w); }
float4 decode(float4 c) { return (float4)(srgb_decode(c.xyz), c.w); }

// The same for two pixels at once, which fills a CPU's vectors.
#define ALPHAS (int8)(0, 0, 0, -1, 0, 0, 0, -1)
float8 encode_two(float8 c) {
    const float8 curve = 1.055f * native_exp2(native_log2(c) * (1.0f / 2.4f)) - 0.055f;
    return select(select(12.92f * c, curve, c > 0.0031308f), c, ALPHAS);
}
float8 decode_two(float8 c) {
    const float8 curve = native_exp2(native_log2(c * (1.0f / 1.055f) + 0.055f / 1.055f) * 2.4f);
    return select(select(c * (1.0f / 12.92f), curve, c > 0.04045f), c, ALPHAS);
}

float4 from_shorts(uint2 pairs) {
    return convert_float4((pairs.xxyy >> (uint4)(0, 16, 0, 16)) & 0xffffu) / 65535.0f;
}
uint2 to_shorts(float4 c) {
    const uint4 steps = convert_uint4(rint(clamp(c, 0.0f, 1.0f) * 65535.0f));
    return steps.xz | steps.yw << 16;
}

// ---- The preludes' conversions, for kernels with a pixel in each lane

// Nearly every pixel is in range, which a sum of squares shows in fewer steps than sanitising takes.
float4 lanes_finite(float4 c) {
    if (!(dot(c, c) < INFINITY)) c = select(in_half_range(c), c, fabs(c) < INFINITY);
    return c;
}
float4 lanes_in_half_range(float4 c) {
    if (!(dot(c, c) < 65504.0f * 65504.0f)) {
        const int4 size = as_int4(c) & 0x7fffffff;
        c = as_float4((min(size, as_int(65504.0f)) | (as_int4(c) ^ size)) & (size <= 0x7f800000));
    }
    return c;
}
float4 lanes_from_halves(uint2 h) { return as_float4(from_half(h.xxyy >> (uint4)(0, 16, 0, 16))); }
float4 lanes_from_any_halves(uint2 h) { return in_half_range(from_halves(h)); }
uint2 lanes_round_to_halves(float4 c) {
    const uint4 h = to_half(as_uint4(c));
    return h.xz | h.yw << 16;
}
uint2 lanes_to_halves(float4 c) { return round_to_halves(in_half_range(c)); }
float4 lanes_from_bytes(uint bytes) {
    return convert_float4(as_int4((uint4)(bytes) >> (uint4)(0, 8, 16, 24) & 255u)) * (1.0f / 255);
}
// Adding 2^23 rounds to a whole number, and leaves it in the low bits.
uint lanes_to_bytes(float4 c) {
    const uint4 b = as_uint4(fmin(fmax(c, 0.0f), 1.0f) * 255.0f + 0x1p23f);
    return (b.x & 255u) | b.y << 8 | b.z << 16 | b.w << 24;
}

// ---- Positions

int clamped(int i, int n) { return max(min(i, n - 1), 0); }
int wrapped(int i, int n) {
    if ((n & (n - 1)) == 0) return i & (n - 1);
    return (uint)i < (uint)n ? i : (i % n + n) % n;
}
int mirrored(int i, int n) {
    const int k = wrapped(i, 2 * n);
    return k < n ? k : 2 * n - 1 - k;
}

bool inside(int2 at, int2 size) { return (uint)at.x < (uint)size.x && (uint)at.y < (uint)size.y; }
int limited(int i, int most) { return i < -most ? -most : i > most ? most : i; }
// How far `at` is from `pixel`, up to `most`. The difference may wrap.
int2 reach_to(int2 at, int2 pixel, int2 most) {
    const int2 reach = as_int2(as_uint2(at) - as_uint2(pixel));
    return (int2)(limited(reach.x, most.x), limited(reach.y, most.y));
}

float longer(int2 size) { return (float)max(size.x, size.y); }
float2 texture_position(int2 at, int2 size) {
    return (convert_float2(at) + 0.5f) * (1.0f / convert_float2(size));
}
float2 image_position(int2 at, int2 size) {
    return convert_float2(2 * at + (1 - size)) * (1.0f / longer(size));
}
float2 inside_overscan(float2 at, int2 frame, int2 low, int2 high) {
    return (at * longer(frame) - convert_float2(low - high)) / longer(max(frame - low - high, 1));
}
float2 with_overscan(float2 at, int2 frame, int2 low, int2 high) {
    return (at * longer(max(frame - low - high, 1)) + convert_float2(low - high)) / longer(frame);
}
float2 texture_to_buffer(float2 at, int2 size) { return at * convert_float2(size) - 0.5f; }
float2 image_to_buffer(float2 at, int2 size) {
    return (at * longer(size) + convert_float2(size - 1)) * 0.5f;
}
float2 rescaled(int2 at, int2 from, int2 to) {
    return (convert_float2(at) + 0.5f) * (convert_float2(to) / convert_float2(from)) - 0.5f;
}

// Any position, NaN too, gives indices that an int holds and weights within 0..1.
float2 tamed(float2 at) { return fmin(fmax(at, -1e9f), 1e9f); }

// A view of `seen` pixels shows `region` of a layer of `size`; see compiler/plan/framing.hpp. These give the
// layer's pixel under one of the view's, and an offset in the layer's pixels as one in the view's.
int2 in_region(int2 at, float4 region, int2 seen, int2 size) {
    const float2 scale = region.zw * convert_float2(size) / convert_float2(seen);
    return convert_int2(floor(tamed((convert_float2(at) + 0.5f) * scale + region.xy * convert_float2(size))));
}
float4 offset_in_view(float4 offset, float4 region, int2 seen, int2 size) {
    return (float4)(offset.xy * (convert_float2(seen) / (region.zw * convert_float2(size))), offset.zw);
}

float4 bilinear(float4 a, float4 b, float4 c, float4 d, float2 part) {
    const float4 low = a + (b - a) * part.x;
    return low + (c + (d - c) * part.x - low) * part.y;
}

// ---- Array attributes: count + 1 offsets into their own buffer, and then the entries

int entries(int count, int i) { return (uint)i < (uint)count ? @list(i + 1) - @list(i) : 0; }
int entry(int count, int i, int j) {
    return (uint)j < (uint)entries(count, i) ? @list(@list(i) + j) : 0;
}

// ---- Ramps: the number of keys, then a position and four components for each

float3 three_at(int i) { return (float3)(@table(i), @table(i + 1), @table(i + 2)); }
float4 four_at(int i) { return (float4)(three_at(i), @table(i + 3)); }

float4 ramp(float t) {
    float4 value = four_at(2);
    for (int key = 1; key < (int)@table(0); ++key) {
        const float from = @table(5 * key - 4);
        const float to = @table(5 * key + 1);
        const float4 next = four_at(5 * key + 2);
        if (t >= to) {
            value = next;
        } else if (t > from) {
            value += (next - value) * ((t - from) / (to - from));
        }
    }
    return value;
}

// ---- Look-up tables, laid out as src/compiler/effect/cube.hpp describes

#define ENTRY(i) three_at(16 + 3 * (i))

// Where c lies among the table's points, from 0 to the last.
float3 lut_position(int header, float3 c) {
    const float3 low = three_at(header + 1);
    return clamp((c - low) / (three_at(header + 4) - low), 0.0f, 1.0f) * (@table(header) - 1.0f);
}

float3 lut(float3 c) {
    const int curve = (int)@table(0);
    if (curve > 0) {
        const float3 at = lut_position(0, c);
        const int3 i = clamp(convert_int3(at), 0, curve - 2);
        const float3 low = (float3)(ENTRY(i.x).x, ENTRY(i.y).y, ENTRY(i.z).z);
        const float3 high = (float3)(ENTRY(i.x + 1).x, ENTRY(i.y + 1).y, ENTRY(i.z + 1).z);
        c = low + (high - low) * (at - convert_float3(i));
    }
    const int side = (int)@table(8);
    if (side == 0) return c;

    // Tetrahedral: from the cell's low corner to its high one, along the largest fraction first.
    const float3 at = lut_position(8, c);
    const int3 i = clamp(convert_int3(at), 0, side - 2);
    const float3 f = at - convert_float3(i);
    const int3 stride = (int3)(1, side, side * side);
    const int first = f.x >= f.y && f.x >= f.z ? stride.x : f.y >= f.z ? stride.y : stride.z;
    const int last = f.z <= f.y && f.z <= f.x ? stride.z : f.y <= f.x ? stride.y : stride.x;
    const float most = fmax(f.x, fmax(f.y, f.z));
    const float least = fmin(f.x, fmin(f.y, f.z));
    const float middle = f.x + f.y + f.z - most - least;
    const int low = curve + i.x + i.y * stride.y + i.z * stride.z;
    const int high = low + stride.x + stride.y + stride.z;
    return ENTRY(low) * (1.0f - most) + ENTRY(low + first) * (most - middle) +
           ENTRY(high - last) * (middle - least) + ENTRY(high) * least;
}
