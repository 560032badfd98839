//! What a device is and what it can do.

use lockstride_types::{Format, Result};

use super::formats::MAX_COLOR_TARGETS;
use crate::error::{Label, ensure};

/// The graphics API under a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Api {
    /// OpenGL 4.5.
    Gl,
    /// Vulkan 1.3.
    Vulkan,
}

impl std::fmt::Display for Api {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Gl => "OpenGL",
            Self::Vulkan => "Vulkan",
        })
    }
}

/// A GPU as one API sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adapter {
    /// The API that reaches it.
    pub api: Api,
    /// Its name, which [`DeviceDesc::adapter`](crate::DeviceDesc::adapter) picks it by. A second
    /// GPU of the same model has ` #2` at its end, and so on.
    pub name: String,
    /// Its kind.
    pub kind: AdapterKind,
    /// The driver's name and version.
    pub driver: String,
}

impl Adapter {
    /// For backends to describe what they found.
    pub fn new(api: Api, name: String, kind: AdapterKind, driver: String) -> Self {
        Self { api, name, kind, driver }
    }
}

/// The kinds of adapter, in the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum AdapterKind {
    /// A GPU with its own memory.
    Discrete,
    /// A GPU that shares the processor's memory.
    Integrated,
    /// A virtual GPU, or one whose driver does not say.
    Other,
    /// A renderer that runs on the processor.
    Software,
}

bitflags::bitflags! {
    /// What some devices lack. Using one that is absent is an error.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Capabilities: u32 {
        /// Geometry stages and the topologies with adjacency.
        const GEOMETRY = 1;
        /// Tessellation stages and patches.
        const TESSELLATION = 1 << 1;
        /// Triangles drawn as their edges.
        const WIREFRAME = 1 << 2;
        /// Lines wider than one pixel.
        const WIDE_LINES = 1 << 3;
        /// Points larger than one pixel. Without it, every point is one pixel.
        const LARGE_POINTS = 1 << 4;
        /// Arrays of cube maps.
        const CUBE_ARRAYS = 1 << 5;
        /// `gl_DrawID`, `gl_BaseVertex` and `gl_BaseInstance`.
        const DRAW_PARAMETERS = 1 << 6;
        /// Indirect draws with indices, which need the device to bound its index reads.
        const INDEXED_INDIRECT = 1 << 7;
        /// A limit on the depth bias.
        const DEPTH_BIAS_CLAMP = 1 << 8;
        /// GPU timers.
        const TIMERS = 1 << 9;

        // Only a Vulkan portability driver, such as MoltenVK, may lack the rest.

        /// [`Topology::TriangleFan`](crate::Topology::TriangleFan).
        const TRIANGLE_FANS = 1 << 16;
        /// Tessellation into `isolines`.
        const ISOLINES = 1 << 17;
        /// Tessellation in `point_mode`.
        const POINT_MODE = 1 << 18;
        /// `interpolateAtCentroid`, `interpolateAtSample` and `interpolateAtOffset`.
        const INTERPOLATION_FUNCTIONS = 1 << 19;
        /// Samplers with a depth comparison.
        const SHADOW_SAMPLERS = 1 << 20;
        /// Vertex attributes that end past their stream's stride.
        const ATTRIBUTES_PAST_STRIDE = 1 << 21;
        /// Vertex streams with a stride of zero, and defaults for attributes, which are one.
        const ZERO_STRIDE = 1 << 22;
    }
}

macro_rules! limits {
    (
        most { $($(#[$doc:meta])+ $name:ident = $value:expr,)* }
        axes { $(#[$axes_doc:meta] $axes:ident = $axes_value:expr,)* }
        alignments { $(#[$align_doc:meta] $align:ident = $align_value:expr,)* }
    ) => {
        /// The sizes and counts that a device allows.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            $($(#[$doc])+ pub $name: u32,)*
            $(#[$axes_doc] pub $axes: [u32; 3],)*
            $(#[$align_doc] pub $align: u32,)*
        }

        impl Limits {
            /// What both specifications promise of every device that has the stage in question.
            pub const PORTABLE: Self = Self {
                $($name: $value,)* $($axes: $axes_value,)* $($align: $align_value,)*
            };

            /// The stricter of each pair of limits.
            #[must_use]
            pub fn strictest(&self, other: &Self) -> Self {
                Self {
                    $($name: self.$name.min(other.$name),)*
                    $($axes: [0, 1, 2].map(|axis| self.$axes[axis].min(other.$axes[axis])),)*
                    $($align: self.$align.max(other.$align),)*
                }
            }
        }
    };
}

limits! {
    most {
        /// The bytes of one buffer or texture. Always below 2 GiB.
        max_resource_bytes = (1 << 30) - (1 << 20),
        /// The bytes of one uniform binding.
        max_uniform_bytes = 16384,
        /// The bytes of one storage binding.
        max_storage_bytes = 1 << 27,
        /// The width and height of a 2D texture.
        max_texture_size = 4096,
        /// The side of a cube map.
        max_cube_size = 4096,
        /// The width, height and depth of a 3D texture.
        max_volume_size = 256,
        /// The layers of a texture.
        max_texture_layers = 256,
        /// The colour targets of a pass.
        max_color_targets = 4,
        /// The locations of a vertex stage's inputs.
        max_vertex_attributes = 16,
        /// The stride of a vertex stream.
        max_vertex_stride = 2048,
        /// The offset of an attribute in its vertex.
        max_vertex_offset = 2047,
        /// The locations that one stage passes to the next.
        max_varying_locations = 15,
        /// The groups of a program. `push` data over 128 bytes counts as one.
        max_groups = 4,
        /// The sampled textures that one stage uses.
        max_textures = 16,
        /// The uniform blocks that one stage uses.
        max_uniform_buffers = 11,
        /// The storage blocks that one stage uses.
        max_storage_buffers = 4,
        /// The storage images that one stage uses.
        max_storage_images = 4,
        /// The sampled textures that all stages use together. A pipeline whose groups have more, used
        /// or not, works too, but binds each group as slowly as one for a single use.
        max_bound_textures = 16,
        /// The uniform blocks that all stages use together.
        max_bound_uniform_buffers = 11,
        /// The storage blocks that all stages use together.
        max_bound_storage_buffers = 4,
        /// The storage images that all stages use together.
        max_bound_storage_images = 4,
        /// The samplers that exist at once.
        max_samplers = 4000,
        /// A sampler's anisotropy. More is lowered to this.
        max_anisotropy = 1,
        /// The width of a line.
        max_line_width = 1,
        /// A geometry stage's `max_vertices`.
        max_geometry_vertices = 256,
        /// The components that one invocation of a geometry stage emits.
        max_geometry_components = 1024,
        /// A geometry stage's `invocations`.
        max_geometry_invocations = 32,
        /// The vertices of a patch.
        max_patch_vertices = 32,
        /// The components of a tessellation control stage's `patch` outputs.
        max_patch_components = 120,
        /// The components that a control stage writes for one patch: those, and all its vertices'.
        max_tessellation_components = 2048,
        /// The invocations in a workgroup.
        max_workgroup_invocations = 128,
        /// The bytes of a workgroup's `shared` variables.
        max_shared_bytes = 16384,
        /// The draws in one indirect draw.
        max_indirect_draws = 65535,
    }
    axes {
        /// The size of a workgroup.
        max_workgroup_size = [128, 128, 64],
        /// The workgroups in a dispatch.
        max_workgroups = [65535; 3],
    }
    alignments {
        /// What the byte offset of a uniform binding must be a multiple of.
        uniform_alignment = 256,
        /// What the byte offset of a storage binding must be a multiple of.
        storage_alignment = 256,
        /// What the stride of a vertex stream must be a multiple of. Only MoltenVK and its like ask more.
        vertex_stride_alignment = 1,
    }
}

bitflags::bitflags! {
    /// What a device can do with a [`Format`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FormatSupport: u32 {
        /// It can be sampled and copied.
        const SAMPLED = 1;
        /// It can be sampled with linear filters.
        const FILTER = 1 << 1;
        /// It can be drawn to.
        const TARGET = 1 << 2;
        /// It can be blended.
        const BLEND = 1 << 3;
        /// It can be a storage image.
        const STORAGE = 1 << 4;
        /// Its mips can be generated.
        const GENERATE_MIPS = 1 << 5;
        /// It can have 2 samples.
        const SAMPLES_2 = 2 << 8;
        /// It can have 4 samples.
        const SAMPLES_4 = 4 << 8;
        /// It can have 8 samples.
        const SAMPLES_8 = 8 << 8;
        /// It can have 16 samples.
        const SAMPLES_16 = 16 << 8;
    }
}

impl FormatSupport {
    /// The flags for a bitwise or of sample counts.
    pub fn from_sample_counts(counts: u32) -> Self {
        Self::from_bits_truncate((counts & 0xFF) << 8)
    }

    /// Whether a target can have this many samples.
    pub fn has_samples(self, samples: u32) -> bool {
        samples == 1
            || samples.is_power_of_two() && self.intersects(Self::from_sample_counts(samples))
    }
}

/// Everything that is known about a device.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// The GPU and its driver.
    pub adapter: Adapter,
    /// What it can do.
    pub capabilities: Capabilities,
    /// The device's limits.
    pub limits: Limits,
    /// One entry for each of [`Format::ALL`].
    pub formats: Vec<FormatSupport>,
    /// The zeros to put after each buffer, a multiple of 16, if the device reads no vertex from a
    /// last stride that is cut short.
    pub buffer_padding: u32,
}

impl DeviceInfo {
    /// What a driver reports, cut down to what the core can serve and to the user's `limits`.
    pub(crate) fn narrowed(mut self, limits: Option<&Limits>) -> Self {
        self.limits = self.limits.strictest(limits.unwrap_or(&self.limits));
        // Byte offsets then fit a `u32` with room for padding, and counts fit OpenGL's `int`.
        let limits = &mut self.limits;
        limits.max_resource_bytes = limits.max_resource_bytes.min((1 << 31) - 256);
        limits.max_color_targets = limits.max_color_targets.min(MAX_COLOR_TARGETS as u32);
        limits.uniform_alignment = limits.uniform_alignment.clamp(16, 256).next_power_of_two();
        limits.storage_alignment = limits.storage_alignment.clamp(4, 256).next_power_of_two();
        limits.max_vertex_offset = limits.max_vertex_offset.min(limits.max_resource_bytes);
        for (format, support) in Format::ALL.iter().zip(&mut self.formats) {
            // Some drivers would store to these, but GLSL has no image format for them.
            if !format.is_color() || format.is_srgb() || format.is_compressed() {
                support.remove(FormatSupport::STORAGE);
            }
        }
        self
    }

    pub(crate) fn support(&self, format: Format) -> FormatSupport {
        self.formats.get(format as usize).copied().unwrap_or_default()
    }

    pub(crate) fn check_generate_mips(&self, format: Format, label: &Label) -> Result<()> {
        let able = self.support(format).contains(FormatSupport::GENERATE_MIPS);
        ensure!(able, Format, "mips cannot be generated for {format:?}, the format of {label}");
        Ok(())
    }

    pub(crate) fn require(&self, needed: Capabilities, what: impl std::fmt::Display) -> Result<()> {
        let name = needed.iter_names().next().map_or("", |(name, _)| name);
        let adapter = &self.adapter.name;
        let has = self.capabilities.contains(needed);
        ensure!(has, Unsupported, "{what} needs the capability {name}, which {adapter} lacks");
        Ok(())
    }
}
