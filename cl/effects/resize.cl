// Changes the picture's size.
#include "sampling.h"
#bind layer src
#bind layer !&rows size={width > 0 ? width : height > 0 ? (int)(0.5f + (float)height * src.xres / src.yres) : src.xres, src.yres}
#bind layer !&dst size={rows.xres, height > 0 ? height : (int)(0.5f + (float)rows.xres * src.yres / src.xres)}
#bind parm width int val=0 min=0 max=16384  // In pixels. 0 keeps the picture's shape.
#bind parm height int val=0 min=0 max=16384  // In pixels. 0 keeps the picture's shape.
#bind parm filter int choices=lanczos|mitchell|bicubic|box|nearest val=lanczos  // lanczos is the sharpest, and mitchell rings least.
#bind parm space int choices=linear|display val=linear  // linear keeps the light; display averages encoded values, as most programs do.
#space display if space=display
#alpha premultiplied

// Mitchell and Netravali's family of cubics.
float cubic(float x, float b, float c)
{
    if (x < 1.0f) return ((12.0f - 9.0f * b - 6.0f * c) * x - 18.0f + 12.0f * b + 6.0f * c) * x * x + 6.0f - 2.0f * b;
    return x < 2.0f ? (x - 2.0f) * (x - 2.0f) * (2.0f * b + 6.0f * c - (b + 6.0f * c) * x) : 0.0f;
}

// At `x` pixels of the coarser picture. Only the ratios matter.
float weight_at(float x)
{
    if (@filter == @filter.box) return 1.0f;
    if (@filter == @filter.mitchell) return cubic(fabs(x), 1.0f / 3.0f, 1.0f / 3.0f);
    if (@filter == @filter.bicubic) return cubic(fabs(x), 0.0f, 0.5f);
    // Lanczos's sinc(x) sinc(x / 3). The second is a polynomial, right to 1e-6, and gives the first by the sine of three angles.
    const float u = (M_PI_F * M_PI_F / 9.0f) * x * x;
    const float wide = 1.0f - u * (0.16666621f - u * (0.0083327915f - u * (0.00019817631f - u * (2.7088312e-06f - u * 2.0698135e-08f))));
    return wide * wide * (1.0f - (4.0f / 3.0f) * u * wide * wide);
}

// Pixel `index` of `count`, from a line of `had` pixels that starts at `first`. Places are whole
// numbers on a scale that both lines share, so ties fall the same way on every device.
float4 resampled(layer from, int2 first, int2 step, int had, int index, int count)
{
    const int centre = (2 * index + 1) * had;
    if (@filter == @filter.nearest) return from.bufferIndex(first + centre / (2 * count) * step);

    const int coarser = max(had, count);
    const int reach = coarser * (@filter == @filter.box ? 1 : @filter == @filter.lanczos ? 6 : 4);
    const int end = min((centre + reach + count) / (2 * count), had);
    float4 sum = (float4)(0.0f);
    float total = 0.0f;
    for (int i = max((centre - reach + count) / (2 * count), 0); i < end; ++i) {
        const float weight = weight_at((float)((2 * i + 1) * count - centre) * (0.5f / (float)coarser));
        sum += weight * from.bufferIndex(first + i * step);
        total += weight;
    }
    return sum * (1.0f / total);
}

@KERNEL rows { @rows.set(resampled(@src, (int2)(0, @iy), (int2)(1, 0), @src.xres, @ix, @xres)); }

// From the top, as other programs count.
@KERNEL columns
{
    const float4 c = resampled(@rows, (int2)(@ix, @rows.yres - 1), (int2)(0, -1), @rows.yres, @yres - 1 - @iy, @yres);
    @dst.set(@Coverage ? within_cover(c) : c);
}
