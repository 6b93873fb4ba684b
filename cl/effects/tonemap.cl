// Maps scene light of any brightness into the 0..1 that a display can show.
#include "colour.h"
#bind layer src
#bind layer !&dst
#bind parm curve int choices=agx|aces|neutral|hable|reinhard|reinhard_extended|clip val=agx  // agx desaturates gently; aces has more contrast; neutral keeps base colours.
#bind parm white float val=4 min=1 max=64 ui=log  // For reinhard_extended: the light that becomes white.
#bind parm peak float val=1 min=1 max=20 ui=log  // The display's brightest, in SDR whites. For HDR10 at 1000 nits it is 4.9.
#alpha straight
#role tone_curve

// John Hable's filmic curve, with E/F folded in so that 0 gives exactly 0.
float3 hable(float3 x) {
    const float a = 0.15f, b = 0.50f, c = 0.10f, d = 0.20f, e = 0.02f, f = 0.30f;
    return native_divide(x * (a * (f - e) * x + b * (c * f - e)), f * (x * (a * x + b) + d * f));
}

// Stephen Hill's fit of the ACES reference rendering.
float3 aces(float3 c) {
    const float3 v = transform((float3)(0.59719f, 0.35458f, 0.04823f),
                               (float3)(0.07600f, 0.90834f, 0.01566f),
                               (float3)(0.02840f, 0.13383f, 0.83777f), c);
    return transform((float3)(1.60475f, -0.53108f, -0.07367f),
                     (float3)(-0.10208f, 1.10813f, -0.00605f),
                     (float3)(-0.00327f, -0.07276f, 1.07602f),
                     native_divide(v * (v + 0.0245786f) - 0.000090537f,
                                   v * (0.983729f * v + 0.4329510f) + 0.238081f));
}

// Troy Sobotka's AgX, in Benjamin Wrensch's fit. The polynomial is taken about t = 1/2, where its
// terms are small and floats lose little.
float3 agx(float3 c, float stops) {
    const float3 inset = transform((float3)(0.842479062f, 0.0784336f, 0.0792237451f),
                                   (float3)(0.0423282423f, 0.878468636f, 0.0791661275f),
                                   (float3)(0.0423756549f, 0.0784336f, 0.879142974f), c);
    const float3 t = native_log2(inset) * (1.0f / 16.5f) + (12.47393f - stops) * (1.0f / 16.5f);
    const float3 u = clamp(t, 0.0f, 1.0f) - 0.5f;
    const float3 s = (((((15.5f * u + 6.36f) * u - 10.265f) * u - 4.548f) * u + 2.42405f) * u + 1.7404f) * u + 0.2914925f;
    const float3 outset = transform((float3)(1.19687901f, -0.0980208811f, -0.0990297441f),
                                    (float3)(-0.0528968518f, 1.15190313f, -0.0989611768f),
                                    (float3)(-0.0529716355f, -0.0980434501f, 1.15107367f), s);
    return native_exp2(native_log2(clamp(outset, 0.0f, 1.0f)) * 2.2f + stops);
}

// Khronos PBR Neutral.
float3 neutral(float3 c) {
    const float x = smallest(c);
    c -= x <= 0.08f ? x - 6.25f * x * x : 0.04f;
    const float peak = largest(c);
    if (peak <= 0.76f) return c;
    const float q = 1.0f - 0.24f * 0.24f * native_recip(peak - 0.52f);
    const float g = native_recip(0.15f * (peak - q) + 1.0f);
    return g * q * native_recip(peak) * c + (1.0f - g) * q;
}

@KERNEL
{
    const float peak = fmax(@peak, 1.0f);
    float3 c = fmax(@src.xyz, 0.0f);
    if (@curve == @curve.agx) {
        c = agx(c, native_log2(peak));
    } else {
        // This keeps the squares in the other curves finite.
        c = fmin(c * native_recip(peak), 1e15f);
    }
    if (@curve == @curve.aces) c = aces(c);
    if (@curve == @curve.neutral) c = neutral(c);
    if (@curve == @curve.hable) c = hable(2.0f * c) * native_recip(hable((float3)(11.2f)).x);
    if (@curve == @curve.reinhard) c = native_divide(c, 1.0f + c);
    if (@curve == @curve.reinhard_extended) {
        c = native_divide(c * (1.0f + c * native_recip(@white * @white)), 1.0f + c);
    }
    // agx is within range already.
    if (@curve != @curve.agx) c = peak * clamp(c, 0.0f, 1.0f);
    @dst.set((float4)(c, @src.w));
}
