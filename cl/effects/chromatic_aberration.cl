// Spreads the colours apart towards the edges, as a simple lens does.
#bind layer src
#bind layer !&dst
#bind parm amount float val=0.004 min=0 max=0.05  // How much larger the red picture is than the green.
#alpha premultiplied

@KERNEL
{
    // Five samples of the spectrum, from red to blue. Each channel's weights add up to 1.
    float3 sum = (float3)(0.0f);
    for (int i = -2; i <= 2; ++i) {
        const float t = 0.5f * (float)i;
        const float3 weight = (float3)(fmax(-t, 0.0f) / 1.5f, (1.0f - fabs(t)) / 2.0f, fmax(t, 0.0f) / 1.5f);
        sum += weight * @src.imageSample(@P * (1.0f + t * @amount)).xyz;
    }
    @dst.set((float4)(sum, @src.w));
}
