//! The program! macro of lockstride: GLSL compiled and checked at build time.
