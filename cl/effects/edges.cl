// Finds edges with the Sobel operator. Put it after tonemap.
#bind layer src radius=1
#bind layer !&dst
#bind parm style int choices=glow|ink val=glow  // glow shows only the edges; ink draws them over the picture.
#bind parm strength float val=2 min=0 max=8  // At 1, a step from black to white gives a full edge.
#space display
#alpha premultiplied

float3 at(int x, int y) { return @src.bufferIndex(@ixy + (int2)(x, y)).xyz; }

@KERNEL
{
    const float3 rising = at(1, 1) - at(-1, -1);
    const float3 falling = at(1, -1) - at(-1, 1);
    const float3 across = rising + falling + 2.0f * (at(1, 0) - at(-1, 0));
    const float3 upward = rising - falling + 2.0f * (at(0, 1) - at(0, -1));
    const float3 edge = 0.25f * @strength * native_sqrt(across * across + upward * upward);
    const float ink = fmin(fmax(edge.x, fmax(edge.y, edge.z)), 1.0f);
    @dst.set((float4)(@style == @style.glow ? edge : @src.xyz * (1.0f - ink), @src.w));
}
