#version 450
flat in uvec4 fetched;
out uvec4 target;

void main() {
    target = fetched;
}
