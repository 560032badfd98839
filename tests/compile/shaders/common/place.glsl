#include "depth.glsl"

vec4 place(vec2 position) {
    return vec4(position, DEPTH, 1.0);
}
