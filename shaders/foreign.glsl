#version 330 core
// The start of every ISF and Shadertoy program. Later versions reserve names that such shaders use.
#extension GL_ARB_shading_language_420pack : enable
#extension GL_ARB_shading_language_packing : enable
#extension GL_ARB_gpu_shader5 : enable
#extension GL_ARB_shader_storage_buffer_object : enable
#extension GL_MESA_shader_integer_functions : enable

BT_PREAMBLE

// Words that are names in WebGL 2.
#define packed bt_packed
#define precise bt_precise
#define row_major bt_row_major

// Words that the storage block's extension reserves.
#define buffer bt_buffer
#define coherent bt_coherent
#define readonly bt_readonly
#define restrict bt_restrict
#define shared bt_shared
#define writeonly bt_writeonly

