//! The Vertex, Block and Bindings derives of lockstride.
