// Rings that travel outwards from the origin, coloured by their height.
#bind point &P fpreal3
#bind point N fpreal3
#bind point &?Cd float3
#bind point ?amp fpreal val=1 min=0 max=4  // The height, in tenths of a unit.
#bind parm freq fpreal val=4 min=0 max=16  // Radians for each unit of distance.
#bind parm speed fpreal val=2 min=-10 max=10  // Radians each second.
#bind ramp colours float3 val=0@0.005,0.03,0.09/0.6@0.01,0.16,0.24/1@0.1,0.5,0.5  // From trough to crest.

@KERNEL
{
    const fpreal wave = sin(@freq * length(@P.xz) - @speed * @Time);
    @P.set(@P + @N * (0.1 * @amp * wave));
    @Cd.set(@colours(0.5f + 0.5f * (float)wave));
}
