// Draws lines of any width around objects, which it tells apart by their depth or their ids.
#include "camera.h"
#include "sampling.h"
#bind layer src
#bind layer depth float when=by.depth
#bind layer ids int when=by.ids
#bind layer !&dst
#bind layer !&nearest int2  // The nearest pixel that lies on an edge, or NOWHERE.
#bind parm by int choices=depth|ids
#bind parm width float val=3 min=0 max=200 ui=log  // In pixels.
#bind parm colour float3 val=0 ui=color
#bind parm opacity float val=1 min=0 max=1
#bind parm fade float val=0 min=0 max=1  // At 1 the line fades out over its whole width, as a glow.
#bind parm threshold float val=0.04 min=0.005 max=1 ui=log when=by.depth  // How far a surface must stand out, as a fraction of its depth.
#bind parm id int val=0 when=by.ids  // Only this object gets a line, which lies outside it. 0 outlines all.
#alpha premultiplied

constant int NOWHERE = -20000;

float nearness(int2 at) { return 1.0f / usable_depth(@depth.bufferIndex(same_place(at, @res, @depth.res))); }
int id_at(int2 at) { return @ids.bufferIndex(same_place(at, @res, @ids.res)); }
bool is_one_object() { return @by == @by.ids && @id != 0; }

// Only one side of an edge counts: the nearer surface, or the larger id.
bool is_edge(int2 step)
{
    const int2 before = @ixy - step, after = @ixy + step;
    if (is_one_object()) return id_at(@ixy) == @id && (id_at(before) != @id || id_at(after) != @id);
    if (@by == @by.ids) return id_at(@ixy) > min(id_at(before), id_at(after));
    if (any(before < 0) || any(after >= @res)) return false;
    // On a plane, 1 / depth changes evenly across the picture, however steep the plane is.
    return (2.0f - @threshold) * nearness(@ixy) > nearness(before) + nearness(after);
}

float squared_distance_to(int2 pixel)
{
    const float2 off = convert_float2(pixel - @ixy);
    return dot(off, off);
}

@KERNEL edges { @nearest.set(is_edge((int2)(1, 0)) || is_edge((int2)(0, 1)) ? @ixy : (int2)(NOWHERE)); }

// A jump flood: each pixel asks eight others what they have found, at half the distance of the
// repeat before. One more repeat at a distance of 1 corrects nearly all that this misses.
@KERNEL flood repeat(ceil(log2(clamp(width, 0.0f, 16383.0f) + 1.0f)) + 1)
{
    const int jump = 1 << max(@Repeats - @Repeat - 2, 0);
    int2 best = @nearest;
    for (int i = 0; i < 9; ++i) {
        const int2 other = @nearest.bufferIndex(@ixy + jump * (int2)(i % 3 - 1, i / 3 - 1));
        best = squared_distance_to(other) < squared_distance_to(best) ? other : best;
    }
    @nearest.set(best);
}

@KERNEL draw
{
    // From the middle of an edge's own pixel to where the line ends.
    const float reach = is_one_object() ? @width + 0.5f : 0.5f * @width;
    const float away = sqrt(squared_distance_to(@nearest));
    float ink = clamp(fmin(reach + 0.5f - away, @width), 0.0f, 1.0f);
    const float left = 1.0f - @fade * fmin(away / fmax(reach, 0.5f), 1.0f);
    ink *= is_one_object() && id_at(@ixy) == @id ? 0.0f : @opacity * left * left;
    @dst.set((float4)(mix(@src.xyz, @colour, ink), @src.coverage ? mix(@src.w, 1.0f, ink) : @src.w));
}
