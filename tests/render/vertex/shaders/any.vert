#version 450
#include "probe.glsl"

in float float1;
in vec4 float4a;
in vec4 float4b;
in vec4 float4c;
in uint uint1;
in uvec4 uint4;
in int int1;
in ivec4 int4;

void main() {
    uvec4 values[] = {
        floatBitsToUint(vec4(float1, 0, 0, 1)),
        floatBitsToUint(float4a),
        floatBitsToUint(float4b),
        floatBitsToUint(float4c),
        uvec4(uint1, 0, 0, 1),
        uint4,
        uvec4(int1, 0, 0, 1),
        uvec4(int4),
    };
    report(values[slot]);
}
