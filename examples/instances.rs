//! Instancing: a galaxy of 100,000 crystals, each with its own matrix, in one draw.

#[cfg(not(test))]
mod common;

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{EulerRot, Mat3, Mat4, Quat, Vec3, Vec4, vec3};
use lockstride::*;

use crate::common::{Example, Orbit, Result, Scratch, aspect};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(crate) struct Corner {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
}

/// The matrix takes four locations, one for each column.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
#[vertex(instance)]
pub(crate) struct Crystal {
    pub(crate) model: Mat4,
    pub(crate) colour: Vec4,
}

#[derive(Clone, Copy, Block)]
struct Frame {
    view_projection: Mat4,
    /// A `mat3` has padding in a block. `push` data is placed for us, so this needs none.
    tumble: Mat3,
}

program! {
    struct Shaders {
        vertex: "examples/shaders/instances.vert",
        fragment: "examples/shaders/colour.frag",
        input: (Corner, Crystal),
        push: Frame,
    }
}

/// A tall octahedron: one triangle in each octant.
pub(crate) fn crystal_mesh() -> Vec<Corner> {
    let faces = (0..8).flat_map(|octant| {
        let sign = Vec3::from([1, 2, 4].map(|bit| if octant & bit == 0 { 1.0 } else { -1.0 }));
        let [a, b, c] = Vec3::AXES.map(|axis| axis * sign * vec3(1.0, 1.8, 1.0));
        let [b, c] = if sign.element_product() > 0.0 { [b, c] } else { [c, b] };
        let normal = (b - a).cross(c - a).normalize();
        [a, b, c].map(|position| Corner { position, normal })
    });
    faces.collect()
}

/// Three spiral arms that run from gold to blue. The fewer the crystals, the larger.
pub(crate) fn galaxy(count: u32) -> Vec<Crystal> {
    let mut rng = fastrand::Rng::with_seed(7);
    let size = 0.42 / (count as f32).cbrt();
    let crystal = |index| {
        let mut bell = || rng.f32() + rng.f32() + rng.f32() - 1.5;
        let (scatter, drift) = (vec3(bell(), bell(), bell()), bell());
        let along = rng.f32().powf(1.2);
        let angle = (index % 3) as f32 * TAU / 3.0 + 5.5 * along + 0.4 * drift.powi(3);
        let thickness = 0.1 + 0.4 * (-9.0 * along).exp();
        let position = Quat::from_rotation_y(angle) * Vec3::X * 4.2 * along
            + scatter * vec3(0.36, thickness, 0.36);
        let [yaw, pitch, roll] = [(); 3].map(|()| rng.f32() * TAU);
        let rotation = Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
        let scale = Vec3::splat(size * (0.6 + 2.2 * rng.f32().powi(6)));
        let phase = 1.1 * position.length() + 0.7 * rng.f32() + 0.1;
        let colour = 0.62 + 0.38 * (vec3(0.0, 0.9, 2.4) + 0.9 * phase - 0.9).map(f32::cos);
        let model = Mat4::from_scale_rotation_translation(scale, rotation, position);
        Crystal { model, colour: colour.extend(1.0) }
    };
    (0..count).map(crystal).collect()
}

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The number of crystals
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    pub(crate) count: u32,
}

pub(crate) struct Instances {
    pipeline: Pipeline<Shaders>,
    mesh: Buffer<Corner>,
    crystals: Buffer<Crystal>,
    depth: Scratch,
    camera: Orbit,
}

pub(crate) const CAMERA: Orbit = Orbit { yaw: 0.0, pitch: 0.75, distance: 10.5 };
const DEPTH: Format = Format::Depth32Float;

impl Example for Instances {
    type Flags = Flags;

    fn new(device: &Device, formats: TargetFormats, flags: &Flags) -> Result<Self> {
        let desc = PipelineDesc::new(formats.with(DEPTH)).cull(Cull::Back);
        Ok(Self {
            pipeline: device.pipeline(Shaders, &desc)?,
            mesh: device.buffer(&crystal_mesh())?,
            crystals: device.buffer(&galaxy(flags.count))?,
            depth: Scratch::new(DEPTH, 1),
            camera: CAMERA,
        })
    }

    fn draw(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        target: &Texture,
        time: f32,
    ) -> Result {
        let camera = Orbit { yaw: self.camera.yaw + 0.05 * time, ..self.camera };
        let view_projection = camera.view_projection(aspect(target));
        let frame = Frame { view_projection, tumble: Mat3::from_rotation_x(time) };
        let depth = self.depth.fit(device, target)?.clear_depth(1.0).discard();
        let mut pass = encoder.render([target.clear([0.02, 0.02, 0.05, 1.0]), depth])?;
        // The buffers' lengths say how many vertices and how many instances there are.
        pass.bind(&self.pipeline)?.push(&frame)?.draw((&self.mesh, &self.crystals))?;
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
    crate::common::run::<Instances>()
}
