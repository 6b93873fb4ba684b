#version 330 core
// The start of every ISF and Shadertoy program. Later versions reserve names that such shaders use.
#extension GL_ARB_shading_language_420pack : enable
#extension GL_ARB_shading_language_packing : enable
#extension GL_ARB_gpu_shader5 : enable
#extension GL_ARB_shader_storage_buffer_object : enable
#extension GL_MESA_shader_integer_functions : enable

// Words that are names in WebGL 2.
#define packed bt_packed
#define precise bt_precise
#define row_major bt_row_major

// The corners of the picture, as a strip.
#define BT_CORNER vec2(gl_VertexID & 1, gl_VertexID >> 1)
// The first five of bt_values are the pass's.
#define BT_PASS int(bt_values[0].x)
#define BT_SIZE vec2(bt_values[0].yz)
#define BT_FIRST_LOOP int(bt_values[1].x)
#define BT_STORED(c) clamp(mix(c, vec4(0.0), isnan(c)), bt_values[0].w == 1u ? 0.0 : -1e30, bt_values[0].w == 1u ? 1.0 : 1e30)

