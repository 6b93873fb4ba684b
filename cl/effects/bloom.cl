// Scatters part of the light widely, as a lens does. It moves light, and adds none.
#bind layer src
#bind layer !&dst
#bind layer !&glow downscale=2 levels=9
#bind parm amount float val=0.05 min=0 max=1  // The fraction of the light that is scattered.
#bind parm spread float val=0.65 min=0 max=1  // The fraction of each width that goes on to twice that width.
#alpha premultiplied

float3 row_of_four(layer finer, int y)
{
    const int2 at = 2 * @ixy + (int2)(0, y);
    return finer.bufferIndex(at - (int2)(1, 0)).xyz + finer.bufferIndex(at + (int2)(2, 0)).xyz +
           3.0f * (finer.bufferIndex(at).xyz + finer.bufferIndex(at + (int2)(1, 0)).xyz);
}

// Weights 1 3 3 1 on each axis keep a point's energy, centre and spread wherever it lies between
// the coarser pixels, so a small moving light does not flicker.
float4 halved(layer finer)
{
    const float3 inner = row_of_four(finer, 0) + row_of_four(finer, 1);
    const float3 outer = row_of_four(finer, -1) + row_of_four(finer, 2);
    return (float4)((outer + 3.0f * inner) * (1.0f / 64.0f), 0.0f);
}

// The coarser level at this pixel, by the same weights: 3/4 of the nearer pixel on each axis.
float3 doubled(layer coarser)
{
    const int2 near = @ixy >> 1;
    const int2 far = near + 2 * (@ixy & 1) - 1;
    const float third = 1.0f / 3.0f;
    const float3 near_row = coarser.bufferIndex(near).xyz + third * coarser.bufferIndex((int2)(far.x, near.y)).xyz;
    const float3 far_row = coarser.bufferIndex((int2)(near.x, far.y)).xyz + third * coarser.bufferIndex(far).xyz;
    return (9.0f / 16.0f) * (near_row + third * far_row);
}

// The halo has seven widths, which at 1080 rows are the first seven levels.
float beyond_width(float width) { return width <= 0.0f ? 1.0f : width > 6.0f ? 0.0f : pown(@spread, (int)width); }

// The fraction of the halo that is at least as wide as a level of this picture.
float beyond(int level)
{
    const float width = (float)level - log2((float)@src.yres / 1080.0f);
    return mix(beyond_width(floor(width)), beyond_width(floor(width) + 1.0f), width - floor(width));
}

@KERNEL down_0 { @glow.set(halved(@src)); }

@KERNEL down levels(1, 8) { @glow.set(halved(@glow.level(@Level - 1))); }

@KERNEL up levels(7, 0)
{
    const float passed = beyond(@Level + 1) / fmax(beyond(@Level), 1e-30f);
    @glow.set((float4)(mix(@glow.xyz, doubled(@glow.level(@Level + 1)), passed), 0.0f));
}

@KERNEL mix { @dst.set((float4)(mix(@src.xyz, doubled(@glow), @amount * beyond(0)), @src.w)); }
