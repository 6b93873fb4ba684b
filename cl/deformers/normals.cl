// Recomputes the normals from the faces. It is added for you after deformers that move P.
#bind point P fpreal3
#bind point !&N fpreal3
#bind point corners int[] name=topo:corners

@KERNEL
{
    // Each corner is the next point and the previous one; a larger face counts for more.
    fpreal3 sum = 0;
    for (int i = 0; i < @corners.entries; i += 2) {
        sum += cross(@P.getAt(@corners.comp(i)) - @P, @P.getAt(@corners.comp(i + 1)) - @P);
    }
    @N.set(normalize(sum));
}
