#version 450
layout(local_size_x = 2) in;
layout(constant_id = 0) const int COUNT = 9;
// Too large for push constants.
uniform uvec4 terms[9];
layout(r32ui) readonly uniform uimage2D seed;
buffer Sums { uint sums[]; };
shared uint partial[COUNT];

void main() {
    uint at = gl_LocalInvocationIndex;
    partial[at] = imageLoad(seed, ivec2(0)).x;
    for (int i = 0; i < COUNT; i++) partial[at] += terms[i][at];
    sums[at] = partial[at];
}
