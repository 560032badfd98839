#version 450
in vec2 position;
uniform float scale = 4.0;

void main() { gl_Position = vec4(position * scale - 1.0, 0.0, 1.0); }
