
// What generated kernels need from CUDA. cl/prelude.cl defines the same names for OpenCL.
namespace cl {

#define BT_KERNEL(items, resident) extern "C" __global__ __launch_bounds__(items, resident)
#define BT_PTX (__CUDA_ARCH__ / 10)
#define BT_IMAGE_IN cudaSurfaceObject_t
#define BT_IMAGE_OUT cudaSurfaceObject_t
#define BT_IMAGE_INOUT cudaSurfaceObject_t

BT_INLINE uint get_local_id(int) { return threadIdx.x; }
BT_INLINE uint get_group_id(int axis) { return axis == 0 ? blockIdx.x : blockIdx.y; }
BT_INLINE void atomic_add(uint* total, uint value) { atomicAdd(total, value); }

// Surfaces hold raw bytes, and are addressed in bytes along x.
template <class T, class Raw> BT_INLINE T bt_peek(cudaSurfaceObject_t surface, int2 at) {
    return bt_as<T>(surf2Dread<Raw>(surface, at.x * int(sizeof(T)), at.y));
}

template <class Raw, class T> BT_INLINE void bt_poke(cudaSurfaceObject_t surface, int2 at, T value) {
    surf2Dwrite(bt_as<Raw>(value), surface, at.x * int(sizeof(T)), at.y);
}

#define bt_read_rgba8(image, at) bt_from_bytes(bt_peek<uint, uint>(image, at))
#define bt_read_rgba16f(image, at) bt_from_any_halves(bt_peek<uint2, ::uint2>(image, at))
#define bt_read_rgba32f(image, at) bt_peek<float4, ::float4>(image, at)
#define bt_read_r32f(image, at) bt_pixel1(bt_peek<float, float>(image, at))
#define bt_write_rgba8(image, at, c) bt_poke<uint>(image, at, bt_to_bytes(c))
#define bt_write_rgba16f(image, at, c) bt_poke<::uint2>(image, at, bt_to_halves(c))
#define bt_write_rgba32f(image, at, c) bt_poke<::float4>(image, at, c)

}  // namespace cl
