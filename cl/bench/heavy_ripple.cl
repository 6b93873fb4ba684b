// The benchmark's heavy deformer: ripple with 256 chained sines.
#bind point &P float3
#bind point N float3

@KERNEL
{
    float wave = 4.0f * length(@P.xz) - 2.0f * @Time;
    for (int i = 0; i < 256; ++i) wave = sin(wave);
    @P.set(@P + @N * (0.1f * wave));
}
