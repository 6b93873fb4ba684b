// Lays another picture over this one, by a blend mode.
#bind layer src
#bind layer with
#bind layer !&dst
#bind parm mode int choices=normal|add|multiply|screen|overlay|difference|min|max
#bind parm space int choices=linear|display val=linear  // linear blends light; display blends encoded values, as paint programs do.
#alpha premultiplied

// `a` and `b` are white at `white`. Light beyond that is added, so that nothing gets darker.
float3 screen(float3 a, float3 b, float white)
{
    return white > 0.0f ? a + b - fmin(a, white) * fmin(b, white) / white : a + b;
}

// The mode, where both pictures cover the pixel. Each colour is multiplied by both alphas, whose
// product is `both`, so light that nothing covers needs no division.
float3 blended(float3 under, float3 over, float both)
{
    if (@mode == @mode.normal) return over;
    if (@mode == @mode.add) return under + over;
    if (@mode == @mode.screen) return screen(under, over, both);
    if (@mode == @mode.difference) return fabs(under - over);
    if (@mode == @mode.min) return fmin(under, over);
    if (@mode == @mode.max) return fmax(under, over);
    const float3 product = both > 0.0f ? under * over / both : (float3)(0.0f);
    if (@mode == @mode.multiply) return product;
    return 2.0f * under <= both ? 2.0f * product : screen(2.0f * under - both, over, both);
}

@KERNEL
{
    const float under = @src.coverage ? @src.w : 1.0f;
    const float over = @with.coverage ? @with.w : 1.0f;
    const float both = under * over;
    const float3 a = @src.xyz * over, b = @with.xyz * under;
    const float3 shared = @space == @space.display && both > 0.0f
                              ? both * srgb_decode(blended(srgb_encode(a / both), srgb_encode(b / both), 1.0f))
                              : blended(a, b, both);
    const float3 c = shared + @src.xyz * (1.0f - over) + @with.xyz * (1.0f - under);
    @dst.set((float4)(c, @src.coverage ? under + over - both : @src.w));
}
