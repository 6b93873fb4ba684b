// Applies a look-up table: 1D, 3D, or a shaper and a 3D table.
#bind layer src
#bind layer !&dst
#bind lut file  // A .cube, .3dl, .csp or .spi3d file, or a HaldCLUT picture. With none, nothing changes.
#bind parm space int choices=display|linear val=display  // display gives the table sRGB-encoded values; linear gives them as they are.
#bind parm amount float val=1 min=0 max=1  // Blends with the original.
#space display if space=display
#alpha straight

@KERNEL
{
    @dst.set((float4)(@src.xyz * (1.0f - @amount) + @file(@src.xyz) * @amount, @src.w));
}
