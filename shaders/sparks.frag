// Added to the frame; alpha and depth stay as they are.
in vec3 light;
layout(location = 0) out vec4 out_colour;
layout(location = 1) out vec4 out_depth;

void main() {
    out_colour = vec4(light, 0.0);
    out_depth = vec4(0.0);
}
