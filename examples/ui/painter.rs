//! An egui painter, written as a library would be: it draws into a pass that it did not begin.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use egui::epaint::{ImageDelta, Primitive};
use egui::{ClippedPrimitive, ImageData, TextureFilter, TextureId, TextureWrapMode, TexturesDelta};
use lockstride::*;

/// The bytes of an `egui::epaint::Vertex`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
struct UiVertex {
    position: [f32; 2],
    uv: [f32; 2],
    #[vertex(normalized)]
    colour: [u8; 4],
}

#[derive(Clone, Copy, Block)]
struct Screen {
    size_in_points: [f32; 2],
    encodes_srgb: bool,
}

#[derive(Bindings)]
struct Picture {
    image: Sampler2D,
}

program! {
    struct Shaders {
        vertex: "examples/ui/egui.vert",
        fragment: "examples/ui/egui.frag",
        input: UiVertex,
        push: Screen,
        bindings: Picture,
    }
}

pub(crate) struct Painter {
    pipeline: Pipeline<Shaders>,
    textures: HashMap<TextureId, (Texture, Group<Picture>)>,
    /// What egui frees once the frame in hand is painted.
    expiring: Vec<TextureId>,
}

impl Painter {
    /// A painter for passes with these formats. egui's blending is made for a plain target.
    pub(crate) fn new(device: &Device, formats: TargetFormats) -> Result<Self> {
        let desc = PipelineDesc::new(formats).blend(Blend::PREMULTIPLIED).depth(Depth::OFF);
        let pipeline = device.pipeline(Shaders, &desc.label("egui"))?;
        Ok(Self { pipeline, textures: HashMap::new(), expiring: Vec::new() })
    }

    /// Applies a frame's changes to textures. Call it before the pass begins.
    pub(crate) fn update(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        mut changes: TexturesDelta,
    ) -> Result<()> {
        for id in std::mem::replace(&mut self.expiring, changes.free.drain().collect()) {
            self.textures.remove(&id);
        }
        for (id, deltas) in changes.set.drain() {
            deltas.iter().try_for_each(|delta| self.write(device, encoder, id, delta))?;
        }
        Ok(())
    }

    fn write(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        id: TextureId,
        delta: &ImageDelta,
    ) -> Result<()> {
        let ImageData::Color(image) = &delta.image;
        let size = delta.image.resolution().map(|side| side as u32);
        if let Some(origin) = delta.pos {
            let region = Region::new(origin.map(|start| start as u32), size);
            let (texture, _) = self.texture(id)?;
            encoder.write_region(texture, region, image.pixels())?;
            return encoder.generate_mips(texture);
        }
        let desc = TextureDesc::sampled(Format::Rgba8Unorm, size).label("egui");
        let desc = if delta.options.mipmap_mode.is_some() { desc.all_mips() } else { desc };
        let texture = device.texture_with(&desc, image.pixels())?;
        let image = Sampler2D::new(&texture, &device.sampler(&sampler(delta.options))?);
        self.textures.insert(id, (texture, device.group(&Picture { image })?));
        Ok(())
    }

    /// Draws over what `pass` holds. The caller's next pipeline does not see its scissors.
    pub(crate) fn paint(
        &self,
        pass: &mut Pass<'_>,
        primitives: &[ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<()> {
        let screen = Screen {
            size_in_points: pass.size().map(|side| side as f32 / pixels_per_point),
            encodes_srgb: pass.formats().colors().any(Format::is_srgb),
        };
        let pixel = |at: egui::Pos2| [at.x, at.y].map(|x| (x * pixels_per_point).round() as u32);
        let mut bound = pass.bind(&self.pipeline)?;
        bound.push(&screen)?;
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else {
                return Err(Error::new(ErrorKind::Unsupported, "this painter runs no callbacks"));
            };
            let (min, max) = (pixel(clip_rect.min), pixel(clip_rect.max));
            let vertices = bound.transient::<UiVertex>(bytemuck::cast_slice(&mesh.vertices))?;
            let indices = bound.transient(&mesh.indices)?;
            bound
                .scissor(Rect::new(min, [0, 1].map(|axis| max[axis].saturating_sub(min[axis]))))
                .group(&self.texture(mesh.texture_id)?.1)?
                .draw(Draw::indexed(vertices, indices))?;
        }
        Ok(())
    }

    fn texture(&self, id: TextureId) -> Result<&(Texture, Group<Picture>)> {
        let missing = || Error::new(ErrorKind::Missing, format_args!("egui never sent {id:?}"));
        self.textures.get(&id).ok_or_else(missing)
    }
}

fn sampler(options: egui::TextureOptions) -> SamplerDesc {
    let filter = |filter| match filter {
        TextureFilter::Nearest => Filter::Nearest,
        TextureFilter::Linear => Filter::Linear,
    };
    let mut desc = SamplerDesc::LINEAR.wrap(match options.wrap_mode {
        TextureWrapMode::ClampToEdge => Wrap::Clamp,
        TextureWrapMode::Repeat => Wrap::Repeat,
        TextureWrapMode::MirroredRepeat => Wrap::Mirror,
    });
    desc.magnify = filter(options.magnification);
    desc.minify = filter(options.minification);
    desc.mip = options.mipmap_mode.map_or(Filter::Nearest, filter);
    desc
}
