#version 450

layout(DOMAIN) in;

flat out vec4 color;

// u runs right and v up, for 24 pixels each.
void main() {
    color = vec4(1.0);
    vec2 pixel = ORIGIN + vec2(24.0, -24.0) * gl_TessCoord.xy;
    gl_Position = vec4(pixel / vec2(16.0, -16.0) + vec2(-1.0, 1.0), 0.0, 1.0);
#ifdef POINTS
    gl_PointSize = 1.0;
#endif
}
