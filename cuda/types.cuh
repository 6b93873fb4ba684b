// OpenCL C's types, in plain C++. Kernels stand in this namespace, where the names hide CUDA's own.
// A vector is only storage: passes/lower has spelt every operation on it lane by lane.
namespace cl {

#define BT_INLINE static __forceinline__
#define BT_INFINITY (1.0f / 0.0f)
#define BT_NAN (0.0f / 0.0f)

typedef signed char schar;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

// Pixels are loaded and stored whole, which needs their alignment.
template <class T, int N> struct alignas(N == 2 || N == 4 ? N * sizeof(T) : sizeof(T)) vector { T at[N]; };
#define BT_VECTORS(name, T)                                                                    \
    typedef vector<T, 2> name##2; typedef vector<T, 3> name##3; typedef vector<T, 4> name##4;  \
    typedef vector<T, 8> name##8; typedef vector<T, 16> name##16;
BT_VECTORS(char, schar) BT_VECTORS(uchar, uchar) BT_VECTORS(short, short) BT_VECTORS(ushort, ushort)
BT_VECTORS(int, int) BT_VECTORS(uint, uint) BT_VECTORS(long, long) BT_VECTORS(ulong, ulong)
BT_VECTORS(float, float) BT_VECTORS(double, double)

template <class To, class From> BT_INLINE To bt_as(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}
#define as_float bt_as<float>
#define as_uint bt_as<uint>
