// Scales the light, as a camera's exposure does.
#bind layer src
#bind layer !&dst
#bind parm stops float val=0 min=-8 max=8  // Each stop doubles the light.

@KERNEL
{
    float4 c = @src;
    c.xyz *= exp2(@stops);
    @dst.set(c);
}
