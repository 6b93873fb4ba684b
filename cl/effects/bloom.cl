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
    const float3 inner = ROW(from, 0) + ROW(from, 1);                         \
    const float3 outer = ROW(from, -1) + ROW(from, 2);                        \
    @to.set((float4)((outer + 3.0f * inner) * (1.0f / 64.0f), 0.0f));         \
}
#define ROW(from, y) (TAP(from, -1, y) + TAP(from, 2, y) + 3.0f * (TAP(from, 0, y) + TAP(from, 1, y)))
#define TAP(from, x, y) @from.bufferIndex(2 * @ixy + (int2)(x, y)).xyz

// The coarser level at this pixel, by the same weights: 3/4 of the nearer pixel on each axis.
#define ENLARGED(from) ((9.0f / 16.0f) * (BLEND(from, @iy >> 1) + (1.0f / 3.0f) * BLEND(from, FAR(@iy))))
#define BLEND(from, y) (@from.bufferIndex((int2)(@ix >> 1, y)).xyz +          \
                        (1.0f / 3.0f) * @from.bufferIndex((int2)(FAR(@ix), y)).xyz)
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
