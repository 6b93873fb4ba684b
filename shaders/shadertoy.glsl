// What Shadertoy gives to an image shader.
#ifdef BT_VERTEX
void main() {
    gl_Position = vec4(2.0 * BT_CORNER - 1.0, 0.0, 1.0);
    bt_end_loops();
}
#else
#define HW_PERFORMANCE 1
#define texture2D texture
out vec4 bt_result;
vec3 iResolution = vec3(BT_SIZE, 1.0);
float iSampleRate = 44100.0;

BT_INPUTS

void bt_image(inout vec4 colour);

// Before the shader's own text, whose macros could be named anything.
void main() {
    vec4 colour = vec4(0.0);
    bt_image(colour);
    bt_end_loops();
    bt_result = BT_STORED(colour);
}
vec2 bt_place() { return gl_FragCoord.xy; }

BT_FRAGMENT_CODE
void bt_image(inout vec4 bt_colour) { bt_clear(); mainImage(bt_colour, bt_place()); }
#endif
