//! The shader compiler of lockstride: GLSL to SPIR-V, GLSL 450 and an interface description.
