//! Index lists that topologies need and mesh files do not hold. Nothing here needs a device.

mod adjacency;
mod loops;

pub use adjacency::triangle_adjacency;
pub use loops::close_loop;
