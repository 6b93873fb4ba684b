// Rounds to a few levels, as a file with too few bits does.
#bind layer &src
#bind parm levels float val=32 min=2 max=256
#space display
#alpha straight

@KERNEL { @src.set((float4)(rint(@src.xyz * (@levels - 1.0f)) / (@levels - 1.0f), @src.w)); }
