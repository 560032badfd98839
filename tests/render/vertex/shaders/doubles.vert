#version 450
#include "probe.glsl"

layout(location = 0) in dvec4 four;
layout(location = 2) in vec2 uv;
layout(location = 3) in dvec3 three;
layout(location = 5) in dvec2 two;
layout(location = 6) in double one;

void main() {
    dvec2 pairs[] = {four.xy, four.zw, dvec2(uv), three.xy, dvec2(three.z, one), two};
    report(uvec4(unpackDouble2x32(pairs[slot].x), unpackDouble2x32(pairs[slot].y)));
}
