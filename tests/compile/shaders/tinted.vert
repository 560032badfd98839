#version 330 core
#include "common/place.glsl"

in vec2 aPosition;

void main() {
    gl_Position = place(aPosition);
}
