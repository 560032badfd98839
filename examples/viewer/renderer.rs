//! The passes: a shadow map, the lit scene in multisampled HDR, and tone mapping.

use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec3, vec3};
use lockstride::{
    Border, Buffer, Compare, Depth, Device, Draw, Encoder, Format, Group, Load, Pipeline,
    PipelineDesc, Result, Sampler2D, SamplerDesc, TargetFormats, Texture, TextureDesc, Uniform,
    Usage,
};

use crate::camera::Camera;
use crate::meshes::{self, Object, Passes};
use crate::model::Model;
use crate::programs::{Backdrop, Frame, FrameBindings, ToneMap, ToneMapBindings};

const HDR: Format = Format::Rgba16Float;
const DEPTH: Format = Format::Depth32Float;
/// Both APIs promise this many.
const SAMPLES: u32 = 4;
const SHADOW_MAP_SIZE: [u32; 2] = [2048; 2];
/// Towards the sun.
const SUN: Vec3 = vec3(-0.36, 0.8, 0.48);

pub(crate) struct Renderer {
    /// Those that blend come last.
    objects: Vec<Object>,
    ground: f32,
    world_to_light: Mat4,
    frame: Buffer<Frame>,
    frame_group: Group<FrameBindings>,
    backdrop: Pipeline<Backdrop>,
    tone_map: Pipeline<ToneMap>,
    targets: Option<Targets>,
}

/// What has the size of the picture.
struct Targets {
    color: Texture,
    depth: Texture,
    resolved: Texture,
    resolved_group: Group<ToneMapBindings>,
}

impl Renderer {
    pub(crate) fn new(
        device: &Device,
        formats: TargetFormats,
        model: &Model,
    ) -> anyhow::Result<Self> {
        // Scaled into the unit sphere, every model suits the same camera, light and biases.
        let (center, radius) = model.sphere();
        anyhow::ensure!(radius.is_finite(), "the model is too large for 32-bit floats");
        let scale = if radius.is_normal() { radius.recip() } else { 1.0 };
        let fit = Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_translation(-center);

        let shadow_map = TextureDesc::target(DEPTH, SHADOW_MAP_SIZE).also(Usage::SAMPLED);
        let shadow_map = device.texture(&shadow_map.label("shadow map"))?;
        let lit = TargetFormats::new([HDR, DEPTH]).with_samples(SAMPLES);
        let passes = Passes { shadow: shadow_map.formats(), lit };
        let mut objects = meshes::upload(device, model, fit, passes)?;
        objects.sort_by_key(|object| object.blends);

        // Neither the sun nor the model moves, so the shadow map is drawn once.
        let world_to_light = directx::orthographic(-1.02, 1.02, -1.02, 1.02, -1.02, 1.02)
            * view::look_to_mat4(Vec3::ZERO, -SUN, Vec3::Y);
        let mut encoder = device.encoder();
        let mut pass = encoder.render(shadow_map.clear_depth(1.0))?;
        objects.iter().try_for_each(|object| object.cast_shadow(&mut pass, world_to_light))?;
        drop(pass);
        device.submit(encoder)?;

        let frame = device.buffer(lockstride::BufferDesc::zeroed(1).label("frame"))?;
        let compare = SamplerDesc::LINEAR.border(Border::White).compare(Compare::LessOrEqual);
        let shadow_map = Sampler2D::new(&shadow_map, &device.sampler(&compare)?);
        Ok(Self {
            objects,
            ground: (model.bounds().min.y - center.y) * scale,
            world_to_light,
            frame_group: device
                .group(&FrameBindings { frame: Uniform::new(&frame), shadow_map })?,
            frame,
            backdrop: device.pipeline(Backdrop, &PipelineDesc::new(lit).depth(Depth::OFF))?,
            tone_map: device.pipeline(ToneMap, &PipelineDesc::new(formats))?,
            targets: None,
        })
    }

    pub(crate) fn draw(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        target: &Texture,
        Camera { eye, world_to_clip }: Camera,
    ) -> Result<()> {
        let targets = match self.targets.take() {
            Some(targets) if targets.color.size() == target.size() => targets,
            _ => Targets::new(device, target.size())?,
        };
        let Targets { color, depth, resolved, resolved_group } = self.targets.insert(targets);
        let frame = Frame {
            world_to_clip,
            clip_to_world: world_to_clip.inverse(),
            world_to_light: self.world_to_light,
            eye,
            ground: self.ground,
            sun: SUN,
            _pad: 0.0,
        };
        encoder.write_buffer(&self.frame, &[frame])?;

        let opaque = self.objects.partition_point(|object| !object.blends);
        let distance = |object: &Object| object.center.distance_squared(eye);
        self.objects[opaque..].sort_by(|a, b| distance(b).total_cmp(&distance(a)));

        let color = color.attach(Load::Discard).resolve(resolved).discard();
        let mut pass = encoder.render([color, depth.clear_depth(0.0).discard()])?;
        pass.bind(&self.backdrop)?.group(&self.frame_group)?.draw(Draw::count(3))?;
        self.objects.iter().try_for_each(|object| object.draw(&mut pass, &self.frame_group))?;
        drop(pass);

        let mut pass = encoder.render(target.attach(Load::Discard))?;
        pass.bind(&self.tone_map)?.group(resolved_group)?.draw(Draw::count(3))?;
        Ok(())
    }
}

impl Targets {
    fn new(device: &Device, size: [u32; 2]) -> Result<Self> {
        let [color, depth] = [HDR, DEPTH].map(|format| TextureDesc::target(format, size));
        let resolved = device.texture(&color.also(Usage::SAMPLED).label("resolved radiance"))?;
        let radiance = Sampler2D::new(&resolved, &device.sampler(&SamplerDesc::NEAREST)?);
        Ok(Self {
            color: device.texture(&color.samples(SAMPLES).label("radiance"))?,
            depth: device.texture(&depth.samples(SAMPLES).label("depth"))?,
            resolved_group: device.group(&ToneMapBindings { radiance })?,
            resolved,
        })
    }
}
