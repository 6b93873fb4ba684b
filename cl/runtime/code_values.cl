// Converts between RGB and the numbers that an image stores: YCbCr, or fewer bits than its format has.
#bind layer src
#bind layer !&dst
#bind parm matrix0 float4  // The rows of the matrix. The fourth column is an offset.
#bind parm matrix1 float4
#bind parm matrix2 float4
#bind parm alpha_scale float
#bind parm room float     // How far the input may lie beyond 0 to 1.
#bind parm limits float2  // Of the output.
#bind parm space int choices=other|srgb  // Of the image. Its stored values are not converted here.
#space display if space=srgb

@KERNEL
{
    const float4 c = (float4)(fmin(fmax(@src.xyz, -@room), 1.0f + @room), 1.0f);
    const float4 made = (float4)(dot(@matrix0, c), dot(@matrix1, c), dot(@matrix2, c), @src.w * @alpha_scale);
    @dst.set(fmin(fmax(made, @limits.x), @limits.y));
}
