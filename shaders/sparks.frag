// Added to the frame; its alpha, depth, normals and motion stay as they are.
in vec3 light;
layout(location = 0) out vec4 outputs[4];

void main() {
    outputs = vec4[](vec4(light, 0.0), vec4(0.0), vec4(0.0), vec4(0.0));
}
