// What a kernel file gets in place of the C and C++ headers of the host, which NVRTC cannot read.
#pragma once

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef long long intptr_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
typedef unsigned long long uintptr_t;
typedef unsigned short ushort;
typedef unsigned uint;

#define UCHAR_MAX 255
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295u
#define UINT8_MAX UCHAR_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define FLT_MAX 3.402823466e38f
#define FLT_MIN 1.175494351e-38f
#define FLT_EPSILON 1.192092896e-7f
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define M_E 2.7182818284590452354
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_SQRT2 1.41421356237309504880

namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::size_t;
using ::abs, ::fabs, ::min, ::max, ::fmin, ::fmax, ::floor, ::ceil, ::round, ::fmod, ::isnan, ::isfinite;
using ::sqrt, ::pow, ::exp, ::exp2, ::log, ::log2, ::sin, ::cos, ::tan, ::atan, ::atan2, ::tanh;
}  // namespace std
