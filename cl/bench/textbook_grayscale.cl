// The benchmark's baseline: grayscale as tutorials write it, with a 16x16 tile filled byte by byte and
// weights in doubles. Unlike theirs, it stays inside the picture and keeps alpha.
typedef struct {
    int width;
    int height;
} Frame;

__kernel void textbook(const Frame frame, __global const uchar* in, __global uchar* out) {
    __local uchar tile[1024];
    const int item = (int)get_local_id(0);
    const int x = (int)get_group_id(0) * 16 + item % 16;
    const int y = (int)get_group_id(1) * 16 + item / 16;
    const bool inside = x < frame.width && y < frame.height;
    const int at = 4 * (y * frame.width + x);
    for (int c = 0; inside && c < 4; ++c) tile[4 * item + c] = in[at + c];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!inside) return;
    const uchar grey = (uchar)(0.30 * tile[4 * item] + 0.59 * tile[4 * item + 1] + 0.11 * tile[4 * item + 2]);
    for (int c = 0; c < 3; ++c) out[at + c] = grey;
    out[at + 3] = tile[4 * item + 3];
}
