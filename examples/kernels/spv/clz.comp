#version 450

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { uint values[]; };
layout(binding = 1) writeonly buffer Output { int zeros[]; };
layout(binding = 2) readonly buffer Parameters { uint count; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < count) {
        zeros[index] = 31 - findMSB(values[index]);
    }
}
