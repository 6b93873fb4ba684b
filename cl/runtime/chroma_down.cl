// Filters chroma for subsampling. Only the first pixel of each block has its chroma stored.
#bind layer src radius=2
#bind layer !&dst
#bind parm rows int choices=bottom_first|top_first
// Where the sample lies: on the block's first pixel, or between its two.
#bind parm across int choices=none|first|between
#bind parm down int choices=none|first|between|fields
// `inverse` undoes the interpolation of chroma_up.cl exactly, so that chroma which came from the
// same grid is not softened. These are the biorthogonal partners of its two filters.
#bind parm filter int choices=smooth|inverse
#bind parm space int choices=other|srgb  // Of the image. Its stored values are not converted here.
#space display if space=srgb

// Of five values along one axis, of which `own` is at the block's first pixel.
float2 filtered(bool on_first, float2 far_back, float2 back, float2 own, float2 on, float2 far_on)
{
    if (@filter == @filter.smooth) return on_first ? 0.5f * own + 0.25f * (back + on) : 0.5f * (own + on);
    return on_first ? 0.75f * own + 0.25f * (back + on) - 0.125f * (far_back + far_on)
                    : 0.75f * (own + on) - 0.25f * (back + far_on);
}

float2 tap(int dx, int dy) { return @src.bufferIndex(@ixy + (int2)(dx, dy)).yz; }

float2 along_row(int dy)
{
    if (@across == @across.none) return tap(0, dy);
    return filtered(@across == @across.first, tap(-2, dy), tap(-1, dy), tap(0, dy), tap(1, dy), tap(2, dy));
}

@KERNEL
{
    const int next = @rows == @rows.top_first ? -1 : 1;
    float2 chroma = along_row(0);
    if (@down == @down.fields) chroma = 0.5f * (chroma + along_row(2 * next));
    if (@down == @down.first || @down == @down.between) {
        chroma = filtered(@down == @down.first, along_row(-2 * next), along_row(-next), chroma, along_row(next), along_row(2 * next));
    }
    @dst.set((float4)(@src.x, chroma, @src.w));
}
