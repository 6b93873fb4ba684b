// Adds blue noise of one step to YCbCr that is about to be rounded to eight bits.
#bind layer src
#bind layer blue_noise float border=WRAP
#bind layer !&dst
#bind parm space int choices=other|srgb  // Of the image. Its stored values are not converted here.
#space display if space=srgb

// Just under half a step each way, so that a value which is already exact stays as it is.
float noise_at(int2 at) { return (@blue_noise.bufferIndex(at) - 0.5f) * (0.98f / 255.0f); }

@KERNEL
{
    const float chroma = noise_at(@ixy >> 1);
    @dst.set(@src + (float4)(noise_at(@ixy), chroma, -chroma, 0.0f));
}
