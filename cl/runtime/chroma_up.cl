// Interpolates chroma that is repeated over blocks of two pixels, from where its samples lie.
#bind layer src radius={2, 1}  // It reaches 1. With 2, a tile starts on a whole block, which a CPU loads faster.
#bind layer !&dst
#bind parm rows int choices=bottom_first|top_first
// The weight of the block before, for a block's first pixel; and of the block after, for its second.
#bind parm before float2
#bind parm after float2
#bind parm space int choices=other|srgb  // Of the image. Its stored values are not converted here.
#space display if space=srgb

float2 along_row(int dy, float left, float right)
{
    const float2 own = @src.bufferIndex(@ixy + (int2)(0, dy)).yz;
    return own + left * (@src.bufferIndex(@ixy + (int2)(-1, dy)).yz - own) +
           right * (@src.bufferIndex(@ixy + (int2)(1, dy)).yz - own);
}

@KERNEL
{
    const int next = @rows == @rows.top_first ? -1 : 1;
    const int row = @rows == @rows.top_first ? @yres - 1 - @iy : @iy;
    const float2 second = convert_float2((int2)(@ix, row) & 1);
    const float2 back = @before * (1.0f - second);
    const float2 on = @after * second;
    const float2 own = along_row(0, back.x, on.x);
    const float2 chroma = own + back.y * (along_row(-next, back.x, on.x) - own) + on.y * (along_row(next, back.x, on.x) - own);
    @dst.set((float4)(@src.x, chroma, @src.w));
}
