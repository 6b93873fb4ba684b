// Noise for effects and deformers: #include "noise.h"
// Everything comes from integer hashes, so a seed gives the same pattern on every device.
#pragma once

enum { NOISE_VALUE, NOISE_GRADIENT, NOISE_SIMPLEX, NOISE_CELLULAR };

// Every bit of the result depends on every bit of x.
uint hash(uint x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

uint hash3(int3 cell, uint seed) {
    const uint3 c = as_uint3(cell);
    return hash(c.x * 0x9e3779b1u + c.y * 0x85ebca77u + c.z * 0xc2b2ae3du + hash(seed));
}

// Uniform in 0..1, from a hash.
float unit(uint bits) { return (float)(bits >> 8) * 0x1p-24f; }
float3 unit3(uint bits) {
    return convert_float3((uint3)(bits, bits >> 10, bits >> 20) & 1023u) * (1.0f / 1023.0f);
}

// The slope of a lattice point along `offset`. No gradient is longer than the square root of 3.
float slope(int3 cell, uint seed, float3 offset) {
    return dot(unit3(hash3(cell, seed)) * 2.0f - 1.0f, offset);
}

float lattice_noise(float3 p, uint seed, bool gradients) {
    const float3 base = floor(p);
    const float3 f = p - base;
    const float3 ease = f * f * f * (f * (f * 6.0f - 15.0f) + 10.0f);
    float sum = 0.0f;
    for (int i = 0; i < 8; ++i) {
        const int3 corner = (int3)(i & 1, (i >> 1) & 1, i >> 2);
        const int3 cell = convert_int3(base) + corner;
        const float3 weight = select(1.0f - ease, ease, corner == 1);
        const float value = gradients ? slope(cell, seed, f - convert_float3(corner))
                                      : unit(hash3(cell, seed)) * 2.0f - 1.0f;
        sum += weight.x * weight.y * weight.z * value;
    }
    return sum;
}

// The four kinds are continuous, lie within -1..1, and have features about one unit apart.
float value_noise(float3 p, uint seed) { return lattice_noise(p, seed, false); }

float gradient_noise(float3 p, uint seed) {
    return clamp(1.25f * lattice_noise(p, seed, true), -1.0f, 1.0f);
}

float simplex_noise(float3 p, uint seed) {
    const float3 base = floor(p + (p.x + p.y + p.z) * (1.0f / 3.0f));
    const float3 f = p - base + (base.x + base.y + base.z) * (1.0f / 6.0f);
    // How many of the other axes each axis leads; the corners step along the leaders first.
    const int3 rank = (int3)((f.x >= f.y) + (f.x >= f.z), (f.y > f.x) + (f.y >= f.z),
                             (f.z > f.x) + (f.z > f.y));
    float sum = 0.0f;
    for (int i = 0; i < 4; ++i) {
        const int3 corner = -(rank >= 3 - i);
        const float3 offset = f - convert_float3(corner) + (float)i * (1.0f / 6.0f);
        const float reach = fmax(0.5f - dot(offset, offset), 0.0f);
        sum += reach * reach * reach * reach * slope(convert_int3(base) + corner, seed, offset);
    }
    return clamp(70.0f * sum, -1.0f, 1.0f);
}

// From -1 at a cell's point to 1 at a distance of one or more from every point.
float cellular_noise(float3 p, uint seed) {
    const float3 base = floor(p);
    float nearest = 1.0f;
    for (int i = 0; i < 27; ++i) {
        const int3 side = (int3)(i % 3, i / 3 % 3, i / 9) - 1;
        const float3 offset =
            convert_float3(side) + unit3(hash3(convert_int3(base) + side, seed)) - (p - base);
        nearest = fmin(nearest, dot(offset, offset));
    }
    return 2.0f * sqrt(nearest) - 1.0f;
}

float noise(int kind, float3 p, uint seed) {
    if (kind == NOISE_VALUE) return value_noise(p, seed);
    if (kind == NOISE_GRADIENT) return gradient_noise(p, seed);
    return kind == NOISE_SIMPLEX ? simplex_noise(p, seed) : cellular_noise(p, seed);
}

// Octaves of doubling frequency, each `gain` times as strong as the last. Within -1..1.
float fractal_noise(int kind, float3 p, uint seed, int octaves, float gain, bool ridged) {
    float sum = 0.0f;
    float total = 0.0f;
    float weight = 1.0f;
    for (int octave = 0; octave < octaves; ++octave) {
        const float n = noise(kind, p, seed + (uint)octave * 101u);
        sum += weight * (ridged ? 1.0f - 2.0f * fabs(n) : n);
        total += weight;
        weight *= fabs(gain);
        p = 2.0f * p + 0.37f;
    }
    // The total is 0 or at least 1. PoCL 6.0 aborts on a test of it here, on a CPU with AVX2.
    return sum / fmax(total, 1.0f);
}

// p, pushed around by up to `amount` in x and y.
float3 domain_warp(int kind, float3 p, uint seed, float amount) {
    return p + amount * (float3)(noise(kind, p, seed + 7001u), noise(kind, p, seed + 7002u), 0.0f);
}

// The gradient of one sine wave with a random direction and phase, for each of three axes.
float3 wave_slope(float3 p, uint seed) {
    const float3 direction = unit3(hash(seed)) * 2.0f - 1.0f;
    return direction * native_cos(dot(direction, p) * 3.0f + unit(hash(seed + 1u)) * 6.2831853f);
}

// A swirling velocity with no sources or sinks: the curl of a sum of waves.
float3 curl_noise(float3 p, uint seed) {
    float3 velocity = (float3)(0.0f);
    for (uint wave = 0u; wave < 6u; ++wave) {
        const float3 axis = unit3(hash(seed + 977u * wave + 5u)) * 2.0f - 1.0f;
        velocity += cross(wave_slope(p * (1.0f + 0.35f * (float)wave), seed + 977u * wave), axis);
    }
    return velocity;
}
