// Darkens the corners, as a wide lens does.
#bind layer src
#bind layer !&dst
#bind parm amount float val=0.4 min=0 max=2  // The lens's squared tangent at the middle of the longer side.

@KERNEL
{
    // The cosine to the fourth power of the angle from the axis.
    const float secant2 = 1.0f + fmax(@amount, 0.0f) * dot(@P, @P);
    @dst.set((float4)(@src.xyz * native_recip(secant2 * secant2), @src.w));
}
