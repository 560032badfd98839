//! One material: what the engine gives every shader, and what a file gives this one.

use std::fs;
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};
use lockstride::runtime::{self, Source, Sources, Stage};
use lockstride::*;
use serde_json::Value as Json;

use crate::common::Watch;
use crate::common::shapes::ShapeVertex;

pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Block)]
pub(crate) struct View {
    pub(crate) view_projection: Mat4,
    pub(crate) eye: Vec3,
    pub(crate) time: f32,
}

#[derive(Bindings)]
pub(crate) struct Frame {
    pub(crate) view: Uniform<View>,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
#[vertex(instance)]
pub(crate) struct Placement {
    pub(crate) centre: Vec3,
}

/// The engine's half of every material is typed. The artist's half is whatever the shader says.
pub(crate) struct Surface;

impl Program for Surface {
    type Input = (ShapeVertex, Placement);
    type Push = DynamicBlock;
    type Bindings = (Frame, DynamicBindings);
}

pub(crate) struct Material {
    pub(crate) pipeline: Pipeline<Surface>,
    pub(crate) group: Group<DynamicBindings>,
    /// The shader's loose uniforms.
    pub(crate) uniforms: DynamicBlock,
    pub(crate) blocks: Vec<UniformBlock>,
    /// Each sampler's name, and its file.
    pub(crate) textures: Vec<(String, String)>,
}

pub(crate) struct UniformBlock {
    pub(crate) name: String,
    pub(crate) values: DynamicBlock,
    buffer: Buffer<u8>,
}

impl Material {
    /// Adds each file that it reads to `watch`, even if it then fails.
    pub(crate) fn load(
        loader: &Loader,
        formats: TargetFormats,
        path: &Path,
        watch: &mut Watch,
    ) -> Result<Self, Failure> {
        watch.add(path);
        let (folder, name) =
            (path.with_file_name(""), path.file_stem().unwrap_or_default().to_string_lossy());
        let file: Json =
            serde_json::from_str(fs::read_to_string(path)?.trim_start_matches('\u{feff}'))?;
        let shader = folder.join(file["shader"].as_str().ok_or("it names no \"shader\"")?);
        watch.add(&shader);
        let sources = Sources::new(&*name)
            .stage(Stage::Vertex, Source::Inline(include_str!("surface.vert").into()))
            .stage(Stage::Fragment, Source::file(shader));
        let program = runtime::compile::<Surface>(&sources);
        let files = program.as_ref().map_or_else(runtime::Error::files, runtime::Loaded::files);
        files.iter().for_each(|file| watch.add(file));
        let pipeline = loader.pipeline(program?, &PipelineDesc::new(formats).cull(Cull::Back))?;

        let (mut uniforms, mut bindings) = (pipeline.push_data(), pipeline.bindings().label(&name));
        fill(&mut uniforms, "", &file["uniforms"])?;
        let mut textures = Vec::new();
        for (name, image) in file["textures"].as_object().into_iter().flatten() {
            let image = image.as_str().ok_or_else(|| format!("texture `{name}` must be a path"))?;
            watch.add(&folder.join(image));
            let texture =
                load_texture(loader, &folder.join(image)).map_err(|e| format!("{image}: {e}"))?;
            let sampler = loader.sampler(&SamplerDesc::LINEAR.wrap(Wrap::Repeat).label(name))?;
            bindings.set(name, (&texture, &sampler))?;
            textures.push((name.clone(), image.into()));
        }
        let mut blocks = Vec::new();
        for (name, given) in file["blocks"].as_object().into_iter().flatten() {
            let mut values = bindings.block(name)?;
            fill(&mut values, "", given)?;
            let buffer = loader.buffer(BufferDesc::new(values.bytes()).label(name))?;
            bindings.set(name, &buffer)?;
            blocks.push(UniformBlock { name: name.clone(), values, buffer });
        }
        Ok(Self { group: loader.group(&bindings)?, pipeline, uniforms, blocks, textures })
    }

    /// Sends the GPU what the panel has made of the blocks.
    pub(crate) fn upload(&self, encoder: &mut Encoder) -> Result<()> {
        self.blocks
            .iter()
            .try_for_each(|block| encoder.write_buffer(&block.buffer, block.values.bytes()))
    }
}

/// Sets the value at `path` from JSON of the same shape.
fn fill(block: &mut DynamicBlock, path: &str, given: &Json) -> Result<(), Failure> {
    let number = |json: &Json| json.as_f64().or(json.as_bool().map(f64::from));
    let numbers = match given {
        Json::Null => return Ok(()),
        Json::Object(members) => {
            let dot = if path.is_empty() { "" } else { "." };
            return members
                .iter()
                .try_for_each(|(name, value)| fill(block, &format!("{path}{dot}{name}"), value));
        }
        Json::Array(items) if items.iter().any(|item| item.is_object() || item.is_array()) => {
            return (0..)
                .zip(items)
                .try_for_each(|(at, item)| fill(block, &format!("{path}[{at}]"), item));
        }
        Json::Array(items) => items.iter().map(number).collect(),
        one => number(one).map(|number| vec![number]),
    };
    block.set_numbers(path, &numbers.ok_or_else(|| format!("`{path}` must be numbers"))?)?;
    Ok(())
}

fn load_texture(loader: &Loader, path: &Path) -> Result<Texture, Failure> {
    let image = image::load_from_memory(&fs::read(path)?)?.into_rgba8();
    let desc = TextureDesc::sampled(Format::Rgba8Srgb, image.dimensions().into()).all_mips();
    Ok(loader.texture_with(&desc, &image)?)
}
