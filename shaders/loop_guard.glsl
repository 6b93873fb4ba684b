// Ends the loops of somebody else's shader once they have used up their iterations, and records
// which to blame, as compiler/passes/guard.hpp does for effects. compiler/effect/glsl_loops.cpp adds the calls.
#if BT_LOOPS == 0
bool bt_end_loops() { return false; }
#else

// A driver need not let a vertex shader write a buffer, so that stage tells the next. x is above 0
// after an overrun, and y / x is the loop's number.
#ifdef BT_VERTEX
out vec2 bt_vertex_overrun;
uint bt_overrun = 0u;
void bt_report(uint code) { bt_overrun = max(bt_overrun, code); }
#else
#ifndef BT_COMPUTE
in vec2 bt_vertex_overrun;
#endif
layout(std430, binding = 0) coherent buffer bt_overrun_block { uint bt_overrun; };
void bt_report(uint code) { atomicMax(bt_overrun, code); }
#endif

// Once any pixel has run out, the others end their loops at once.
int bt_iterations_left = bt_overrun != 0u ? 0 : max(BT_EACH, BT_SHARED / int(bt_values[0].y * bt_values[0].z));
uint bt_longest = 0u;

uint bt_code(int count, int loop) {
    return uint(min(count, BT_EACH)) << BT_NUMBER_BITS | uint(min(BT_FIRST_LOOP + loop, (1 << BT_NUMBER_BITS) - 1));
}

bool bt_start_loop(out int count) {
    count = 0;
    return false;
}

bool bt_is_spent(inout int count, int loop) {
    ++count;
#ifdef BT_SOFTWARE
    bt_longest = max(bt_longest, bt_code(count, loop));
#endif
    if (--bt_iterations_left >= 0) return false;
    bt_report(bt_code(count, loop));
    return true;
}

bool bt_end_loops() {
#ifdef BT_SOFTWARE
    // llvmpipe has a limit of its own, after which it ends every loop after one iteration.
    int last = 0;
    for (int i = 0; i < 2 + int(bt_values[0].w); ++i) last = i;
    if (last == 0) bt_report(max(bt_longest, bt_code(1, 0)));
#endif
#ifdef BT_VERTEX
    int loop = int(bt_overrun & uint((1 << BT_NUMBER_BITS) - 1)) - BT_FIRST_LOOP;
    bt_vertex_overrun = bt_overrun != 0u ? vec2(1.0, float(loop) + 0.5) : vec2(0.0);
    if (bt_overrun != 0u) gl_Position = vec4(2.0 * BT_CORNER - 1.0, 0.0, 1.0);
#elif !defined(BT_COMPUTE)
    if (bt_vertex_overrun.x > 0.0) bt_report(bt_code(BT_EACH, int(bt_vertex_overrun.y / bt_vertex_overrun.x)));
#endif
    return false;
}
#endif
