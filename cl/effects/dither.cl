// Adds blue noise of one step, so that rounding leaves no bands. Put it last.
#bind layer src
#bind layer blue_noise float border=WRAP
#bind layer !&dst
#bind parm bits int val=8 min=1 max=16  // The depth to dither for. Below 8 it also rounds, to show the pattern.
#space display
#alpha straight
#role last

@KERNEL
{
    const float steps = (float)((1u << @bits) - 1u);
    // Just under half a step each way, so that a value which is already exact stays as it is.
    const float span = 0.995f * native_recip(steps);
    float3 c = @src.xyz + mad(@blue_noise.bufferIndex(@ixy), span, -0.5f * span);
    if (@bits < 8) c = rint(c * steps) * native_recip(steps);
    @dst.set((float4)(c, @src.w));
}
