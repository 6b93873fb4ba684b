// The textbook grayscale kernel, which takes its pixels through a tile in shared memory.
#bind layer src format=rgba8
#bind layer !&dst format=rgba8
#bind parm amount float val=1 min=0 max=1  // 0 keeps the colour, and 1 removes it.
#alpha straight
#define TILE 16
#launch to_grey(src, dst, src.xres, src.yres, amount) block={TILE, TILE}

// baton reads the lines above, and the rest is ordinary CUDA. The same effect is in
// cl/effects/tiled_grayscale.cl and shaders/effects/tiled_grayscale.comp.
//
// Each pixel is read once here, so the tile saves nothing. It shows the three steps of every tiled
// filter: load together, wait, and then read. A blur would load a margin too, and read neighbours.
__global__ void to_grey(const uchar4* in, uchar4* out, int width, int height, float amount)
{
    // All the threads of a block see this one array.
    __shared__ uchar4 tile[TILE][TILE];

    // The grid is rounded up to whole blocks, so some threads lie outside the picture.
    const int x = blockIdx.x * TILE + threadIdx.x;
    const int y = blockIdx.y * TILE + threadIdx.y;
    const bool inside = x < width && y < height;

    // Neighbouring threads load neighbouring pixels, which the GPU fetches in one go.
    if (inside) tile[threadIdx.y][threadIdx.x] = in[y * width + x];

    // Every thread must reach the barrier, so those outside return only after it.
    __syncthreads();
    if (!inside) return;

    const uchar4 c = tile[threadIdx.y][threadIdx.x];
    const float grey = 0.30f * c.x + 0.59f * c.y + 0.11f * c.z;
    const auto greyed = [&](float channel) { return channel + amount * (grey - channel) + 0.5f; };
    out[y * width + x] = make_uchar4(greyed(c.x), greyed(c.y), greyed(c.z), c.w);
}
