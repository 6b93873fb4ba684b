// What every pass of somebody else's shader starts with. The first five of bt_values are the pass's.
#define BT_PASS int(bt_values[0].x)
#define BT_SIZE vec2(bt_values[0].yz)
#define BT_CLAMPS (bt_values[0].w == 1u)
#define BT_FIRST_LOOP int(bt_values[1].x)
#define BT_CLAMPED(c) clamp(c, BT_CLAMPS ? 0.0 : -1e30, BT_CLAMPS ? 1.0 : 1e30)
#define BT_STORED(c) BT_CLAMPED(mix(c, vec4(0.0), isnan(c)))

// The corners of the picture, as a strip.
#define BT_CORNER vec2(gl_VertexID & 1, gl_VertexID >> 1)

