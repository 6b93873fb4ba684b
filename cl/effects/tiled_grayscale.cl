// The textbook grayscale kernel, which takes its pixels through a tile in shared memory.
#bind layer src format=rgba8
#bind layer !&dst format=rgba8
#bind parm amount float val=1 min=0 max=1  // 0 keeps the colour, and 1 removes it.
#alpha straight
#define TILE 16
#launch to_grey(src, dst, src.xres, src.yres, amount) block={TILE, TILE}

// baton reads the lines above, and the rest is ordinary OpenCL C. The same effect is in
// cuda/effects/tiled_grayscale.cu and shaders/effects/tiled_grayscale.comp.
//
// Each pixel is read once here, so the tile saves nothing. It shows the three steps of every tiled
// filter: load together, wait, and then read. A blur would load a margin too, and read neighbours.
__kernel void to_grey(__global const uchar4* in, __global uchar4* out, int width, int height, float amount)
{
    // All the work-items of a work-group see this one array.
    __local uchar4 tile[TILE][TILE];

    // The range is rounded up to whole work-groups, so some work-items lie outside the picture.
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const bool inside = x < width && y < height;

    // Neighbouring work-items load neighbouring pixels, which a GPU fetches in one go.
    if (inside) tile[get_local_id(1)][get_local_id(0)] = in[y * width + x];

    // Every work-item must reach the barrier, so those outside return only after it.
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!inside) return;

    float4 c = convert_float4(tile[get_local_id(1)][get_local_id(0)]);
    const float grey = 0.30f * c.x + 0.59f * c.y + 0.11f * c.z;
    c.xyz += amount * (grey - c.xyz);
    out[y * width + x] = convert_uchar4_sat(c + 0.5f);
}
