// Filters chroma for subsampling. Only the first pixel of each block has its chroma stored.
#bind layer src radius={1, 2}
#bind layer !&dst
#bind parm rows int choices=bottom_first|top_first
// Where the sample lies: on the block's first pixel, or between its two.
#bind parm across int choices=none|first|between
#bind parm down int choices=none|first|between|fields
#bind parm space int choices=other|srgb  // Of the image. Its stored values are not converted here.
#space display if space=srgb

float2 tap(int dx, int dy) { return @src.bufferIndex(@ixy + (int2)(dx, dy)).yz; }

float2 along_row(int dy)
{
    if (@across == @across.first) return 0.5f * tap(0, dy) + 0.25f * (tap(-1, dy) + tap(1, dy));
    return @across == @across.between ? 0.5f * (tap(0, dy) + tap(1, dy)) : tap(0, dy);
}

@KERNEL
{
    const int next = @rows == @rows.top_first ? -1 : 1;
    float2 chroma = along_row(0);
    if (@down == @down.first) chroma = 0.5f * chroma + 0.25f * (along_row(-next) + along_row(next));
    if (@down == @down.between) chroma = 0.5f * (chroma + along_row(next));
    if (@down == @down.fields) chroma = 0.5f * (chroma + along_row(2 * next));
    @dst.set((float4)(@src.x, chroma, @src.w));
}
