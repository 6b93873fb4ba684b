// Ghosts, a halo and a streak from the brightest lights, as reflections inside a lens. Put it before tonemap.
#include "colour.h"
#bind layer src
#bind layer !&dst
#bind layer !&bright downscale=4
#bind layer !&lights size={src.xres * 160.0f / max(src.xres, src.yres), src.yres * 160.0f / max(src.xres, src.yres)} border=CONSTANT format=rgba16f
#bind layer !&discs size=lights.res*2 border=CONSTANT format=rgba16f
#bind layer !&line float size=lights.res
#bind layer !&flare size=discs.res format=rgba16f
#bind parm ghosts float val=0.3 min=0 max=2  // The row of discs through the middle of the picture.
#bind parm halo float val=0.3 min=0 max=2  // The arc opposite a light.
#bind parm streak float val=0.3 min=0 max=2  // The level line of an anamorphic lens.
#bind parm threshold float val=8 min=0.5 max=100 ui=log  // Only light above this takes part.
#bind parm tint float3 val={0.3, 0.55, 1} ui=color  // The streak's colour.
#alpha premultiplied

// Where each ghost lies, as a multiple of its light's place; and the colour that the coatings give it.
constant float4 GHOSTS[6] = {(float4)(0.55f, 1.0f, 0.55f, 0.2f),  (float4)(0.28f, 0.3f, 1.0f, 0.5f),
                             (float4)(-0.35f, 0.9f, 0.4f, 1.0f),  (float4)(-0.7f, 0.2f, 0.6f, 1.0f),
                             (float4)(-1.15f, 0.35f, 1.0f, 0.6f), (float4)(-1.9f, 1.0f, 0.5f, 0.35f)};

@KERNEL bright
{
    float3 sum = (float3)(0.0f);
    for (int i = 0; i < 16; ++i) {
        const float3 c = fmax(@src.bufferIndex(4 * @ixy + (int2)(i & 3, i >> 2)).xyz, 0.0f);
        sum += c * fmax(1.0f - @threshold / fmax(largest(c), 1e-6f), 0.0f);
    }
    @bright.set((float4)(sum / 16.0f, 0.0f));
}

// From here on the layers have the same size for any frame. A tent keeps a moving light steady.
@KERNEL lights
{
    const float2 scale = convert_float2(@src.res) / (4.0f * convert_float2(@res));
    const float2 centre = (convert_float2(@ixy) + 0.5f) * scale - 0.5f;
    const float2 width = fmax(scale, 1.0f);
    const int2 first = convert_int2(ceil(centre - width));
    // No frame is large enough to reach 128, but a known bound spares the loops their guard.
    const int2 last = min(convert_int2(floor(centre + width)) - first, 128);
    float4 sum = (float4)(0.0f);
    for (int y = 0; y <= last.y; ++y) {
        for (int x = 0; x <= last.x; ++x) {
            const int2 at = first + (int2)(x, y);
            const float2 tent = 1.0f - fabs(convert_float2(at) - centre) / width;
            sum += tent.x * tent.y * (float4)(@bright.bufferIndex(at).xyz, 1.0f);
        }
    }
    // A light fades as it leaves the frame, so that its flare does not vanish at once.
    const float2 inside = smoothstep(0.0f, 0.06f, fmin(@P.texture, 1.0f - @P.texture));
    @lights.set(sum * (inside.x * inside.y / sum.w));
}

// Each light becomes an image of the aperture: a hexagon with a brighter rim.
@KERNEL discs
{
    const float2 centre = 0.5f * convert_float2(@ixy) - 0.25f;
    float4 sum = (float4)(0.0f);
    for (int y = -7; y <= 8; ++y) {
        for (int x = -7; x <= 8; ++x) {
            const int2 at = ((@ixy - 1) >> 1) + (int2)(x, y);
            const float2 d = fabs(convert_float2(at) - centre);
            const float out = fmax(d.y, 0.866f * d.x + 0.5f * d.y);
            sum += clamp(6.0f - out, 0.0f, 1.0f) * (0.006f + 0.0006f * out) * @lights.bufferIndex(at);
        }
    }
    @discs.set(sum);
}

@KERNEL line
{
    float sum = 0.0f;
    for (int x = 0; x < @xres; ++x) sum += native_exp(-0.06f * (float)abs(x - @ix)) * luminance(@lights.bufferIndex((int2)(x, @iy)).xyz);
    @line.set(sum);
}

@KERNEL flare
{
    float3 ghosts = (float3)(0.0f);
    for (int i = 0; i < 6; ++i) {
        // Each colour is bent a little differently.
        const float2 from = @P / GHOSTS[i].x;
        const float3 disc = (float3)(@discs.imageSample(from * 1.008f).x, @discs.imageSample(from).y,
                                     @discs.imageSample(from * 0.992f).z);
        ghosts += disc * GHOSTS[i].yzw / (0.5f + fabs(GHOSTS[i].x));
    }

    // A ring about the middle, with a rainbow across it, takes its light from the far side.
    const float out = length(@P);
    float3 opposite = (float3)(0.0f);
    const float3 across = (out - (float3)(0.575f, 0.56f, 0.545f)) * 55.0f;
    // With a constant count Mesa unrolls the loop, and runs out of registers.
    const int taps = fabs(across.y) < 4.0f ? 12 : 0;
    for (int i = 1; i <= taps; ++i) opposite += @discs.imageSample(@P * (-0.08f * (float)i / out)).xyz;
    const float3 halo = opposite * exp(-across * across);

    @flare.set((float4)(0.015f * @ghosts * ghosts + 0.008f * @halo * halo + 0.004f * @streak * @line * @tint, 0.0f));
}

@KERNEL add { @dst.set((float4)(@src.xyz + @flare.xyz, @src.w)); }
