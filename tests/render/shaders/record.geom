#version 450

layout(INPUT) in;
layout(points, max_vertices = 6) out;

flat in uint v_number[];

flat out uint g_number;

// Row r of a 6x32 target lists the vertices of primitive r.
void main() {
    for (int corner = 0; corner < v_number.length(); corner++) {
        g_number = v_number[corner];
        vec2 pixel = vec2(corner, gl_PrimitiveIDIn) + 0.5;
        gl_Position = vec4(pixel / vec2(3.0, -16.0) + vec2(-1.0, 1.0), 0.0, 1.0);
        gl_PointSize = 1.0;
        EmitVertex();
    }
}
