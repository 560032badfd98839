#version 450

// A patch is one sector of the rings, and needs nothing but its number.
void main() {}
