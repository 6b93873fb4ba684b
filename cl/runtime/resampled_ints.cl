// Takes one layer of an effect's state, which holds ints, to another size.
#include "sampling.h"
#bind layer src int4
#bind layer !&dst int4 size=size
#bind parm size int2 val=1

@KERNEL { @dst.set(@src.bufferIndex(pixel_at(@P.texture, @src.res))); }
