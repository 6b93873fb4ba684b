// Makes a mask from luminance, a colour, alpha, depth or a shape. Name it with as=, and use it with mask=.
#include "camera.h"
#include "colour.h"
#bind layer src
#bind layer depth float when=by.depth
#bind layer !&dst float
#bind parm by int choices=luminance|colour|alpha|depth|shape
#bind parm softness float val=0.2 min=0 max=1  // How far the edge reaches to each side, as a fraction of its threshold or size.
#bind parm invert int val=0 min=0 max=1
#bind parm low float val=0.5 min=0 max=4 when=by.luminance  // The darkest that is chosen, in linear light.
#bind parm high float val=65504 min=0.01 max=65504 ui=log when=by.luminance  // The brightest that is chosen.
#bind parm colour float3 val={0, 1, 0} ui=color when=by.colour  // It is chosen at any brightness.
#bind parm tolerance float val=0.4 min=0 max=1.5 when=by.colour  // How far from it a colour may be.
#bind parm near float val=0 min=0 max=100 when=by.depth  // The nearest that is chosen.
#bind parm far float val=10 min=0.1 max=1000 ui=log when=by.depth  // The farthest that is chosen.
#bind parm shape int choices=ellipse|rectangle|gradient when=by.shape  // A gradient chooses what lies above its centre.
#bind parm centre float2 val=0 min=-1 max=1 when=by.shape  // Of the shape. The picture's longer side runs from -1 to 1.
#bind parm size float2 val=0.4 min=0 max=2 when=by.shape  // From the shape's centre to its edge, across and up.
#bind parm angle float val=0 min=-180 max=180 when=by.shape  // The shape's, in degrees anticlockwise.
#alpha straight
#space data

// From 0 to 1 as `x` passes `edge`, over `reach` on each side.
float rising(float x, float edge, float reach)
{
    return reach > 0.0f ? smoothstep(-1.0f, 1.0f, (x - edge) / reach) : x >= edge ? 1.0f : 0.0f;
}

float between(float x, float low, float high)
{
    return (low > 0.0f ? rising(x, low, @softness * low) : 1.0f) * rising(-x, -high, @softness * high);
}

// Hue and saturation without brightness. Near black, where they are only noise, it fades to 0.
float3 tint_of(float3 c) { return srgb_encode(fmax(c, 0.0f) / fmax(largest(c), 0.01f)); }

float in_shape()
{
    const float2 off = @P - @centre;
    const float c = cos(radians(@angle)), s = sin(radians(@angle));
    const float2 size = fmax(@size, 1e-6f);
    const float2 p = (float2)(c * off.x + s * off.y, c * off.y - s * off.x) / size;
    // An edge is never sharper than a pixel.
    const float2 reach = fmax(1.0f / ((float)max(@xres, @yres) * size), @softness);
    if (@shape == @shape.gradient) return rising(p.y, 0.0f, reach.y);
    if (@shape == @shape.ellipse) return rising(-length(p), -1.0f, fmax(reach.x, reach.y));
    return rising(-fabs(p.x), -1.0f, reach.x) * rising(-fabs(p.y), -1.0f, reach.y);
}

@KERNEL
{
    float chosen = @Coverage ? clamp(@src.w, 0.0f, 1.0f) : 1.0f;
    if (@by == @by.luminance) chosen *= between(luminance(@src.xyz), @low, @high);
    if (@by == @by.colour) chosen *= between(distance(tint_of(@src.xyz), tint_of(@colour)), 0.0f, @tolerance);
    if (@by == @by.alpha) chosen = clamp(@src.w, 0.0f, 1.0f);
    if (@by == @by.depth) chosen = between(usable_depth(@depth), @near, @far);
    if (@by == @by.shape) chosen = in_shape();
    @dst.set(@invert ? 1.0f - chosen : chosen);
}
