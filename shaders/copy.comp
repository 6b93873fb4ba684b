// Copies between buffers, 16 bytes at a time. A driver's own copy can be twenty times as slow.
layout(local_size_x = 256) in;
layout(location = 0) uniform uint count;
layout(std430, binding = 0) restrict readonly buffer From { uvec4 from[]; };
layout(std430, binding = 1) restrict writeonly buffer To { uvec4 to[]; };

void main() {
    for (uint i = gl_GlobalInvocationID.x; i < count; i += 256u * gl_NumWorkGroups.x) to[i] = from[i];
}
