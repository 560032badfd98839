#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Counter { uint count; } counter;

void main() {
    counter.count += 1u;
}
