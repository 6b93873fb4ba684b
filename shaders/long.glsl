
// 64-bit integers, which core GLSL lacks, as the low word and the high word. `s` says if they are signed.

uvec2 bt_long_add(uvec2 a, uvec2 b, bool s) { return a + b + uvec2(0u, a.x + b.x < a.x); }
uvec2 bt_long_subtract(uvec2 a, uvec2 b, bool s) { return a - b - uvec2(0u, a.x < b.x); }
uvec2 bt_long_negate(uvec2 a) { return bt_long_subtract(uvec2(0u), a, true); }
uvec2 bt_long_multiply(uvec2 a, uvec2 b, bool s) {
    return uvec2(a.x * b.x, bt_mul_hi(a.x, b.x) + a.x * b.y + a.y * b.x);
}
bool bt_long_less(uvec2 a, uvec2 b, bool s) {
    return a.y == b.y ? a.x < b.x : s ? int(a.y) < int(b.y) : a.y < b.y;
}

uvec2 bt_long_shift_left(uvec2 a, uvec2 by, bool s) {
    const uint n = by.x & 31u;
    return by.x < 32u ? uvec2(a.x << n, a.y << n | a.x >> 1 >> (31u - n)) : uvec2(0u, a.x << n);
}
uvec2 bt_long_shift_right(uvec2 a, uvec2 by, bool s) {
    const uint n = by.x & 31u, high = s ? uint(int(a.y) >> n) : a.y >> n;
    return by.x < 32u ? uvec2(a.x >> n | a.y << 1 << (31u - n), high) : uvec2(high, s ? int(a.y) >> 31 : 0);
}

bool bt_long_is_negative(uvec2 a, bool s) { return s && int(a.y) < 0; }
uvec2 bt_long_size(uvec2 a, bool s) { return bt_long_is_negative(a, s) ? bt_long_negate(a) : a; }
int bt_long_top_bit(uvec2 a) { return a.y != 0u ? 32 + findMSB(a.y) : findMSB(a.x); }

uvec2 bt_long_divide(uvec2 a, uvec2 b, bool s) {
    const uvec2 divisor = bt_long_size(b, s);
    uvec2 rest = bt_long_size(a, s), quotient = uvec2(0u);
    for (int n = min(bt_long_top_bit(rest) - bt_long_top_bit(divisor), 63); n >= 0; --n) {
        const uvec2 part = bt_long_shift_left(divisor, uvec2(n), false);
        if (bt_long_less(rest, part, false)) continue;
        rest = bt_long_subtract(rest, part, false);
        quotient |= bt_long_shift_left(uvec2(1u, 0u), uvec2(n), false);
    }
    return bt_long_is_negative(a ^ b, s) ? bt_long_negate(quotient) : quotient;
}
uvec2 bt_long_remainder(uvec2 a, uvec2 b, bool s) {
    return bt_long_subtract(a, bt_long_multiply(bt_long_divide(a, b, s), b, s), s);
}

uvec2 bt_long(int x) { return uvec2(x, x >> 31); }
#define BT_LONG_FROM(T) \
    uvec2 bt_long(T x) { \
        precise T high = floor(abs(x) * T(1.0 / 4294967296.0)), low = abs(x) - high * T(4294967296.0); \
        return x < T(0.0) ? bt_long_negate(uvec2(low, high)) : uvec2(low, high); \
    }
BT_LONG_FROM(float)
BT_LONG_FROM(double)

double bt_long_to_double(uvec2 a, bool s) { return (s ? double(int(a.y)) : double(a.y)) * 4294967296.0lf + double(a.x); }
// The top 31 bits, of which the last says whether any below them is set, round as the whole would.
float bt_long_to_float(uvec2 a, bool s) {
    const uvec2 size = bt_long_size(a, s), shift = uvec2(max(bt_long_top_bit(size) - 30, 0));
    const uvec2 top = bt_long_shift_right(size, shift, false);
    const float value = float(int(top.x) | int(bt_long_shift_left(top, shift, false) != size));
    return (bt_long_is_negative(a, s) ? -value : value) * uintBitsToFloat((127u + shift.x) << 23);
}
