// Sharpens soft detail, and holds back where contrast is already high. Put it after tonemap.
#bind layer src radius=1
#bind layer !&dst
#bind parm amount float val=0.5 min=0 max=1  // 0 changes nothing.
#space display
#alpha premultiplied

@KERNEL
{
    const float3 centre = @src.xyz;
    const float3 left = @src.bufferIndex(@ixy - (int2)(1, 0)).xyz;
    const float3 right = @src.bufferIndex(@ixy + (int2)(1, 0)).xyz;
    const float3 down = @src.bufferIndex(@ixy - (int2)(0, 1)).xyz;
    const float3 up = @src.bufferIndex(@ixy + (int2)(0, 1)).xyz;
    const float3 low = fmin(centre, fmin(fmin(left, right), fmin(down, up)));
    const float3 high = fmax(centre, fmax(fmax(left, right), fmax(down, up)));

    // The room left before black or white, against the brightest neighbour.
    const float3 room = clamp(native_divide(fmin(low, 1.0f - high), fmax(high, 1e-4f)), 0.0f, 1.0f);
    const float3 sharp = centre + @amount * native_sqrt(room) * (4.0f * centre - left - right - down - up);
    @dst.set((float4)(clamp(sharp, fmin(low, 0.0f), fmax(high, 1.0f)), @src.w));
}
