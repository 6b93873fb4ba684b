// Scatters part of the light widely, as a lens does. It moves light, and adds none.
#bind layer src
#bind layer !&dst
#bind parm amount float val=0.05 min=0 max=1  // The share of the light that is scattered.
#bind parm spread float val=0.65 min=0 max=1  // The share that each level passes to the next wider one.

#bind layer !&level1 downscale=2
#bind layer !&level2 downscale=4
#bind layer !&level3 downscale=8
#bind layer !&level4 downscale=16
#bind layer !&level5 downscale=32
#bind layer !&level6 downscale=64
#bind layer !&level7 downscale=128

// Weights 1 3 3 1 on each axis keep a point's energy, centre and spread wherever it lies between
// the coarser pixels, so a small moving light does not flicker.
#define DOWN(from, to) @KERNEL down_##to {                                    \
    float3 sum = (float3)(0.0f);                                              \
    for (int y = -1; y <= 2; ++y) {                                           \
        const int2 at = 2 * @ixy + (int2)(0, y);                              \
        const float3 row = @from.bufferIndex(at - (int2)(1, 0)).xyz +         \
                           @from.bufferIndex(at + (int2)(2, 0)).xyz +         \
                           3.0f * (@from.bufferIndex(at).xyz +                \
                                   @from.bufferIndex(at + (int2)(1, 0)).xyz); \
        sum += row * (y == 0 || y == 1 ? 3.0f / 64.0f : 1.0f / 64.0f);        \
    }                                                                         \
    @to.set((float4)(sum, 0.0f));                                             \
}

// The coarser level at this pixel, by the same weights: 3/4 of the nearer pixel on each axis.
#define ENLARGED(from) (                                                      \
    (9.0f / 16.0f) * @from.bufferIndex(@ixy >> 1).xyz +                       \
    (3.0f / 16.0f) * (@from.bufferIndex((int2)(@ix >> 1, FAR(@iy))).xyz +     \
                      @from.bufferIndex((int2)(FAR(@ix), @iy >> 1)).xyz) +    \
    (1.0f / 16.0f) * @from.bufferIndex((int2)(FAR(@ix), FAR(@iy))).xyz)
#define FAR(i) ((i >> 1) + 2 * (i & 1) - 1)

#define UP(from, to) @KERNEL up_##to {                                        \
    @to.set((float4)(mix(@to.xyz, ENLARGED(from), @spread), 0.0f));           \
}

DOWN(src, level1)
DOWN(level1, level2)
DOWN(level2, level3)
DOWN(level3, level4)
DOWN(level4, level5)
DOWN(level5, level6)
DOWN(level6, level7)
UP(level7, level6)
UP(level6, level5)
UP(level5, level4)
UP(level4, level3)
UP(level3, level2)
UP(level2, level1)

@KERNEL mix
{
    @dst.set((float4)(mix(@src.xyz, ENLARGED(level1), @amount), @src.w));
}
