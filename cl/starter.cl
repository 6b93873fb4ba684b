// Lays moving rings of colour over the frame. This first comment is the description in the panel.
#bind layer src
#bind layer !&dst
#bind parm amount float val=0.5 min=0 max=1  // A comment here is the slider's tooltip.
#bind parm rings float val=6 min=1 max=40 ui=log  // Rings from the centre to the edge.
#bind parm tint float3 val={1, 0.5, 0.2} ui=color  // The rings' colour.

// This runs for each pixel. @src is its linear RGBA; @P is its place, from -1 to 1.
@KERNEL
{
    float4 c = @src;
    const float wave = 0.5f + 0.5f * cospi(2.0f * (length(@P) * @rings - @Time));
    c.xyz = mix(c.xyz, c.xyz * @tint, @amount * wave);
    @dst.set(c);
}
