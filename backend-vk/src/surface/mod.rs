//! Windows and their swapchains.

mod fit;
pub(crate) mod swapchain;
pub(crate) mod window;
