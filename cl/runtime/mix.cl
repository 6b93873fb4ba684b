// Blends from a step's input to its result: the step keys `mix` and `mask`.
#bind layer src
#bind layer over  // The step's result. While `mix` is 0 it has not been computed.
#bind layer ?mask float3 val=1
#bind layer !&dst
#bind parm mix float val=1
#bind parm alpha int choices=other|straight  // What both pictures have.

@KERNEL
{
    float4 c = @src;
    if (@mix != 0.0f) {
        const float4 over = @over;
        float t = @mix;
#ifdef HAS_mask
        t *= clamp((@mask.x + @mask.y + @mask.z) * (1.0f / 3.0f), 0.0f, 1.0f);
#endif
        // In this form, two equal alphas give exactly that alpha.
        const float alpha = c.w + t * (over.w - c.w);
        // A straight colour counts by how much it covers.
        if (@alpha == @alpha.straight && alpha > 0.0f) t = fmin(t * over.w / alpha, 1.0f);
        c = (float4)((1.0f - t) * c.xyz + t * over.xyz, alpha);
    }
    @dst.set(c);
}
