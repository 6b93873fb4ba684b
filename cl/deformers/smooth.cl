// Moves each point to the average of its neighbours, once for each iteration.
#bind point &P fpreal3
#bind point !&smoothed fpreal3
#bind point nb int[] name=topo:neighbours
#bind parm amount fpreal val=1 min=0 max=1  // How far each point moves towards the average.

@KERNEL
{
    const int count = @nb.entries;
    fpreal3 sum = 0;
    for (int i = 0; i < count; ++i) sum += @P.getAt(@nb.comp(i)) - @P;
    @smoothed.set(count > 0 ? @P + sum * (@amount / count) : @P);
}

@WRITEBACK
{
    @P.set(@smoothed);
}
