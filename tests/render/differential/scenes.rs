//! Odd but legal scenes, which both backends must draw alike.
//!
//! Every edge lies between pixels, and every rectangle has a depth of its own, so neither
//! specification leaves room to differ in coverage. Only the rounding of blends may differ.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use lockstride::*;

use super::{part, pick, seeds, texels};
use crate::fixtures::COMPARISONS;
use crate::harness::*;

/// Well above the rounding of a few blends, and well below the quarters that colours are made of.
const TOLERANCE: f32 = 0.04;

/// In a scene: three passes of two pipelines of two draws.
const DRAWS: u32 = 12;

#[test]
fn backends_agree_on_single_instances() {
    on_both_devices(|gl, vk| search(gl, vk, 1));
}

#[test]
fn backends_agree_on_overlapping_instances() {
    on_both_devices(|gl, vk| search(gl, vk, 2));
}

#[test]
fn a_lost_draw_is_found() {
    on_both_devices(|gl, vk| {
        let mut lossy = (0..8).map(|seed| compare(gl, vk, seed, 1, [DRAWS, DRAWS - 1]));
        assert_result!(lossy.find_map(Result::transpose).transpose()?.is_some());
        Ok(())
    });
}

fn on_both_devices(body: impl FnOnce(&Device, &Device) -> Outcome) {
    run(Backend::Gl, DeviceDesc::default(), |gl| {
        run(Backend::Vulkan, DeviceDesc::default(), |vk| {
            let defeated = is_defeated_by(gl.adapter()) || is_defeated_by(vk.adapter());
            if defeated { Ok(()) } else { body(gl, vk) }
        });
        Ok(())
    });
}

fn search(gl: &Device, vk: &Device, instances: u32) -> Outcome {
    for seed in seeds(6) {
        let compare = |draws| compare(gl, vk, seed, instances, [draws; 2]);
        if let Some(difference) = compare(DRAWS)? {
            let earliest = (0..DRAWS).map(compare).find_map(Result::transpose).transpose()?;
            assert_result!(false, "seed {seed}: {}", earliest.unwrap_or(difference));
        }
    }
    Ok(())
}

/// The first difference and the steps to it, if each backend makes only so many of the draws.
fn compare(
    gl: &Device,
    vk: &Device,
    seed: u64,
    instances: u32,
    draws: [u32; 2],
) -> Result<Option<String>> {
    let support = |format| gl.format_support(format) & vk.format_support(format);
    let (on_gl, log) = Scene::play(gl, &support, seed, instances, draws[0])?;
    let (on_vk, _) = Scene::play(vk, &support, seed, instances, draws[1])?;
    for (index, ((format, on_gl), (_, on_vk))) in on_gl.iter().zip(&on_vk).enumerate() {
        let [on_gl, on_vk] = [on_gl, on_vk].map(|bytes| texels::decode(*format, bytes));
        for (at, (a, b)) in on_gl.iter().zip(&on_vk).enumerate() {
            // Float targets hold more than 1, and depths lie closer together than colours.
            let slack = if format.is_color() { TOLERANCE * a.value.abs().max(1.0) } else { 1e-4 };
            let agree = (a.value - b.value).abs() <= slack;
            if !agree {
                let (texel, a, b) = (at as u32 / format.channels(), a.value, b.value);
                let place = format!("texel {texel} of result {index}, a {format:?},");
                return Ok(Some(format!("{place} has {a} on OpenGL and {b} on Vulkan\n{log}")));
            }
        }
    }
    Ok(None)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable, Vertex)]
struct Corner {
    /// In pixels of the viewport, and then the depth.
    place: [f32; 3],
    color: [f32; 4],
}

#[derive(Clone, Copy, Debug, Block)]
struct Look {
    viewport: [f32; 2],
    /// Rows whose number has one of these bits are discarded.
    stripes: u32,
}

// Each instance lies a pixel further right, and a little deeper.
program! {
    struct Tiles {
        vertex: inline r"#version 450
            uniform vec2 viewport;
            in vec3 place;
            in vec4 color;
            flat out vec4 paint;
            void main() {
                vec3 at = place + vec3(1, 0, 1.0 / 2048) * gl_InstanceIndex;
                gl_Position = vec4(at.xy / viewport * vec2(2, -2) + vec2(-1, 1), at.z, 1);
                gl_PointSize = 1;
                paint = color;
            }",
        fragment: inline r"#version 450
            uniform uint stripes;
            flat in vec4 paint;
            layout(location = 0) out vec4 first;
            layout(location = 1) out vec4 second;
            layout(location = 2) out vec4 third;
            void main() {
                if ((uint(gl_FragCoord.y) & stripes) != 0) discard;
                first = gl_FrontFacing ? paint : paint.gbar;
                second = 1 - paint;
                third = paint.abgr;
            }",
        input: Corner,
        push: Look,
    }
}

/// The texels of a texture's first mip, with their format.
type Texels = (Format, Vec<u8>);

struct Scene<'a> {
    device: &'a Device,
    rng: Rng,
    size: [u32; 2],
    /// Of each draw.
    instances: u32,
    /// The depths that no rectangle has yet, in 256ths.
    depths: Vec<u8>,
    log: String,
    /// Later draws are left out.
    draws_left: u32,
}

/// A view to draw to, the texture that it is part of, and where it is resolved to.
struct Target {
    view: Texture,
    whole: Texture,
    resolve: Option<Texture>,
}

impl Scene<'_> {
    /// Draws the scene of a seed, and returns all its textures' texels and its steps.
    fn play(
        device: &Device,
        support: &dyn Fn(Format) -> FormatSupport,
        seed: u64,
        instances: u32,
        draws_left: u32,
    ) -> Result<(Vec<Texels>, String)> {
        use Format::*;
        let mut rng = Rng::with_seed(2 * seed + u64::from(instances));
        let (size, mut depths) = ([(); 2].map(|()| rng.u32(1..=20)), Vec::from_iter(1..=255));
        rng.shuffle(&mut depths);
        let samples = pick(&mut rng, &[1, 1, 4]);
        let mut scene =
            Scene { device, rng, size, instances, depths, log: String::new(), draws_left };

        let mut target = |formats: &[Format], needed| {
            let able =
                |f: &Format| support(*f).contains(needed) && support(*f).has_samples(samples);
            let formats = Vec::from_iter(formats.iter().copied().filter(able));
            let format = pick(&mut scene.rng, &formats);
            scene.target(format, samples)
        };
        let colors =
            [Rgba8Unorm, Rgba8Srgb, Bgra8Unorm, Bgra8Srgb, R8Unorm, Rg16Float, Rgba16Float];
        let colors = (0..3).map(|_| target(&colors, FormatSupport::BLEND));
        let colors: Vec<_> = colors.collect::<Result<_>>()?;
        let depths = [Depth16Unorm, Depth32Float, Depth32FloatStencil8, Depth32FloatStencil8];
        let depth = target(&depths, FormatSupport::TARGET)?;

        let mut encoder = device.encoder();
        for _ in 0..3 {
            scene.pass(&mut encoder, &colors, &depth)?;
            if scene.rng.u8(..4) == 0 {
                device.submit(std::mem::replace(&mut encoder, device.encoder()))?;
            }
        }
        let mut reads = Vec::new();
        for Target { whole, .. } in colors.iter().chain([&depth]).filter(|t| t.whole.samples() == 1)
        {
            for mip in 0..whole.mip_count() {
                reads.push((whole.format(), encoder.read_region(whole, whole.region(mip))?));
            }
            if whole.format().has_stencil() {
                reads.push((Stencil8, encoder.read_texture(&depth.view.stencil()?)?));
            }
        }
        device.submit(encoder)?;
        let texels = reads.iter().map(|(format, read)| Ok((*format, read.wait(device)?)));
        Ok((texels.collect::<Result<_>>()?, scene.log))
    }

    fn note(&mut self, step: String) {
        if self.draws_left > 0 {
            self.log += &(step + "\n");
        }
    }

    /// One image of the scene's size, in some mip and layer of a texture of some shape.
    fn target(&mut self, format: Format, samples: u32) -> Result<Target> {
        let (rng, [width, height]) = (&mut self.rng, self.size);
        let multisampled = TextureDesc::target(format, self.size).samples(samples);
        if samples > 1 && !format.is_color() {
            let view = self.device.texture(&multisampled)?;
            return Ok(Target { whole: view.clone(), view, resolve: None });
        }
        let mip = rng.u32(..2);
        let flat = TextureDesc::target(format, [width << mip, height << mip]).mips(mip + 1);
        let desc = match rng.u32(..3) {
            0 => flat,
            1 if width == height => flat.cube(),
            _ => flat.array(rng.u32(1..4)),
        };
        let (whole, layer) = (self.device.texture(&desc)?, rng.u32(..desc.layers()));
        let shape = pick(rng, &[Dimension::D2, Dimension::D2Array]);
        let view = whole.view(shape, mip..=mip, layer..=layer)?;
        self.note(format!("a target of {samples} samples for {view:?}"));
        Ok(match samples {
            1 => Target { view, whole, resolve: None },
            _ => Target { view: self.device.texture(&multisampled)?, whole, resolve: Some(view) },
        })
    }

    fn pass(&mut self, encoder: &mut Encoder, colors: &[Target], depth: &Target) -> Result<()> {
        let mut colors = Vec::from_iter(colors);
        self.rng.shuffle(&mut colors);
        colors.truncate(self.rng.usize(..=3));
        let mut targets = Vec::new();
        for Target { view, resolve, .. } in &colors {
            let load = if self.rng.bool() { Load::Keep } else { Load::Color(self.color()) };
            targets.push(resolve.iter().fold(view.attach(load), Attachment::resolve));
        }
        let depth = match self.rng.u32(..4) {
            0 if depth.view.format().has_stencil() => depth.view.stencil()?,
            1 => depth.view.depth()?,
            _ => depth.view.clone(),
        };
        if colors.is_empty() || self.rng.u8(..4) > 0 {
            let clear = Load::DepthStencil(pick(&mut self.rng, &[1.0, 0.499]), self.rng.u8(..3));
            let load = pick(&mut self.rng, &[clear, clear, Load::Keep]);
            targets.insert(self.rng.usize(..=targets.len()), depth.attach(load));
        }
        self.note(format!("a pass on {targets:?}"));
        let mut pass = encoder.render(&targets)?;
        for _ in 0..2 {
            let state = self.state();
            let desc = PipelineDesc::new(pass.formats()).state(state);
            let pipeline = self.device.pipeline(Tiles, &desc)?;
            let mut bound = pass.bind(&pipeline)?;
            self.draw(&mut bound, &state)?;
            self.draw(&mut bound, &state)?;
        }
        Ok(())
    }

    /// Quarters, and now and then a value that only a float target keeps.
    fn color(&mut self) -> [f32; 4] {
        [(); 4].map(|()| pick(&mut self.rng, &[0.0, 0.25, 0.25, 0.5, 0.75, 0.75, 1.0, 1.25, -0.25]))
    }

    fn state(&mut self) -> PipelineState {
        use {StencilOp::*, Topology::*};
        let (rng, mut state) = (&mut self.rng, PipelineState::default());
        // Half of all tests pass everything, or little would be drawn.
        let compare =
            |rng: &mut Rng| if rng.bool() { Compare::Always } else { pick(rng, &COMPARISONS).0 };
        let face = |rng: &mut Rng| {
            let wrapping = [Invert, IncrementWrap, DecrementWrap];
            let ops = [[Keep, Zero, Replace], [Keep, IncrementClamp, DecrementClamp], wrapping];
            let [pass, fail, depth_fail] = [(); 3].map(|()| pick(rng, ops.as_flattened()));
            StencilFace { compare: compare(rng), pass, fail, depth_fail }
        };
        state.topology = pick(rng, &[Triangles, Triangles, TriangleStrip, TriangleFan, Points]);
        state.primitive_restart = matches!(state.topology, TriangleStrip | TriangleFan);
        state.cull = pick(rng, &[Cull::None, Cull::None, Cull::Front, Cull::Back]);
        state.front = pick(rng, &[Winding::CounterClockwise, Winding::Clockwise]);
        state.depth = Depth { compare: compare(rng), write: rng.bool() };
        if rng.bool() {
            let [read_mask, write_mask] = [(); 2].map(|()| pick(rng, &[0xFF, 0xFF, 0x81, 2, 0]));
            state.stencil = Stencil { front: face(rng), back: face(rng), read_mask, write_mask };
        }
        for target in 0..3 {
            let [color, alpha] = [(); 2].map(|()| equation(rng));
            state.blend[target] = (rng.u8(..3) > 0).then_some(Blend { color, alpha });
            if rng.u8(..3) == 0 {
                state.write_mask[target] = Channels::from_bits_truncate(rng.u8(..));
            }
        }
        self.note(format!("  a pipeline with {state:?}"));
        state
    }

    /// Changes some dynamic state, and draws up to three rectangles in one of the ways there are.
    fn draw(&mut self, bound: &mut Bound<Tiles>, state: &PipelineState) -> Result<()> {
        let [viewport, scissor] = [(); 2].map(|()| {
            let [x, y] = self.size.map(|side| part(&mut self.rng, side));
            let some = Rect::new([x.start, y.start], [x.end - x.start, y.end - y.start]);
            if self.rng.u8(..3) == 0 { some } else { Rect::new([0, 0], self.size) }
        });
        let (reference, constant) = (self.rng.u8(..3), self.color().map(|v| v.clamp(0.0, 1.0)));
        let stripes = pick(&mut self.rng, &[0, 0, 1, 2]);
        bound.viewport(viewport)?.scissor(scissor).stencil_reference(reference);
        bound.blend_constant(constant);
        bound.push(&Look { viewport: viewport.size.map(|side| side as f32), stripes })?;

        // The first corner and index are unused, so that nothing starts at zero.
        let (mut corners, mut indices, mut parts) = (vec![Corner::zeroed()], vec![0], Vec::new());
        let first_instance = self.rng.u32(..2);
        let instances = first_instance..first_instance + self.instances;
        let (indexed, base_vertex) = (self.rng.bool(), self.rng.i32(-3..=1));
        for _ in 0..self.rng.u32(1..=3) {
            let (first_corner, first_index) = (corners.len() as u32, indices.len() as u32);
            corners.extend(self.rectangle(state.topology, viewport.size));
            let own = first_corner..corners.len() as u32;
            indices.extend(own.clone().map(|corner| corner.wrapping_add_signed(-base_vertex)));
            indices.extend(state.primitive_restart.then_some(u32::MAX));
            parts.push(if indexed { first_index..indices.len() as u32 } else { own });
        }
        let (base_vertex, how) = (if indexed { base_vertex } else { 0 }, self.rng.u32(..3));
        let indices = match self.rng.u32(..3) {
            0 => self.narrowed(&indices, |index| index as u8)?,
            1 => self.narrowed(&indices, |index| index as u16)?,
            _ => self.narrowed(&indices, |index| index)?,
        };
        self.note(format!(
            "    draw {how}, in {viewport:?} and {scissor:?}, with {reference}, {constant:?} and \
             stripes {stripes}: {parts:?} of {:?} + {base_vertex}, {instances:?}, {corners:?}",
            indexed.then_some(indices.index_type())
        ));
        if self.draws_left == 0 {
            return Ok(());
        }
        self.draws_left -= 1;
        let corners = self.device.buffer(&corners)?;
        let mesh = Draw::indexed(&corners, indexed.then_some(&indices));
        match how {
            0 => {
                let part = |range| Part::new(range).instances(instances.clone());
                let parts = parts.into_iter().map(|range| part(range).base_vertex(base_vertex));
                bound.draw_many(mesh, parts)?;
            }
            1 if !indexed => {
                let args = Vec::from_iter(parts.iter().map(|part| DrawArgs {
                    vertex_count: part.len() as u32,
                    instance_count: instances.len() as u32,
                    first_vertex: part.start,
                    first_instance,
                }));
                bound.draw_indirect(&corners, &self.device.buffer(&args)?)?;
            }
            _ => {
                // With indices, one draw takes them all, across the restarts.
                let all = parts[0].start..parts[parts.len() - 1].end;
                for range in if indexed && how == 1 { vec![all] } else { parts } {
                    let draw = mesh.range(range).instances(instances.clone());
                    bound.draw(draw.base_vertex(base_vertex))?;
                }
            }
        }
        Ok(())
    }

    fn narrowed<I: Index>(&self, indices: &[u32], narrow: fn(u32) -> I) -> Result<IndexBuffer> {
        Ok(self.device.buffer(&Vec::from_iter(indices.iter().copied().map(narrow)))?.into())
    }

    /// The vertices of a rectangle that may be mirrored, empty, or partly outside the viewport.
    fn rectangle(&mut self, topology: Topology, viewport: [u32; 2]) -> Vec<Corner> {
        let color = self.color();
        let depth = f32::from(self.depths.pop().expect("there are enough")) / 256.0;
        let [[x0, x1], [y0, y1]] = viewport.map(|side| {
            let inside = part(&mut self.rng, side);
            let mut ends = [inside.start as i32 - self.rng.i32(0..2), inside.end as i32 + 1];
            self.rng.shuffle(&mut ends);
            ends.map(|end| end as f32)
        });
        let places = match topology {
            Topology::TriangleFan => vec![[x0, y0], [x1, y0], [x1, y1], [x0, y1]],
            Topology::TriangleStrip => vec![[x0, y0], [x1, y0], [x0, y1], [x1, y1]],
            Topology::Triangles => vec![[x0, y0], [x1, y0], [x0, y1], [x0, y1], [x1, y0], [x1, y1]],
            // At the centre of a pixel.
            _ => vec![viewport.map(|side| self.rng.u32(..side) as f32 + 0.5)],
        };
        places.into_iter().map(|[x, y]| Corner { place: [x, y, depth], color }).collect()
    }
}

fn equation(rng: &mut Rng) -> Equation {
    use {BlendOp::*, Factor::*};
    let factors = [
        [Zero, One],
        [Src, OneMinusSrc],
        [Dst, OneMinusDst],
        [SrcAlpha, OneMinusSrcAlpha],
        [DstAlpha, OneMinusDstAlpha],
        [Constant, OneMinusConstant],
        [SrcAlphaSaturated, One],
    ];
    let [src, dst] = [(); 2].map(|()| pick(rng, factors.as_flattened()));
    Equation { src, dst, op: pick(rng, &[Add, Add, Add, Subtract, ReverseSubtract, Min, Max]) }
}
