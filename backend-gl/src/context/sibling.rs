//! What a worker needs of a context.

use lockstride_core::Result;

/// One of the contexts that share a device's objects.
pub(crate) trait Sibling: Send {
    /// Makes it current on this thread. No other has it current.
    fn enter(&self) -> Result<()>;

    /// Leaves it current nowhere.
    fn release(&self);

    /// One more, which is current nowhere. WGL may refuse if this one is current on another thread.
    fn sibling(&self) -> Result<Box<dyn Sibling>>;
}
