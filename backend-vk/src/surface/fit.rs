//! When a suboptimal swapchain is worth making again.
//!
//! A new one can be just as suboptimal, as on a rotated screen or on a laptop whose other GPU drives
//! the display. Replacing it on every such report would then stall every frame.

use ash::vk;

/// A window system tells of a poor fit a few frames late. After this many, the fit was good.
const SETTLED: u32 = 8;

pub(super) struct Fit {
    /// The window when the swapchain was made.
    shape: (vk::Extent2D, vk::SurfaceTransformFlagsKHR),
    /// The latest frames, without a break.
    optimal_frames: u32,
}

impl Fit {
    pub(super) fn new(window: &vk::SurfaceCapabilitiesKHR) -> Self {
        Self { shape: (window.current_extent, window.current_transform), optimal_frames: 0 }
    }

    pub(super) fn count_optimal_frame(&mut self) {
        self.optimal_frames = self.optimal_frames.saturating_add(1);
    }

    /// Whether a suboptimal frame is news.
    pub(super) fn has_changed(&mut self, window: &vk::SurfaceCapabilitiesKHR) -> bool {
        std::mem::take(&mut self.optimal_frames) >= SETTLED || Self::new(window).shape != self.shape
    }
}
