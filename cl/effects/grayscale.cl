// Removes the colour, and keeps alpha. On a GPU its pixels pass through a shared-memory tile.
#bind layer src radius=0
#bind layer !&dst
#bind parm weights int choices=classic|rec709 val=classic  // classic: 0.30, 0.59, 0.11 on encoded values. rec709: linear luminance.
#space display if weights=classic
#alpha straight

@KERNEL
{
    const float3 weights = @weights == @weights.classic ? (float3)(0.30f, 0.59f, 0.11f)
                                                        : (float3)(0.2126f, 0.7152f, 0.0722f);
    const float grey = dot(@src.xyz, weights);
    @dst.set((float4)(grey, grey, grey, @src.w));
}
