//! What a pipeline and a pass must agree on: the formats of the targets.

use lockstride_types::Format;

/// The most colour targets that a pass may have on any device.
pub const MAX_COLOR_TARGETS: usize = 8;

/// The formats that a pass draws to. A pipeline works in every pass with equal formats.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[must_use]
pub struct TargetFormats {
    colors: [Option<Format>; MAX_COLOR_TARGETS],
    /// May be more than `colors` holds, which making a pipeline then refuses.
    color_count: u8,
    depth: Option<Format>,
    samples: u32,
}

impl TargetFormats {
    /// Colour targets in the order given, with a depth or stencil format anywhere among them.
    pub fn new(formats: impl IntoIterator<Item = Format>) -> Self {
        let none = Self { colors: [None; _], color_count: 0, depth: None, samples: 1 };
        formats.into_iter().fold(none, Self::with)
    }

    /// Adds a colour target, or sets the depth and stencil target.
    pub fn with(mut self, format: Format) -> Self {
        if !format.is_color() {
            return Self { depth: Some(format), ..self };
        }
        if let Some(slot) = self.colors.get_mut(usize::from(self.color_count)) {
            *slot = Some(format);
        }
        Self { color_count: self.color_count.saturating_add(1), ..self }
    }

    /// Sets the samples in a pixel.
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// How many colour targets were given.
    pub(crate) fn color_count(&self) -> u8 {
        self.color_count
    }

    /// The colour formats, in order.
    pub fn colors(&self) -> impl Iterator<Item = Format> + use<> {
        self.colors.into_iter().flatten()
    }

    /// The format of the depth and stencil target.
    pub fn depth(&self) -> Option<Format> {
        self.depth
    }

    /// The samples in a pixel.
    pub fn samples(&self) -> u32 {
        self.samples
    }
}

impl std::fmt::Debug for TargetFormats {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.colors().chain(self.depth)).finish()?;
        if self.samples == 1 { Ok(()) } else { write!(f, " with {} samples", self.samples) }
    }
}
