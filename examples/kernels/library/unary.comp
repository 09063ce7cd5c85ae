#version 450
// One shader for many operators, as libraries write them. The host chooses OP and the group's size.
#include "buffers.glsl"

layout(local_size_x_id = 0) in;

float negate(float x) { return -x; }
float reciprocal(float x) { return 1 / x; }

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < count) {
        results[index] = OP(values[index]);
    }
}
