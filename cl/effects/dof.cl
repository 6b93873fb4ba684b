// Depth of field: every point out of focus becomes a disc of the aperture's shape. Put it before tonemap.
#include "camera.h"
#include "colour.h"
#include "sampling.h"
#bind layer src
#bind layer depth float
#bind layer !&dst
#bind layer &lens size=1 state val=0  // x: one over the focus. y: 1 once it has been set.
#bind layer !&light downscale=2 levels=6
#bind layer !&blur downscale=2 levels=6  // x: the radius. yz: where the light's centre lies. w: the least radius, negated.
#bind layer !&across float downscale=32  // The largest near radius that gets this far along a row,
#bind layer !&reach float downscale=32  // and from anywhere.
#bind layer !&detail float2 downscale=16 format=rg16f  // x: the least radius nearby. y: the largest pixels to gather a disc from, as a fraction of its radius.
#bind layer !&near downscale=2  // What is blurred over a pixel,
#bind layer !&cover float2 downscale=2 format=rg16f  // how much of it that hides, the pixel's own radius,
#bind layer !&rest downscale=2  // and its own blur.
#bind parm focus float val=0 min=0 max=50 ui=depth  // The depth that is sharp. 0 focuses on what is at `point`.
#bind parm size float val=0.02 min=0 max=0.1  // The blur's diameter at infinity, as a fraction of the picture's height.
#bind parm blades int val=0 min=0 max=12  // The aperture's sides. Below 3 it is round.
#bind parm rotation float val=15 min=0 max=180  // Of the blades, in degrees.
#bind parm point float2 val=0.5 min=0 max=1  // Where automatic focus looks, from the bottom left.
#bind parm speed float val=6 min=0.5 max=30 ui=log  // How fast automatic focus follows, for each second.
#alpha premultiplied

// Lengths are in pixels of half the frame's size. The coarsest level reaches this far.
#define WIDEST 250.0f

float widest() { return fmin(2.5f * @size * (float)@src.yres, WIDEST); }

// Of a pixel of the frame. It is negative in front of the focus.
float radius_at(int2 at)
{
    const float depth = usable_depth(@depth.bufferIndex(same_place(at, @src.res, @depth.res)));
    const float focus = @focus > 0.0f ? @focus : native_recip(@lens.bufferIndex((int2)(0)).x);
    return clamp(0.25f * @size * (float)@src.yres * (1.0f - native_divide(focus, depth)), -widest(), widest());
}

@KERNEL focus
{
    float nearness = 0.0f;
    for (int y = -2; y <= 2; ++y) {
        for (int x = -2; x <= 2; ++x)
            nearness += 0.04f * native_recip(usable_depth(@depth.bufferIndex(pixel_at(@point + 0.005f * (float2)(x, y), @depth.res))));
    }
    const float4 lens = @lens;
    @lens.set((float4)(lens.y > 0.0f ? mix(nearness, lens.x, exp(-@speed * @TimeInc)) : nearness, 1.0f, 0.0f, 0.0f));
}

// Four pixels as one, which takes its radius and its centre mostly from the brightest. So a small
// light keeps its own disc, in its own place, on every level.
typedef struct {
    float4 light;
    float3 blur;
    float weight;
    float near;
} Group;

void join(Group* group, float4 light, float4 blur, float2 offset)
{
    const float weight = largest(fabs(light.xyz)) + 1e-4f;
    group->light += 0.25f * light;
    group->blur += weight * (blur.xyz + (float3)(0.0f, offset));
    group->weight += weight;
    group->near = fmax(group->near, blur.w);
}

@KERNEL down_0
{
    Group group = {(float4)(0.0f), (float3)(0.0f), 0.0f, -WIDEST};
    for (int i = 0; i < 4; ++i) {
        const int2 corner = (int2)(i & 1, i >> 1);
        const float radius = radius_at(2 * @ixy + corner);
        join(&group, @src.bufferIndex(2 * @ixy + corner), (float4)(radius, 0.0f, 0.0f, -radius), 0.5f * convert_float2(corner) - 0.25f);
    }
    @light.set(group.light);
    @blur.set((float4)(group.blur * native_recip(group.weight), group.near));
}

@KERNEL down levels(1, 5)
{
    Group group = {(float4)(0.0f), (float3)(0.0f), 0.0f, -WIDEST};
    for (int i = 0; i < 4; ++i) {
        const int2 corner = (int2)(i & 1, i >> 1);
        join(&group, @light.level(@Level - 1).bufferIndex(2 * @ixy + corner), @blur.level(@Level - 1).bufferIndex(2 * @ixy + corner),
             (convert_float2(corner) - 0.5f) * (float)(1 << (@Level - 1)));
    }
    @light.set(group.light);
    @blur.set((float4)(group.blur * native_recip(group.weight), group.near));
}

// A near radius if it gets past that many tiles, else 0. The widest gets past 16.
float reaching(float radius, int tiles) { return radius > 16.0f * (float)((int)abs(tiles) - 1) ? radius : 0.0f; }

@KERNEL across
{
    float most = 0.0f;
    for (int x = -16; x <= 16; ++x) most = fmax(most, reaching(@blur.level(4).bufferIndex(@ixy + (int2)(x, 0)).w, x));
    @across.set(most);
}

@KERNEL reach
{
    float most = 0.0f;
    for (int y = -16; y <= 16; ++y) most = fmax(most, reaching(@across.bufferIndex(@ixy + (int2)(0, y)), y));
    @reach.set(most);
}

@KERNEL detail
{
    float least = 20.0f, darkest = MAXFLOAT, brightest = 0.0f;
    for (int i = 0; i < 9; ++i) {
        const int2 step = (int2)(i % 3 - 1, i / 3 - 1);
        const float light = largest(@light.level(4).bufferIndex((@ixy >> 1) + step).xyz);
        least = fmin(least, -@blur.level(3).bufferIndex(@ixy + step).w);
        darkest = fmin(darkest, light);
        brightest = fmax(brightest, light);
    }
    // Around a light that burns out, coarse pixels would show as a ragged rim.
    @detail.set((float2)(least, brightest > 32.0f * darkest ? 0.22f : 0.385f));
}

// The radius of the aperture whose edge goes through this point. In front of the focus, its image is turned round.
float aperture_through(float2 p, float radius)
{
    if (@blades < 3) return fast_length(p);
    const float half_side = M_PI_F / (float)@blades;
    const float2 turn = (float2)(cos(2.0f * half_side), sin(2.0f * half_side));
    const float2 first = (float2)(cos(radians(@rotation)), sin(radians(@rotation))) / cos(half_side);
    // A polygon is symmetric about a side's normal; one with an even number of sides is symmetric across it too.
    const bool even = @blades % 2 == 0;
    const float along = dot(p, first);
    float2 q = (float2)((even ? along : radius) < 0.0f ? -along : along, fabs(p.x * first.y - p.y * first.x));
    float most = fmax(q.x, dot(q, turn));
    for (int side = 2; side <= @blades / (even ? 4 : 2); ++side) {
        q = (float2)(dot(q, turn), q.y * turn.x - q.x * turn.y);
        most = fmax(most, dot(q, turn));
    }
    return most;
}

// How wide a disc's rim is on a level whose pixels have that side.
float rim(float side) { return fmax(0.5f * side, 1.0f); }

// The fraction of a square's light that its disc leaves on a pixel which is `out` away.
float landing(float out, float radius, float side)
{
    const float area = @blades < 3 ? M_PI_F : 0.5f * (float)@blades * sin(2.0f * M_PI_F / (float)@blades);
    return clamp((radius - out) * (1.0f / rim(side)) + 0.5f, 0.0f, 1.0f) * native_divide(side * side / area, radius * radius + rim(side) * rim(side) / 12.0f);
}

typedef struct {
    float4 near;
    float cover;
    float4 rest;
    float weight;
} Sums;

typedef struct {
    float own;    // The pixel's radius,
    float reach;  // the largest that gets to it,
    int finest;   // and the level that is fine enough for the smallest.
} Radii;

// Each level gives a square of 18 by 18 pixels, less the middle, if a finer level gave that. So
// every pixel of the picture counts once, and the work grows only with the radius's logarithm.
void gather(Sums* sums, layer light, layer blur, int level, Radii radii)
{
    const float side = (float)(1 << level);
    const bool hollow = level > 0 && level > radii.finest;
    if (level < radii.finest || (hollow && radii.reach < 4.0f * side)) return;
    const int2 middle = @ixy >> level;
    const int2 first = -8 - (middle & 1);
    const int2 last = 9 - (middle & 1);
    // In this level's pixels: where the middle one lies, how far its light can lie from there, and the widest disc.
    const float2 start = (convert_float2((middle << level) - @ixy) + 0.5f * (side - 1.0f)) * (1.0f / side);
    const float stray = 0.5f - 0.25f / side;
    const float most = (radii.reach + 0.5f * rim(side)) * (1.0f / side);
    for (int y = max(first.y, (int)(-most - stray - start.y)); y <= min(last.y, (int)(most + stray - start.y)); ++y) {
        const float high = fmax(fabs(start.y + (float)y) - stray, 0.0f);
        const float wide = native_sqrt(fmax(most * most - high * high, 0.0f)) + stray;
        const bool split = hollow && abs(y) <= 4;
        const int left = max(first.x, (int)(-wide - start.x));
        const int right = min(last.x, (int)(wide - start.x));
        for (int x = split && left > -5 ? 5 : left; x <= right; x += split && x == -5 ? 10 : 1) {
            const float4 its = blur.bufferIndex(middle + (int2)(x, y));
            const float4 colour = light.bufferIndex(middle + (int2)(x, y));
            const float out = aperture_through((start + (float2)(x, y)) * side + its.yz, its.x);
            const float in_front = clamp(fmin(radii.own, 0.0f) * 1.1f - 0.5f - its.x, 0.0f, 1.0f);
            if (in_front > 0.0f) {
                const float over = in_front * landing(out, fabs(its.x), side);
                sums->near += over * colour;
                sums->cover += over;
            }
            // What lies behind shows only through this pixel's own blur. What is sharp is left to
            // the last pass, and reaches no farther than the first level.
            const float radius = clamp(fabs(its.x), -radii.own, fabs(radii.own));
            const float share = level > 0 ? landing(out, radius, side) : clamp(4.0f * radius - 1.5f, 1e-4f, 1.0f) * landing(out, fmax(radius, 0.7f), side);
            const float beside = share - in_front * share;
            sums->rest += beside * colour;
            sums->weight += beside;
        }
    }
}

@KERNEL gather
{
    // The farthest of its four pixels needs this most, as the others lie over it.
    float own = -WIDEST;
    for (int i = 0; i < 4; ++i) own = fmax(own, radius_at(2 * @ixy + (int2)(i & 1, i >> 1)));
    // In front of the focus no disc is smaller than the pixel's own. Behind it, any nearby can be.
    const float2 detail = @detail.bufferIndex(@ixy >> 3);
    const float side = fmax((own < 0.0f ? -own : detail.x) * detail.y, 1.0f);
    const Radii radii = {own, fmax(fmax(fabs(own), 0.7f), @reach.bufferIndex(@ixy >> 4)), min((int)native_log2(side), 5)};
    Sums sums = {(float4)(0.0f), 0.0f, 1e-12f * @light, 1e-12f};
    gather(&sums, @light.level(0), @blur.level(0), 0, radii);
    gather(&sums, @light.level(1), @blur.level(1), 1, radii);
    gather(&sums, @light.level(2), @blur.level(2), 2, radii);
    gather(&sums, @light.level(3), @blur.level(3), 3, radii);
    gather(&sums, @light.level(4), @blur.level(4), 4, radii);
    gather(&sums, @light.level(5), @blur.level(5), 5, radii);
    @near.set(sums.near * native_recip(fmax(sums.cover, 1.0f)));
    @cover.set((float2)(fmin(sums.cover, 1.0f), own));
    @rest.set(sums.rest * native_recip(sums.weight));
}

// Discs of a pixel or two are made at full size.
float4 slightly_blurred(float own)
{
    float4 sum = @src;
    float weight = 1.0f;
    for (int i = 0; i < 9; ++i) {
        const int2 step = (int2)(i % 3 - 1, i / 3 - 1);
        if (i == 4) continue;
        const float share = clamp(2.0f * fmin(fabs(own), fabs(radius_at(@ixy + step))) + (0.6f - (i % 2 == 1 ? 1.0f : M_SQRT2_F)), 0.0f, 1.0f);
        sum += share * @src.bufferIndex(@ixy + step);
        weight += share;
    }
    return sum * native_recip(weight);
}

@KERNEL compose
{
    const float own = radius_at(@ixy);
    // The larger discs come from those of the four nearest coarse pixels that are blurred alike.
    const float2 second = select((float2)(0.75f), (float2)(0.25f), (@ixy & 1) == 1);
    const float tolerance = native_recip(0.5f + 0.25f * fabs(own));
    float4 wide = (float4)(0.0f), near = wide;
    float total = 0.0f, cover = 0.0f;
    for (int i = 0; i < 4; ++i) {
        const int2 corner = ((@ixy - 1) >> 1) + (int2)(i & 1, i >> 1);
        const float tent = (i & 1 ? second.x : 1.0f - second.x) * (i >> 1 ? second.y : 1.0f - second.y);
        const float2 its = @cover.bufferIndex(corner);
        const float unlike = (its.y - own) * tolerance;
        const float share = native_divide(tent, 1.0f + (unlike * unlike) * (unlike * unlike));
        wide += share * @rest.bufferIndex(corner);
        total += share;
        near += tent * @near.bufferIndex(corner);
        cover += tent * its.x;
    }
    float4 under = wide * native_recip(total);
    if (fabs(own) < 1.2f) under = mix(slightly_blurred(own), under, smoothstep(0.0f, 1.0f, 2.0f * fabs(own) - 1.4f));
    @dst.set(near + (1.0f - cover) * under);
}
