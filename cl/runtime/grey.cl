// For a result of one channel: the luminance of any colour that effects have given a grey frame.
#include "colour.h"
#bind layer src
#bind layer !&dst

@KERNEL { @dst.set((float4)((float3)(@src.y + luminance(@src.xyz - @src.y)), @src.w)); }
