// A Gaussian blur, as one pass along the rows and one down the columns.
#bind layer src radius={radius, 0}
#bind layer !&rows radius={0, radius}
#bind layer !&dst
#bind parm radius int val=7 min=0 max=64  // Pixels on each side: 7 makes 15 taps.
#bind parm sigma float val=0 min=0 max=32  // The Gaussian's width in pixels; 0 takes a third of the radius.
#alpha premultiplied

// Each weight is the last one times a ratio that itself shrinks, so one exp serves them all.
float4 gaussian(layer from, int2 axis)
{
    const float sigma = fmax(@sigma > 0.0f ? @sigma : (float)@radius * (1.0f / 3.0f), 0.01f);
    const float first = native_exp2(-0.5f * M_LOG2E * native_recip(sigma * sigma));
    float ratio = first;
    float weight = 1.0f;
    float total = 1.0f;
    float4 sum = from;
    for (int i = 1; i <= @radius; ++i) {
        weight *= ratio;
        ratio *= first * first;
        total += 2.0f * weight;
        sum += weight * from.bufferIndex(@ixy - i * axis);
        sum += weight * from.bufferIndex(@ixy + i * axis);
    }
    return sum * native_recip(total);
}

@KERNEL rows { @rows.set(gaussian(@src, (int2)(1, 0))); }
@KERNEL columns { @dst.set(gaussian(@rows, (int2)(0, 1))); }
