//! What can be asked of a contender: a backend, a workload and a mode.

use crate::scene::{BATCH, DRAWS, THREADED_DRAWS};
use std::fmt::{self, Display};

/// A graphics API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Vulkan 1.3.
    Vk,
    /// OpenGL 4.5.
    Gl,
}

impl Backend {
    /// Every backend.
    pub const ALL: [Self; 2] = [Self::Vk, Self::Gl];
}

impl Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Vk => "vk",
            Self::Gl => "gl",
        })
    }
}

/// Why a contender is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// To time many frames.
    Time,
    /// To run a few frames, for the check of the result or for callgrind to count the last.
    Brief,
    /// To run one frame, and print the MiB that the process keeps after it.
    Resident,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::Time, Self::Brief, Self::Resident];
}

impl Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Time => "time",
            Self::Brief => "brief",
            Self::Resident => "resident",
        })
    }
}

/// What a transfer writes or reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// A device-local buffer.
    Buffer,
    /// A square RGBA8 texture.
    Texture,
}

/// How much a transfer moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// 4 KiB.
    Small,
    /// 64 MiB.
    Large,
}

impl Size {
    /// The side of the RGBA8 texture of this size.
    pub fn side(self) -> u32 {
        match self {
            Self::Small => 32,
            Self::Large => 4096,
        }
    }

    /// The size in bytes.
    pub fn bytes(self) -> usize {
        self.side().pow(2) as usize * 4
    }
}

/// A job to measure. Each variant's text describes one operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// 64 bytes of per-draw data and an indexed draw.
    Draws,
    /// `Draws` with another vertex buffer, index buffer and texture, and at times another pipeline.
    Switches,
    /// A 4 KiB write of vertices, their binding, per-draw data and a draw.
    Stream,
    /// A new, filled, device-local vertex buffer of 1 KiB.
    Create,
    /// A draw from one shared pair of buffers, with no change of state.
    Pool,
    /// `Pool` as one multi-draw, whose list is rebuilt each frame.
    PoolMulti,
    /// `Draws` as one multi-draw. The list and a per-instance stream are written each frame.
    DrawsMany,
    /// A write of a whole resource, submitted and awaited.
    Upload(Resource, Size),
    /// A read of a whole resource into a new vector.
    Readback(Resource, Size),
    /// A new group of one texture and its sampler.
    Groups,
    /// A new pipeline that no cache has seen.
    Pipeline,
    /// A render pass that sets all its state and draws once.
    Passes,
    /// A dispatch that depends on the one before.
    Dispatches,
    /// The first device of a process.
    Startup,
    /// `Draws` in a frame of this many.
    Scale(usize),
    /// `Draws` recorded on this many threads. Submitting is not timed.
    Threads(usize),
}

impl Workload {
    /// The workloads of the main table.
    pub const MAIN: [Self; 7] = [
        Self::Draws,
        Self::Switches,
        Self::Stream,
        Self::Create,
        Self::Pool,
        Self::PoolMulti,
        Self::DrawsMany,
    ];

    /// The workloads that cover the other features.
    pub const WIDE: [Self; 20] = [
        Self::Upload(Resource::Buffer, Size::Small),
        Self::Upload(Resource::Buffer, Size::Large),
        Self::Upload(Resource::Texture, Size::Small),
        Self::Upload(Resource::Texture, Size::Large),
        Self::Readback(Resource::Buffer, Size::Small),
        Self::Readback(Resource::Buffer, Size::Large),
        Self::Readback(Resource::Texture, Size::Small),
        Self::Readback(Resource::Texture, Size::Large),
        Self::Groups,
        Self::Pipeline,
        Self::Passes,
        Self::Dispatches,
        Self::Startup,
        Self::Scale(100),
        Self::Scale(1_000),
        Self::Scale(10_000),
        Self::Scale(100_000),
        Self::Scale(1_000_000),
        Self::Threads(1),
        Self::Threads(2),
    ];

    /// Every workload.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::MAIN.into_iter().chain(Self::WIDE)
    }

    /// The operations in one frame.
    pub fn operations(self) -> usize {
        match self {
            Self::Draws | Self::Switches | Self::Create => DRAWS,
            Self::Pool | Self::PoolMulti | Self::DrawsMany => DRAWS,
            Self::Stream | Self::Groups | Self::Passes | Self::Dispatches => BATCH,
            Self::Upload(..) | Self::Readback(..) | Self::Pipeline | Self::Startup => 1,
            Self::Scale(draws) => draws,
            Self::Threads(_) => THREADED_DRAWS,
        }
    }

    /// Whether the figure is elapsed time on a driver that does the work. For the others it is
    /// the calling thread's CPU time, with as little of the driver in it as can be.
    pub fn uses_wall_clock(self) -> bool {
        use Workload::*;
        matches!(self, Upload(..) | Readback(..) | Pipeline | Startup | Threads(_))
    }
}

impl Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut transfer = |resource, direction, size| {
            let resource = if resource == Resource::Buffer { "buffer" } else { "texture" };
            let size = if size == Size::Small { "4k" } else { "64m" };
            write!(f, "{resource}_{direction}_{size}")
        };
        let name = match *self {
            Self::Upload(resource, size) => return transfer(resource, "upload", size),
            Self::Readback(resource, size) => return transfer(resource, "readback", size),
            Self::Scale(draws) => return write!(f, "draws_{draws}"),
            Self::Threads(threads) => return write!(f, "threads_{threads}"),
            Self::Draws => "draws",
            Self::Switches => "switches",
            Self::Stream => "stream",
            Self::Create => "create",
            Self::Pool => "pool",
            Self::PoolMulti => "pool_multi",
            Self::DrawsMany => "draws_many",
            Self::Groups => "groups",
            Self::Pipeline => "pipeline",
            Self::Passes => "passes",
            Self::Dispatches => "dispatches",
            Self::Startup => "startup",
        };
        f.write_str(name)
    }
}

/// Finds the choice that is displayed as `name`, in any letter case, or lists the choices.
pub fn choose<T: Display>(choices: impl IntoIterator<Item = T>, name: &str) -> Result<T, String> {
    let mut others = Vec::new();
    for choice in choices {
        let text = choice.to_string();
        if text.eq_ignore_ascii_case(name) {
            return Ok(choice);
        }
        others.push(text);
    }
    Err(format!("`{name}` is none of {}", others.join(", ")))
}
