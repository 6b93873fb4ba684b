// Converts between linear Rec.709 and an image's own colour space.
#include "colour.h"
#include "hdr.h"

#bind layer src
#bind layer !&dst
#bind parm direction int choices=decode|encode
#bind parm transfer int choices=linear|srgb|gamma|rec709|pq|hlg
#bind parm gamma float val=1
#bind parm gamut0 float3  // The rows of the matrix between the two sets of primaries.
#bind parm gamut1 float3
#bind parm gamut2 float3

float3 signed_power(float3 c, float y) { return copysign(hdr_power(fabs(c), y), c); }

// The camera curve of ITU-R BT.709.
float3 rec709_decode(float3 v)
{
    return select(hdr_power((v + 0.09929683f) / 1.09929683f, 1.0f / 0.45f), v / 4.5f, v < 0.08124286f);
}

float3 rec709_encode(float3 c)
{
    return select(1.09929683f * hdr_power(c, 0.45f) - 0.09929683f, 4.5f * c, c < 0.01805397f);
}

@KERNEL
{
    const bool decodes = @direction == @direction.decode;
    float3 c = decodes ? @src.xyz : transform(@gamut0, @gamut1, @gamut2, @src.xyz);
    if (@transfer == @transfer.srgb) c = decodes ? srgb_decode(c) : srgb_encode(c);
    if (@transfer == @transfer.gamma) c = signed_power(c, decodes ? @gamma : 1.0f / @gamma);
    if (@transfer == @transfer.rec709) c = decodes ? rec709_decode(c) : rec709_encode(c);
    if (@transfer == @transfer.pq) c = decodes ? pq_decode(c) : pq_encode(c);
    if (@transfer == @transfer.hlg) c = decodes ? hlg_decode(c) : hlg_encode(c);
    @dst.set((float4)(decodes ? transform(@gamut0, @gamut1, @gamut2, c) : c, @src.w));
}
