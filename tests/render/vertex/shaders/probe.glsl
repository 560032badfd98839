// Writes one value that a vertex fetched to a pixel of its own. `probe.rs` reads it back.

uniform int slot;
flat out uvec4 fetched;

void report(uvec4 value) {
    vec2 pixel = vec2(gl_VertexIndex, gl_InstanceIndex * 8 + slot) + 0.5;
    gl_Position = vec4(pixel.x / 8.0 - 1.0, 1.0 - pixel.y / 32.0, 0.0, 1.0);
    gl_PointSize = 1.0;
    fetched = value;
}

void report(vec4 value) {
    report(floatBitsToUint(value));
}
