//! Planar attributes and a texture: a lit cube, from four blocks of one buffer or interleaved.

#[cfg(not(test))]
mod common;

use bytemuck::{Pod, Zeroable, bytes_of};
use glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use lockstride::*;

use crate::common::{Example, Result, Scratch, aspect};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(crate) struct Corner {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) colour: [f32; 4],
    pub(crate) uv: Vec2,
}

// Each planar block is a stream with a type of its own. Locations run on from one to the next.
#[derive(Vertex)]
struct Position(Vec3);
#[derive(Vertex)]
struct Normal(Vec3);
#[derive(Vertex)]
struct Colour([f32; 4]);
#[derive(Vertex)]
struct Uv(Vec2);

#[derive(Clone, Copy, Block)]
pub(crate) struct Transforms {
    pub(crate) model: Mat4,
    pub(crate) view_projection: Mat4,
}

#[derive(Bindings)]
struct Material {
    pattern: Sampler2D,
}

program! {
    struct Interleaved {
        vertex: "examples/shaders/cube.vert",
        fragment: "examples/shaders/cube.frag",
        input: Corner,
        push: Transforms,
        bindings: Material,
    }
}

program! {
    struct Planar {
        vertex: "examples/shaders/cube.vert",
        fragment: "examples/shaders/cube.frag",
        input: (Position, Normal, Colour, Uv),
        push: Transforms,
        bindings: Material,
    }
}

/// Four corners for each face, as their normals differ, counter-clockwise from the bottom left.
pub(crate) fn corners() -> [Corner; 24] {
    let normals = [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z];
    let uvs = [vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 0.0), vec2(0.0, 0.0)];
    std::array::from_fn(|index| {
        let (normal, uv) = (normals[index / 4], uvs[index % 4]);
        let up = if normal.y == 0.0 { Vec3::Y } else { -Vec3::Z };
        let position = normal + up.cross(normal) * (2.0 * uv.x - 1.0) + up * (1.0 - 2.0 * uv.y);
        let colour = [position.z > 0.0, position.y > 0.0, position.x > 0.0, true].map(f32::from);
        Corner { position, normal, colour, uv }
    })
}

pub(crate) fn indices() -> [u8; 36] {
    std::array::from_fn(|index| 4 * (index / 6) as u8 + [0, 1, 2, 2, 3, 0][index % 6])
}

/// An 8x8 chequerboard with an L on it, which shows any flip. Row 0 is the top.
pub(crate) fn pattern(x: u32, y: u32) -> u8 {
    match (x, y) {
        (2, 1..=6) | (3..=5, 6) => 60,
        _ if (x + y).is_multiple_of(2) => 255,
        _ => 215,
    }
}

pub(crate) fn transforms(time: f32, aspect: f32) -> Transforms {
    let view = look_at_mat4(vec3(2.8, 2.3, 4.2), Vec3::ZERO, Vec3::Y);
    Transforms {
        model: Mat4::from_rotation_y(0.7 * time) * Mat4::from_rotation_x(0.3 * time),
        view_projection: perspective(0.75, aspect, 1.0, 10.0) * view,
    }
}

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// How the attributes lie in the buffer
    #[arg(long, value_enum, default_value = "planar", ignore_case = true)]
    pub(crate) layout: Arrangement,
    /// The type of an index
    #[arg(long, value_enum, default_value = "u16", ignore_case = true)]
    pub(crate) index: Width,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Arrangement {
    Planar,
    Interleaved,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Width {
    U8,
    U16,
    U32,
}

type Blocks = (Buffer<Position>, Buffer<Normal>, Buffer<Colour>, Buffer<Uv>);

/// One buffer of 1152 bytes, and a typed slice for each of its blocks.
fn planar(device: &Device, corners: [Corner; 24]) -> Result<Blocks> {
    let blocks = [
        bytes_of(&corners.map(|corner| corner.position)),
        bytes_of(&corners.map(|corner| corner.normal)),
        bytes_of(&corners.map(|corner| corner.colour)),
        bytes_of(&corners.map(|corner| corner.uv)),
    ]
    .concat();
    let buffer = device.buffer(&blocks)?;
    Ok((
        buffer.slice(..288)?.cast()?,
        buffer.slice(288..576)?.cast()?,
        buffer.slice(576..960)?.cast()?,
        buffer.slice(960..)?.cast()?,
    ))
}

enum Mesh {
    Planar(Pipeline<Planar>, Blocks),
    Interleaved(Pipeline<Interleaved>, Buffer<Corner>),
}

pub(crate) struct Cube {
    mesh: Mesh,
    indices: IndexBuffer,
    material: Group<Material>,
    depth: Scratch,
}

const DEPTH: Format = Format::Depth32Float;

impl Example for Cube {
    type Flags = Flags;

    fn new(device: &Device, formats: TargetFormats, flags: &Flags) -> Result<Self> {
        let desc = PipelineDesc::new(formats.with(DEPTH)).cull(Cull::Back);
        let mesh = match flags.layout {
            Arrangement::Planar => {
                Mesh::Planar(device.pipeline(Planar, &desc)?, planar(device, corners())?)
            }
            Arrangement::Interleaved => {
                Mesh::Interleaved(device.pipeline(Interleaved, &desc)?, device.buffer(&corners())?)
            }
        };
        let indices = match flags.index {
            Width::U8 => device.buffer(&indices())?.into(),
            Width::U16 => device.buffer(&indices().map(u16::from))?.into(),
            Width::U32 => device.buffer(&indices().map(u32::from))?.into(),
        };
        let texels = Vec::from_iter((0..64).map(|index| pattern(index % 8, index / 8)));
        let texture =
            device.texture_with(&TextureDesc::sampled(Format::R8Unorm, [8, 8]), &texels)?;
        let pattern = Sampler2D::new(&texture, &device.sampler(&SamplerDesc::NEAREST)?);
        let material = device.group(&Material { pattern })?;
        Ok(Self { mesh, indices, material, depth: Scratch::new(DEPTH, 1) })
    }

    fn draw(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        target: &Texture,
        time: f32,
    ) -> Result {
        let transforms = transforms(time, aspect(target));
        let depth = self.depth.fit(device, target)?.clear_depth(1.0).discard();
        let mut pass = encoder.render([target.clear([0.1, 0.11, 0.14, 1.0]), depth])?;
        match &self.mesh {
            Mesh::Planar(pipeline, (positions, normals, colours, uvs)) => {
                let cube = Draw::indexed((positions, normals, colours, uvs), &self.indices);
                pass.bind(pipeline)?.group(&self.material)?.push(&transforms)?.draw(cube)?;
            }
            Mesh::Interleaved(pipeline, corners) => {
                let cube = Draw::indexed(corners, &self.indices);
                pass.bind(pipeline)?.group(&self.material)?.push(&transforms)?.draw(cube)?;
            }
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    crate::common::run::<Cube>()
}
