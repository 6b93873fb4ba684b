// Keeps a few levels of each colour. This first comment is the description in the panel.
#bind layer src
#bind layer !&dst
#bind parm levels int val=6 min=2 max=32  // A comment here is the slider's tooltip.
#launch posterise(src, dst, dst.xres, dst.yres, levels) block={16, 16}

// A layer holds linear RGBA in floats, bottom row first. The grid covers dst, and may reach past it.
__device__ float stepped(float light, int levels)
{
    const float level = roundf(sqrtf(fmaxf(light, 0.0f)) * levels) / levels;
    return level * level;
}

__global__ void posterise(const float4* in, float4* out, int width, int height, int levels)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float4 c = in[y * width + x];
    out[y * width + x] = make_float4(stepped(c.x, levels), stepped(c.y, levels), stepped(c.z, levels), c.w);
}
