// cl/bench/textbook_grayscale.cl, for CUDA.
extern "C" __global__ void textbook(const int2 size, const unsigned char* in, unsigned char* out) {
    __shared__ unsigned char tile[1024];
    const int item = threadIdx.x;
    const int x = blockIdx.x * 16 + item % 16;
    const int y = blockIdx.y * 16 + item / 16;
    const bool inside = x < size.x && y < size.y;
    const int at = 4 * (y * size.x + x);
    for (int c = 0; inside && c < 4; ++c) tile[4 * item + c] = in[at + c];
    __syncthreads();
    if (!inside) return;
    const unsigned char grey = 0.30 * tile[4 * item] + 0.59 * tile[4 * item + 1] + 0.11 * tile[4 * item + 2];
    for (int c = 0; c < 3; ++c) out[at + c] = grey;
    out[at + 3] = tile[4 * item + 3];
}
