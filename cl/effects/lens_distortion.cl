// Bends straight lines as a lens does, by Brown's radial model, and keeps the frame filled.
#include "sampling.h"
#bind layer src
#bind layer !&dst
#bind parm amount float val=0.15 min=-0.3 max=1  // Above 0 is barrel distortion, and below it pincushion.
#bind parm corners float val=0 min=-0.1 max=1  // The same, but it acts mostly near the corners.
#alpha premultiplied

// `r2` is the squared distance from the middle, which is 1 in a corner.
float stretch(float r2) { return 1.0f + r2 * (@amount + r2 * @corners); }

@KERNEL
{
    const float2 size = convert_float2(@res);
    const float2 shape = size * size / dot(size, size);
    // The point of the border that is stretched most stays where it is.
    const float nearest = fmin(shape.x, shape.y);
    const float turning = @corners < 0.0f ? clamp(-0.5f * @amount / @corners, nearest, 1.0f) : 1.0f;
    const float zoom = fmax(fmax(stretch(nearest), stretch(turning)), 0.01f);
    const float2 p = 2.0f * @P.texture - 1.0f;
    const float2 from = p * stretch(dot(p * p, shape)) / zoom;
    @dst.set(sample_cubic(@src, (0.5f + 0.5f * from) * size - 0.5f, 0.5f));
}
