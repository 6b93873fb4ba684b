// Keeps a few levels of each colour. This first comment is the description in the panel.
#bind layer src
#bind layer !&dst
#bind parm levels int val=6 min=2 max=32  // A comment here is the slider's tooltip.
#launch posterise(src, dst, dst.xres, dst.yres, levels) block={16, 16}

// A layer holds linear RGBA in floats, bottom row first. The grid covers dst, and may reach past it.
__kernel void posterise(__global const float4* in, __global float4* out, int width, int height, int levels)
{
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float4 c = in[y * width + x];
    const float3 level = round(sqrt(fmax(c.xyz, 0.0f)) * (float)levels) / (float)levels;
    out[y * width + x] = (float4)(level * level, c.w);
}
