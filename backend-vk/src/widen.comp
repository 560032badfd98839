#version 450
// Widens u8 indices to u16. It is checked in compiled, so that the backend needs no compiler:
//     glslangValidator -V -g0 widen.comp -o widen.spv
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Narrow { uint narrow[]; };
layout(binding = 1) writeonly buffer Wide { uint wide[]; };
layout(push_constant) uniform Range { uint first; uint count; uint widened_255; };

uint widen(uint index) {
    uint at = first + min(index, count - 1u);
    uint value = narrow[at / 4u] >> (at % 4u * 8u) & 255u;
    return value == 255u ? widened_255 : value;
}

void main() {
    for (uint pair = gl_GlobalInvocationID.x; pair * 2u < count; pair += gl_NumWorkGroups.x * 64u) {
        wide[pair] = widen(pair * 2u) | widen(pair * 2u + 1u) << 16;
    }
}
