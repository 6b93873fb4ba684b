// Cuts out a rectangle, as far as it lies in the picture.
#bind layer src
#bind layer !&dst size={min(width > 0 ? width : 16384, src.xres - x), min(height > 0 ? height : 16384, src.yres - y)} origin={x, src.yres - y - dst.yres}
#bind parm x int val=0 min=0 max=16383  // Pixels from the left.
#bind parm y int val=0 min=0 max=16383  // Pixels from the top.
#bind parm width int val=0 min=0 max=16384  // 0 reaches to the right edge.
#bind parm height int val=0 min=0 max=16384  // 0 reaches to the bottom.

@KERNEL { @dst.set(@src.bufferIndex(@ixy + (int2)(@x, @src.yres - @y - @yres))); }
