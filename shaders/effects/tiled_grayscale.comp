// The textbook grayscale kernel, which takes its pixels through a tile in shared memory.
#bind layer src format=rgba8
#bind layer !&dst format=rgba8
#bind parm amount float val=1 min=0 max=1  // 0 keeps the colour, and 1 removes it.
#alpha straight
#define TILE 16
#launch main(source=src, result=dst, size=src.res, amount)

// baton reads the lines above, and the rest is ordinary GLSL. The same effect is in
// cuda/effects/tiled_grayscale.cu and cl/effects/tiled_grayscale.cl.
//
// Each pixel is read once here, so the tile saves nothing. It shows the three steps of every tiled
// filter: load together, wait, and then read. A blur would load a margin too, and read neighbours.
#version 450
layout(local_size_x = TILE, local_size_y = TILE) in;

// These take the arguments by their names. A pixel of four bytes is one uint.
layout(std430) readonly buffer Source { uint source[]; };
layout(std430) writeonly buffer Result { uint result[]; };
uniform ivec2 size;
uniform float amount;

// All the invocations of a work-group see this one array.
shared uint tile[TILE][TILE];

void main()
{
    // The dispatch is rounded up to whole work-groups, so some invocations lie outside the picture.
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    const uvec2 cell = gl_LocalInvocationID.xy;
    const bool inside = all(lessThan(at, size));

    // Neighbouring invocations load neighbouring pixels, which the GPU fetches in one go.
    if (inside) tile[cell.y][cell.x] = source[at.y * size.x + at.x];

    // Every invocation must reach the barrier, so those outside return only after it.
    barrier();
    if (!inside) return;

    const vec4 c = unpackUnorm4x8(tile[cell.y][cell.x]);
    const float grey = dot(c.rgb, vec3(0.30, 0.59, 0.11));
    result[at.y * size.x + at.x] = packUnorm4x8(vec4(mix(c.rgb, vec3(grey), amount), c.a));
}
