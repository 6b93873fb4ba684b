// Maps scene light of any brightness into the 0..1 that a display can show.
#include "colour.h"
#include "hdr.h"
#bind layer src
#bind layer !&dst
#bind parm curve int choices=agx|aces|neutral|hable|reinhard|reinhard_extended|clip|bt2390 val=agx  // agx desaturates gently; aces has more contrast; neutral keeps base colours; bt2390 is for HDR video.
#bind parm white float val=4 min=1 max=64 ui=log when=curve.reinhard_extended|bt2390  // For reinhard_extended and bt2390: the light that becomes white.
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

// The curve of ITU-R BT.2390, for light that was graded for a display. It changes nothing below a
// knee, and from there bends the PQ signal so that `white` lands on `peak`.
float3 roll_off(float3 c, float white, float peak) {
    const float top = pq_encode((float3)(fmax(white, peak))).x;
    const float end = pq_encode((float3)(peak)).x;
    const float knee = fmin(1.5f * end - 0.5f * top, 0.9999f * top);
    const float3 signal = fmin(pq_encode(c), top);
    const float3 t = (signal - knee) * (1.0f / (top - knee));
    const float3 bent = knee + (top - knee) * t * (1.0f - t) * (1.0f - t) + (end - knee) * t * t * (3.0f - 2.0f * t);
    return select(pq_decode(bent), c, signal <= knee);
}

float3 bt2390(float3 light, float white, float peak) {
    const float3 c = fmax(transform((float3)(0.627404f, 0.329283f, 0.043313f),
                                    (float3)(0.069097f, 0.919540f, 0.011362f),
                                    (float3)(0.016391f, 0.088013f, 0.895595f), light), 1e-9f);
    // In Rec.2020, one gain for all channels keeps the hue. A curve for each lets highlights go pale.
    const float3 each = roll_off(c, white, peak);
    const float paleness = 0.75f * pown(fmax(1.0f - 0.18f * peak / fmax(largest(each), 1e-9f), 0.0f), 2);
    const float3 wide = mix(c * (largest(each) / largest(c)), each, paleness);
    const float3 narrow = transform((float3)(1.660491f, -0.587641f, -0.072850f),
                                    (float3)(-0.124550f, 1.132900f, -0.008349f),
                                    (float3)(-0.018151f, -0.100579f, 1.118730f), wide);
    // A colour that Rec.709 lacks moves towards grey, and is then dimmed until it fits.
    const float grey = luminance(narrow);
    const float3 inside = mix(narrow, (float3)(grey), fmax(-smallest(narrow), 0.0f) / fmax(grey - smallest(narrow), 1e-9f));
    return inside / fmax(largest(inside), peak);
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
    if (@curve == @curve.bt2390) c = bt2390(fmin(fmax(@src.xyz, -1e4f), 1e4f), @white, peak);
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
