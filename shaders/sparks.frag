// Added to the frame. Only a spark that outshines what is behind it gives its depth and motion.
flat in vec3 light;
flat in vec4 depth_motion_solid;
layout(location = 0) out vec4 outputs[4];

void main() {
    const vec4 own = depth_motion_solid;
    outputs = vec4[](vec4(light, 0.0), vec4(own.w > 0.0 ? own.x : 1e30), vec4(0.0), vec4(own.yz, 0.0, own.w));
}
