//! The three tessellation domains: a planet of 8 triangles, its moon of 6 quads, and its rings of
//! isolines. The wheel changes the level of detail.

#[path = "../common/mod.rs"]
mod common;
#[cfg(test)]
#[macro_use]
#[path = "../../tests/render/harness/mod.rs"]
mod harness;

use std::process::ExitCode;

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Quat, Vec3, vec3};
use lockstride::{
    Blend, Block, Buffer, Compare, Cull, Depth, Device, Draw, Encoder, Format, Load, Pipeline,
    PipelineDesc, TargetFormats, Texture, Topology, Vertex, program,
};

use self::common::{Example, Result, Scratch};

const SAMPLES: u32 = 4;
const DEPTH: Format = Format::Depth32Float;
const RING_SECTORS: u32 = 8;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
struct Corner {
    position: Vec3,
}

#[derive(Block)]
struct Body {
    world_to_clip: Mat4,
    model_to_world: Mat4,
    level: f32,
}

program! {
    struct Stars {
        vertex: "examples/common/screen.vert",
        fragment: "examples/tessellation/shaders/stars.frag",
    }
}

program! {
    struct Planet {
        vertex: "examples/tessellation/shaders/corner.vert",
        tess_control: "examples/tessellation/shaders/planet.tesc",
        tess_eval: "examples/tessellation/shaders/planet.tese",
        fragment: "examples/tessellation/shaders/facets.frag",
        input: Corner,
        push: Body,
    }
}

program! {
    struct Moon {
        vertex: "examples/tessellation/shaders/corner.vert",
        tess_control: "examples/tessellation/shaders/moon.tesc",
        tess_eval: "examples/tessellation/shaders/moon.tese",
        fragment: "examples/tessellation/shaders/facets.frag",
        input: Corner,
        push: Body,
    }
}

program! {
    struct Rings {
        vertex: "examples/tessellation/shaders/rings.vert",
        tess_control: "examples/tessellation/shaders/rings.tesc",
        tess_eval: "examples/tessellation/shaders/rings.tese",
        fragment: "examples/tessellation/shaders/rings.frag",
        push: Body,
    }
}

#[derive(clap::Args)]
struct Flags {
    /// Into how many pieces the planet's edges are cut
    #[arg(long, default_value_t = 48, value_parser = clap::value_parser!(u8).range(1..=64))]
    level: u8,

    /// Draws the edges of the triangles
    #[arg(long)]
    wireframe: bool,
}

struct Tessellation {
    stars: Pipeline<Stars>,
    planet: Pipeline<Planet>,
    moon: Pipeline<Moon>,
    rings: Pipeline<Rings>,
    octahedron: Buffer<Corner>,
    cube: Buffer<Corner>,
    level: f32,
    color: Scratch,
    depth: Scratch,
}

impl Example for Tessellation {
    type Flags = Flags;
    const SRGB: bool = true;

    fn new(device: &Device, formats: TargetFormats, flags: &Flags) -> Result<Self> {
        let desc = PipelineDesc::new(formats.with(DEPTH).with_samples(SAMPLES));
        let solid = desc.cull(Cull::Back).wireframe(flags.wireframe);
        let glowing = desc.depth(Depth::test(Compare::Less)).blend(Blend::ALPHA);
        Ok(Self {
            stars: device.pipeline(Stars, &desc.depth(Depth::OFF))?,
            planet: device.pipeline(Planet, &solid.topology(Topology::Patches(3)))?,
            moon: device.pipeline(Moon, &solid.topology(Topology::Patches(4)))?,
            rings: device.pipeline(Rings, &glowing.topology(Topology::Patches(1)))?,
            octahedron: device.buffer(&octahedron())?,
            cube: device.buffer(&cube())?,
            level: flags.level.into(),
            color: Scratch::new(
                formats.colors().next().ok_or("the target has no colour")?,
                SAMPLES,
            ),
            depth: Scratch::new(DEPTH, SAMPLES),
        })
    }

    fn draw(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        target: &Texture,
        time: f32,
    ) -> Result {
        let world_to_clip = directx::perspective(0.46, common::aspect(target), 1.0, 20.0)
            * view::look_at_mat4(vec3(0.0, 1.9, 6.2), Vec3::ZERO, vec3(0.25, 1.0, 0.0).normalize());
        let body = |model_to_world, level| Body { world_to_clip, model_to_world, level };
        let spin = Mat4::from_rotation_y(0.12 * time);
        let orbit = Quat::from_rotation_y(0.2 * time - 0.8);
        let place = orbit * Vec3::NEG_X * 2.05 + Vec3::Y * 0.6;
        let moon = Mat4::from_scale_rotation_translation(Vec3::splat(0.24), orbit, place);

        let mut pass = encoder.render([
            self.color.fit(device, target)?.attach(Load::Discard).resolve(target).discard(),
            self.depth.fit(device, target)?.clear_depth(1.0).discard(),
        ])?;
        pass.bind(&self.stars)?.draw(Draw::count(3))?;
        pass.bind(&self.planet)?.push(&body(spin, self.level))?.draw(&self.octahedron)?;
        pass.bind(&self.moon)?.push(&body(moon, self.level / 8.0))?.draw(&self.cube)?;
        pass.bind(&self.rings)?.push(&body(spin, self.level))?.draw(Draw::count(RING_SECTORS))?;
        Ok(())
    }

    fn wheel(&mut self, lines: f32) {
        self.level = (self.level * 1.1f32.powf(lines)).clamp(1.0, 64.0);
    }

    fn inherit(&mut self, previous: Self) {
        self.level = previous.level;
    }
}

/// Three corners for each face, counter-clockwise from outside.
fn octahedron() -> Vec<Corner> {
    let equator = [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z];
    let faces = equator.array_windows().flat_map(|&[a, b]| [a, b, Vec3::Y, b, a, Vec3::NEG_Y]);
    faces.map(|position| Corner { position }).collect()
}

/// Four corners for each face, counter-clockwise from outside.
fn cube() -> Vec<Corner> {
    let faces = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).flat_map(|normal| {
        let right = vec3(normal.z, normal.x, normal.y);
        let up = normal.cross(right);
        [normal - right - up, normal + right - up, normal + right + up, normal - right + up]
    });
    faces.map(|position| Corner { position }).collect()
}

fn main() -> ExitCode {
    common::run::<Tessellation>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::{BACKENDS, Outcome, run};

    on_both_backends! { higher_levels_round_the_planet: TESSELLATION }

    fn higher_levels_round_the_planet(device: &Device) -> Outcome {
        // 85% of the way to the sphere's upper left edge, which the octahedron does not reach.
        let brightness = |level| {
            let flags = Flags { level, wireframe: false };
            let pixels = common::render::<Tessellation>(device, &flags, [200, 200], [0.0])?;
            Result::Ok(pixels[66 * 200 + 53][..3].iter().copied().max())
        };
        assert_result!(brightness(1)? < Some(70) && brightness(48)? > Some(100));
        Ok(())
    }

    /// Each driver's optimiser orders the sums of `hills` in its own way, which shifts a few shades.
    #[test]
    fn backends_agree_on_the_planet() {
        let [(gl, on_gl), (vk, on_vk)] = BACKENDS.map(|backend| {
            run(backend, Default::default(), |device| {
                let flags = Flags { level: 48, wireframe: false };
                let pixels = common::render::<Tessellation>(device, &flags, [1280, 720], [0.0])?;
                Ok((pixels.into_flattened(), device.adapter().name.clone()))
            })
        });
        // Unrelated drivers also place samples and cut patches in their own ways.
        let one_rasteriser = on_gl.starts_with("llvmpipe") && on_vk.starts_with("llvmpipe");
        let (most, allowed) = if one_rasteriser { (4, 0) } else { (32, gl.len() / 100) };
        let apart = gl.iter().zip(&vk).filter(|(a, b)| a.abs_diff(**b) > most).count();
        assert_result!(apart <= allowed, "{apart} channels differ by more than {most}");
    }
}
