//! The OpenGL 4.5 direct state access backend of lockstride.
