// Takes one layer of an effect's state to another size.
#bind layer src
#bind layer !&dst size=size
#bind parm size int2 val=1
#bind parm holds int choices=reals|bytes
// Bytes count as encoded colour, so in that space they are not converted.
#space display if holds=bytes

@KERNEL { @dst.set(@src); }
