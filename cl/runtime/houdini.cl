// Functions that Houdini's kernels expect, from their documented behaviour. A file gets those that it
// calls and does not define; see src/compiler/effect/houdini.cpp. Random numbers are not Houdini's own.
#include "matrix.h"
#include "noise.h"

// ---- Layers. `@x.NAME(...)` is `layer_NAME(@x, ...)`. Buffer and pixel space are the same here, and
// the world is the image, at z = 0.

float2 size_of(layer of) { return convert_float2(of.res); }
float longer_side(layer of) { return (float)max(of.xres, of.yres); }
float2 layer_bufferToTexture(layer of, float2 at) { return (at + 0.5f) / size_of(of); }
float2 layer_textureToBuffer(layer of, float2 at) { return at * size_of(of) - 0.5f; }
float2 layer_bufferToImage(layer of, float2 at) { return (2.0f * at + 1.0f - size_of(of)) / longer_side(of); }
float2 layer_imageToBuffer(layer of, float2 at) { return 0.5f * (at * longer_side(of) + size_of(of) - 1.0f); }
float2 layer_imageToTexture(layer of, float2 at) { return layer_bufferToTexture(of, layer_imageToBuffer(of, at)); }
float2 layer_textureToImage(layer of, float2 at) { return layer_bufferToImage(of, layer_textureToBuffer(of, at)); }
float2 layer_bufferToPixel(layer of, float2 at) { return at; }
float2 layer_pixelToBuffer(layer of, float2 at) { return at; }
float2 layer_pixelToImage(layer of, float2 at) { return layer_bufferToImage(of, at); }
float2 layer_imageToPixel(layer of, float2 at) { return layer_imageToBuffer(of, at); }
float2 layer_pixelToTexture(layer of, float2 at) { return layer_bufferToTexture(of, at); }
float2 layer_textureToPixel(layer of, float2 at) { return layer_textureToBuffer(of, at); }
float3 layer_imageToWorld(layer of, float2 at) { return (float3)(at, 0.0f); }
float2 layer_worldToImage(layer of, float3 at) { return at.xy; }

int2 nearest_buffer(layer of, float2 at) { return convert_int2_sat(floor(at + 0.5f)); }
int2 nearest_image(layer of, float2 at) { return nearest_buffer(of, layer_imageToBuffer(of, at)); }
int2 nearest_texture(layer of, float2 at) { return nearest_buffer(of, layer_textureToBuffer(of, at)); }
int2 nearest_world(layer of, float3 at) { return nearest_image(of, at.xy); }
float2 flat(float3 at) { return at.xy; }
int2 pixel_of_number(layer of, int channels, int i) { return (int2)(i / channels % of.xres, i / channels / of.xres); }

// A pixel's size in each space.
float2 step_image() { return (float2)(2.0f / (float)max(@xres, @yres)); }
float2 step_texture() { return 1.0f / convert_float2(@res); }
float2 step_pixel() { return (float2)(1.0f); }

int pixel_id(int axis) { return axis == 0 ? @ix : axis == 1 ? @iy : 0; }
int pixel_count(int axis) { return axis == 0 ? @xres : axis == 1 ? @yres : 1; }
int only_first(int first, int others, int axis) { return axis == 0 ? first : others; }

// ---- matrix.h

// Anticlockwise, in degrees.
float2 rotate2D(float2 p, float angle)
{
    const float c = cos(radians(angle)), s = sin(radians(angle));
    return (float2)(c * p.x - s * p.y, s * p.x + c * p.y);
}

fpreal vec3sum(const fpreal3 v) { return v.x + v.y + v.z; }
fpreal vec3prod(const fpreal3 v) { return v.x * v.y * v.z; }

mat2 transpose2(const mat2 m) { return m.xzyw; }
mat2 mat2fromcols(const fpreal2 a, const fpreal2 b) { return (mat2)(a.x, b.x, a.y, b.y); }
mat2 mat2mul(const mat2 first, const mat2 second) { return (mat2)(mat2vecmul(second, first.lo), mat2vecmul(second, first.hi)); }
fpreal mat2det(const mat2 m) { return m.x * m.w - m.y * m.z; }
fpreal squaredNorm2(const mat2 m) { return dot(m, m); }
// Each inverse gives the determinant, and writes nothing if that is 0.
fpreal mat2inv(const mat2 m, mat2* inverse)
{
    const fpreal det = mat2det(m);
    if (det != 0) *inverse = (mat2)(m.w, -m.y, -m.z, m.x) / det;
    return det;
}

void mat3fromrows(const fpreal3 a, const fpreal3 b, const fpreal3 c, mat3 result) { result[0] = a; result[1] = b; result[2] = c; }
void mat3fromcols(const fpreal3 a, const fpreal3 b, const fpreal3 c, mat3 result)
{
    mat3fromrows((fpreal3)(a.x, b.x, c.x), (fpreal3)(a.y, b.y, c.y), (fpreal3)(a.z, b.z, c.z), result);
}
void mat3diag(const fpreal3 d, mat3 result) { mat3fromrows((fpreal3)(d.x, 0, 0), (fpreal3)(0, d.y, 0), (fpreal3)(0, 0, d.z), result); }
void mat3zero(mat3 result) { mat3diag((fpreal3)(0), result); }
void mat3identity(mat3 result) { mat3diag((fpreal3)(1), result); }
void mat3copy(const mat3 m, mat3 result) { mat3fromrows(m[0], m[1], m[2], result); }
void mat3add(const mat3 a, const mat3 b, mat3 result) { mat3fromrows(a[0] + b[0], a[1] + b[1], a[2] + b[2], result); }
void mat3sub(const mat3 a, const mat3 b, mat3 result) { mat3fromrows(a[0] - b[0], a[1] - b[1], a[2] - b[2], result); }
void mat3scale(mat3 result, const mat3 m, const fpreal by) { mat3fromrows(by * m[0], by * m[1], by * m[2], result); }
void mat3lincomb2(mat3 result, const mat3 a, const fpreal of_a, const mat3 b, const fpreal of_b)
{
    for (int row = 0; row < 3; ++row) result[row] = of_a * a[row] + of_b * b[row];
}
void outerprod3(const fpreal3 a, const fpreal3 b, mat3 result) { mat3fromrows(a.x * b, a.y * b, a.z * b, result); }
fpreal2 mat3vec2mul(const mat3 m, const fpreal2 point) { return mat3vecmul(m, (fpreal3)(point, 1)).xy; }
fpreal3 diag3(const mat3 m) { return (fpreal3)(m[0].x, m[1].y, m[2].z); }
fpreal trace3(const mat3 m) { return vec3sum(diag3(m)); }
fpreal squaredNorm3(const mat3 m) { return dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2]); }
fpreal mat3inv(const mat3 m, mat3 inverse)
{
    const fpreal det = det3(m);
    if (det != 0) mat3fromcols(cross(m[1], m[2]) / det, cross(m[2], m[0]) / det, cross(m[0], m[1]) / det, inverse);
    return det;
}

void mat4identity(mat4* result) { *result = (mat4)(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1); }
fpreal2 mat4vec2mul(const mat4 m, const fpreal2 point) { return mat4vec3mul(m, (fpreal3)(point, 0)).xy; }
// By the cross products of its rows' first three columns.
fpreal mat4invert(const mat4 m, mat4* inverse)
{
    const fpreal3 s = cross(m.s012, m.s456), t = cross(m.s89a, m.scde);
    const fpreal3 u = m.s012 * m.s7 - m.s456 * m.s3, v = m.s89a * m.sf - m.scde * m.sb;
    const fpreal det = dot(s, v) + dot(t, u);
    const mat4 columns = (mat4)(cross(m.s456, v) + t * m.s7, -dot(m.s456, t), cross(v, m.s012) - t * m.s3, dot(m.s012, t),
                                cross(m.scde, u) + s * m.sf, -dot(m.scde, s), cross(u, m.s89a) - s * m.sb, dot(m.s89a, s));
    if (det != 0) *inverse = columns.s048c159d26ae37bf / det;
    return det;
}

// ---- interpolate.h

// The value is held within the first range.
float fitTo01(float x, float from, float to) { return from == to ? 0.5f : clamp((x - from) / (to - from), 0.0f, 1.0f); }
float fit01(float x, float from, float to) { return mix(from, to, clamp(x, 0.0f, 1.0f)); }
float fit(float x, float old_from, float old_to, float from, float to) { return mix(from, to, fitTo01(x, old_from, old_to)); }
float efit(float x, float old_from, float old_to, float from, float to) { return mix(from, to, (x - old_from) / (old_to - old_from)); }
float bilerp(float v00, float v10, float v01, float v11, float u, float v) { return mix(mix(v00, v10, u), mix(v01, v11, u), v); }

// ---- color.h. Hue runs from 0 to 1.

float3 VEXhsvtorgb(float3 hsv)
{
    const float3 turns = hsv.x + (float3)(0.0f, 2.0f / 3.0f, 1.0f / 3.0f);
    const float3 pure = clamp(fabs(6.0f * (turns - floor(turns)) - 3.0f) - 1.0f, 0.0f, 1.0f);
    return hsv.z * mix((float3)(1.0f), pure, hsv.y);
}

float3 VEXrgbtohsv(float3 c)
{
    const float most = fmax(c.x, fmax(c.y, c.z));
    const float span = most - fmin(c.x, fmin(c.y, c.z));
    if (span <= 0.0f) return (float3)(0.0f, 0.0f, most);
    const float turn = (most == c.x ? (c.y - c.z) / span : most == c.y ? 2.0f + (c.z - c.x) / span : 4.0f + (c.x - c.y) / span) / 6.0f;
    return (float3)(turn - floor(turn), most != 0.0f ? span / most : 0.0f, most);
}

// ---- random.h: VEXrandom_N_M makes M numbers from 0 to 1 out of N.

uint SYSwang_inthash(uint key) { return hash(key); }
float SYSfastRandom(uint* seed) { return (float)((*seed = hash(*seed + 1u)) >> 8) * 0x1p-24f; }

float4 random_four(float4 keys)
{
    const uint4 bits = as_uint4(keys);
    uint seed = hash(bits.x + hash(bits.y + hash(bits.z + hash(bits.w))));
    const float x = SYSfastRandom(&seed), y = SYSfastRandom(&seed), z = SYSfastRandom(&seed);
    return (float4)(x, y, z, SYSfastRandom(&seed));
}

#define RANDOM(M, Type, lanes)                                                                                   \
    Type VEXrandom_1_##M(float x) { return random_four((float4)(x, 0.0f, 0.0f, 0.0f)).lanes; }                   \
    Type VEXrandom_2_##M(float x, float y) { return random_four((float4)(x, y, 0.0f, 0.0f)).lanes; }             \
    Type VEXrandom_3_##M(float x, float y, float z) { return random_four((float4)(x, y, z, 0.0f)).lanes; }       \
    Type VEXrandom_4_##M(float x, float y, float z, float w) { return random_four((float4)(x, y, z, w)).lanes; }
RANDOM(1, float, x)
RANDOM(2, float2, xy)
RANDOM(3, float3, xyz)
RANDOM(4, float4, xyzw)
