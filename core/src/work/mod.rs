//! Work on its way to the GPU, with the memory that it needs: an encoder's, or the first contents of
//! new resources.

mod arena;
mod batch;
mod download;
mod pool;
mod supplies;
mod uploads;

pub(crate) use arena::Room;
pub(crate) use batch::Batch;
pub(crate) use download::Download;
pub(crate) use pool::Pool;
pub(crate) use supplies::Supplies;
pub(crate) use uploads::{Contents, PIECE_BYTES};
