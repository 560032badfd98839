//! Compute and an indirect draw: a fountain of sparks that the processor never counts.
//!
//! A dispatch appends a line to a buffer for each spark that is alight. The draw reads that buffer
//! as vertices, and their number from another. lockstride puts the barriers between them.

#[cfg(not(test))]
mod common;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4, vec3};
use lockstride::*;

use crate::common::{Example, Orbit, Result, aspect};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Block)]
pub(crate) struct Spark {
    /// As it leaves the nozzle, before the nozzle's turn.
    pub(crate) velocity: Vec3,
    /// The seconds that it burns for.
    pub(crate) life: f32,
    pub(crate) colour: Vec3,
    /// Its age at time zero. It is fired again every five seconds.
    pub(crate) head_start: f32,
}

/// One end of a line: a `Block` to the dispatch, and a `Vertex` to the draw.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Block, Vertex)]
pub(crate) struct End {
    pub(crate) position: Vec4,
    pub(crate) colour: Vec4,
}

#[derive(Bindings)]
struct Buffers {
    sparks: Storage<Spark>,
    ends: StorageMut<End>,
    args: StorageMut<DrawArgs>,
}

#[derive(Clone, Copy, Block)]
struct Clock {
    time: f32,
}

#[derive(Clone, Copy, Block)]
struct Camera {
    view_projection: Mat4,
}

program! {
    struct Fly {
        compute: "examples/shaders/particles.comp",
        push: Clock,
        bindings: Buffers,
    }
}

program! {
    struct Streaks {
        vertex: "examples/shaders/particles.vert",
        fragment: "examples/shaders/colour.frag",
        input: End,
        push: Camera,
    }
}

/// Five jets, each with its own slant and colour.
pub(crate) fn sparks(count: u32) -> Vec<Spark> {
    let jets = [
        (vec3(0.0, 5.0, 0.0), vec3(1.0, 0.55, 0.2)),
        (vec3(1.5, 3.9, 0.0), vec3(1.0, 0.3, 0.12)),
        (vec3(-1.5, 3.9, 0.0), vec3(0.18, 0.45, 1.0)),
        (vec3(0.0, 2.7, 2.0), vec3(0.8, 0.2, 0.9)),
        (vec3(0.0, 2.7, -2.0), vec3(0.15, 0.8, 0.65)),
    ];
    let mut rng = fastrand::Rng::with_seed(3);
    let spark = |(aim, colour): (Vec3, Vec3)| {
        let spray = Vec3::from([(); 3].map(|()| rng.f32() + rng.f32() - 1.0));
        let velocity = aim + spray * (0.12 + 0.7 * rng.f32().powi(4));
        Spark { velocity, life: 2.0 + 3.0 * rng.f32(), colour, head_start: 5.0 * rng.f32() }
    };
    jets.into_iter().cycle().take(count as usize).map(spark).collect()
}

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The number of sparks
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=2_000_000))]
    pub(crate) count: u32,
}

pub(crate) struct Particles {
    fly: Pipeline<Fly>,
    streaks: Pipeline<Streaks>,
    buffers: Group<Buffers>,
    workgroups: u32,
    pub(crate) ends: Buffer<End>,
    pub(crate) args: Buffer<DrawArgs>,
    camera: Orbit,
}

pub(crate) const CAMERA: Orbit = Orbit { yaw: 0.0, pitch: 0.3, distance: 8.0 };

impl Example for Particles {
    type Flags = Flags;

    fn new(device: &Device, formats: TargetFormats, flags: &Flags) -> Result<Self> {
        let sparks = device.buffer(&sparks(flags.count))?;
        let ends = device.buffer(BufferDesc::zeroed(2 * sparks.len()))?;
        let args = device.buffer(BufferDesc::zeroed(1))?;
        let buffers = device.group(&Buffers {
            sparks: Storage::new(&sparks),
            ends: StorageMut::new(&ends),
            args: StorageMut::new(&args),
        })?;
        // Sparks are appended in any order, which adding their light does not show.
        let glow = PipelineDesc::new(formats).topology(Topology::Lines).blend(Blend::ADD);
        Ok(Self {
            fly: device.pipeline(Fly, &PipelineDesc::compute())?,
            streaks: device.pipeline(Streaks, &glow)?,
            buffers,
            workgroups: flags.count.div_ceil(64),
            ends,
            args,
            camera: CAMERA,
        })
    }

    fn draw(&mut self, _: &Device, encoder: &mut Encoder, target: &Texture, time: f32) -> Result {
        encoder
            .write_buffer(&self.args, &[DrawArgs { instance_count: 1, ..Default::default() }])?;
        encoder.compute(&self.fly)?.group(&self.buffers)?.push(&Clock { time })?.dispatch([
            self.workgroups,
            1,
            1,
        ])?;

        let camera = Camera { view_projection: self.camera.view_projection(aspect(target)) };
        let mut pass = encoder.render(target.clear([0.02, 0.02, 0.04, 1.0]))?;
        pass.bind(&self.streaks)?.push(&camera)?.draw_indirect(&self.ends, &self.args)?;
        Ok(())
    }

    fn drag(&mut self, pixels: [f32; 2]) {
        self.camera.drag(pixels);
    }

    fn wheel(&mut self, lines: f32) {
        self.camera.zoom(lines);
    }

    fn inherit(&mut self, previous: Self) {
        self.camera = previous.camera;
    }
}

fn main() -> std::process::ExitCode {
    crate::common::run::<Particles>()
}
