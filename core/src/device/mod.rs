//! The device: what makes everything, and runs encoders.

mod loader;
mod open;
mod timeline;
mod waiting;

pub use loader::Loader;
pub use open::Device;
pub use timeline::Submission;
