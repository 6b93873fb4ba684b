// Animated fractal noise, laid over the frame.
#include "noise.h"
#bind layer src
#bind layer !&dst
#bind parm kind int choices=value|gradient|simplex|cellular val=gradient  // The basic pattern.
#bind parm fractal int choices=fbm|ridged val=fbm  // ridged folds each octave into sharp crests.
#bind parm amount float val=0.35 min=0 max=1  // 1 replaces the frame with the noise.
#bind parm scale float val=4 min=0.25 max=64 ui=log  // Features across half the frame.
#bind parm octaves int val=5 min=1 max=10  // Each adds detail of half the size.
#bind parm gain float val=0.5 min=0 max=1  // The strength of each octave against the last.
#bind parm warp float val=0 min=0 max=2  // Bends the pattern by more noise.
#bind parm speed float val=0.25 min=0 max=4  // Change each second.
#bind parm seed int val=0 min=0 max=9999  // Another number gives another pattern.
#bind ramp colours float3 val=0@0/1@1  // From the noise's lowest value to its highest.
#alpha straight

@KERNEL
{
    float3 p = (float3)(@P * @scale, @Time * @speed);
    if (@warp != 0.0f) p = domain_warp(@kind, p, (uint)@seed, @warp);
    const float n = fractal_noise(@kind, p, (uint)@seed, @octaves, @gain, @fractal == @fractal.ridged);
    @dst.set((float4)(@src.xyz * (1.0f - @amount) + @colours(0.5f + 0.5f * n) * @amount, @src.w));
}
