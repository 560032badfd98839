//! Vertex fetch: shaders write back what they read, and the tests compare it with what was stored.

mod dynamic;
mod formats;
mod probe;
mod streams;
