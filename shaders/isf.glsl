// What an ISF host gives to its shaders, most of which are GLSL 1.20.
int PASSINDEX = BT_PASS;
vec2 RENDERSIZE = BT_SIZE;

vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 at) { return textureLod(image, at, 0.0); }
vec4 IMG_PIXEL(sampler2D image, vec2 at) { return IMG_NORM_PIXEL(image, at / IMG_SIZE(image)); }
vec4 bt_texture(sampler2D image, vec2 at) { return IMG_NORM_PIXEL(image, at); }
vec4 bt_texture(sampler2D image, vec2 at, float level) { return IMG_NORM_PIXEL(image, at); }
#define IMG_THIS_NORM_PIXEL(image) IMG_NORM_PIXEL(image, isf_FragNormCoord)
#define IMG_THIS_PIXEL IMG_THIS_NORM_PIXEL
#define vv_FragNormCoord isf_FragNormCoord
#define texture2D bt_texture
#define texture2DLod bt_texture
#define texture2DRect IMG_PIXEL

#ifdef BT_VERTEX
out vec2 isf_FragNormCoord;
#define varying out
#else
in vec2 isf_FragNormCoord;
out vec4 bt_result;
vec4 bt_colours[1] = vec4[1](vec4(0.0));
#define varying in
#define gl_FragColor bt_colours[0]
#define gl_FragData bt_colours
#endif

// Words that were names then.
#define active bt_active
#define common bt_common
#define filter bt_filter
#define flat bt_flat
#define input bt_input
#define output bt_output
#define partition bt_partition
#define sample bt_sample
#define smooth bt_smooth

BT_INPUTS

#ifdef BT_VERTEX
void isf_vertShaderInit() {
    isf_FragNormCoord = BT_CORNER;
    gl_Position = vec4(2.0 * BT_CORNER - 1.0, 0.0, 1.0);
}
#define vv_vertShaderInit isf_vertShaderInit
#define main bt_main
BT_VERTEX_CODE
#else
#define main bt_main
BT_FRAGMENT_CODE
#endif
#undef main
void main() {
    bt_clear();
    bt_main();
    bt_end_loops();
#ifndef BT_VERTEX
    bt_result = BT_STORED(bt_colours[0]);
#endif
}
