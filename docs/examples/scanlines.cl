// Darkens every other row.
#bind layer src
#bind layer !&dst
#bind parm depth float val=0.5 min=0 max=1  // 1 makes those rows black.
#space display

@KERNEL
{
    @dst.set((float4)(@src.xyz * (1.0f - @depth * (@iy & 1)), @src.w));
}
