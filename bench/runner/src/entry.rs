//! Who runs what, and how a contender's process is started.

use anyhow::{Context, Result};
use harness::{Backend, Mode, Sample, Workload};
use std::ffi::OsString;
use std::fmt::{self, Display};
use std::process::Command;

/// lavapipe mallocs each command, and with glibc's fastbins on that makes raw calls look several
/// times as slow as they are. Trimming the heap between frames would time page faults.
const MALLOC: &str = "glibc.malloc.mxfast=0:glibc.malloc.trim_threshold=2147483648:\
                      glibc.malloc.mmap_threshold=33554432";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contender {
    Raw,
    Lockstride,
    Wgpu,
    Glium,
}

impl Contender {
    pub const ALL: [Self; 4] = [Self::Raw, Self::Lockstride, Self::Wgpu, Self::Glium];
    pub const SAFE_PEERS: [Self; 2] = [Self::Wgpu, Self::Glium];
}

impl Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Raw => "raw",
            Self::Lockstride => "lockstride",
            Self::Wgpu => "wgpu",
            Self::Glium => "glium",
        })
    }
}

/// What OpenGL runs on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Driver {
    /// The driver that draws.
    Real,
    /// Mesa's front end alone. llvmpipe shades vertices on the calling thread, which would hide
    /// the cost of the layer above it.
    NoOp,
    /// A GPU's driver, with its own threads.
    Gpu,
}

/// One cell of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub contender: Contender,
    pub backend: Backend,
    pub workload: Workload,
}

impl Entry {
    /// Every entry that exists.
    pub fn all() -> impl Iterator<Item = Self> {
        let row = |workload, backend| {
            Contender::ALL.map(|contender| Self { contender, backend, workload })
        };
        Workload::all()
            .flat_map(move |workload| Backend::ALL.map(|backend| row(workload, backend)))
            .flatten()
            .filter(Self::exists)
    }

    fn exists(&self) -> bool {
        use {Backend::*, Contender::*, Workload::*};
        match (self.contender, self.backend, self.workload) {
            (Glium, Gl, Draws | Switches | Stream | Create | Pool) => true,
            (Glium, ..) | (_, Gl, Threads(_)) | (Raw, Gl, Groups) => false,
            (contender, _, PoolMulti) => contender == Raw,
            (contender, _, DrawsMany) => contender != Wgpu,
            _ => true,
        }
    }

    pub fn by(self, contender: Contender) -> Self {
        Self { contender, ..self }
    }

    /// What this is a ratio of: the same picture in raw calls, one for each draw.
    pub fn floor(self) -> Self {
        let workload = match self.workload {
            Workload::PoolMulti => Workload::Pool,
            Workload::DrawsMany => Workload::Draws,
            other => other,
        };
        Self { workload, ..self.by(Contender::Raw) }
    }

    pub fn package(self) -> &'static str {
        match (self.contender, self.backend) {
            (Contender::Raw, Backend::Vk) => "raw-ash",
            (Contender::Raw, Backend::Gl) => "raw-glow",
            (Contender::Lockstride, _) => "with-lockstride",
            (Contender::Wgpu, _) => "with-wgpu",
            (Contender::Glium, _) => "with-glium",
        }
    }

    /// The driver that this is measured on.
    pub fn driver(self) -> Driver {
        let cpu_only = self.backend == Backend::Gl && !self.workload.uses_wall_clock();
        if cpu_only { Driver::NoOp } else { Driver::Real }
    }

    /// Runs the contender, under `tool` and its arguments if there are any.
    pub fn launch(self, tool: &[OsString], mode: Mode, driver: Driver) -> Result<Sample> {
        let binary = crate::cargo::binary(self.package())?.into_os_string();
        let line = [tool, &[binary]].concat();
        let mut command = Command::new(&line[0]);
        command
            .args(&line[1..])
            .args([self.backend.to_string(), self.workload.to_string(), mode.to_string()])
            .envs([("GLIBC_TUNABLES", MALLOC), ("MESA_SHADER_CACHE_DISABLE", "true")])
            .env_remove("GALLIUM_NOOP");
        if driver != Driver::Gpu {
            command.envs([("LP_NUM_THREADS", "1"), ("GALLIUM_THREAD", "0")]);
        }
        // Without it, Mesa's look for a Wayland display prints an error on each start.
        if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
            command.env("XDG_RUNTIME_DIR", std::env::temp_dir());
        }
        if driver == Driver::NoOp {
            command.env("GALLIUM_NOOP", "1");
        }
        let output = crate::cargo::output(&mut command);
        let sample = output.and_then(|line| line.parse().map_err(anyhow::Error::msg));
        sample.with_context(|| format!("{self} failed"))
    }

    /// What the contender's process keeps after one frame, with the usual allocator settings.
    pub fn resident_mib(self) -> Result<u64> {
        let mut command = Command::new(crate::cargo::binary(self.package())?);
        command.args([self.backend.to_string(), self.workload.to_string()]);
        Ok(crate::cargo::output(command.arg(Mode::Resident.to_string()))?.trim().parse()?)
    }

    /// Checks the result on the driver that draws, if the measured runs cannot.
    pub fn check(self) -> Result<()> {
        if self.driver() == Driver::NoOp {
            self.launch(&[], Mode::Brief, Driver::Real)?;
        }
        Ok(())
    }

    /// The first members of this entry's JSON object.
    pub fn json(self) -> String {
        let Self { contender, backend, workload } = self;
        format!(r#""contender":"{contender}","backend":"{backend}","workload":"{workload}""#)
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` by {} on {}", self.workload, self.contender, self.backend)
    }
}
