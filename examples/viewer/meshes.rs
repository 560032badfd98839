//! A model's primitives on the GPU, with a pair of pipelines for each vertex layout and state.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::Context;
use glam::{Mat3, Mat4, Vec3};
use lockstride::driver::shader::Primitive as Shape;
use lockstride::{
    Attribute, Blend, Buffer, Compare, Cull, Depth, DepthBias, Device, Draw, Group, IndexBuffer,
    Layout, Pass, Pipeline, PipelineDesc, Result, TargetFormats, Topology, VertexFormat, Winding,
};

use crate::materials;
use crate::model::{Alpha, INPUTS, Instance, Model, Stream};
use crate::programs::{Caster, CasterPlacement, FrameBindings, Lit, MaterialBindings, Placement};

/// One primitive in one place.
pub(crate) struct Object {
    streams: Vec<Buffer<u8>>,
    indices: Option<IndexBuffer>,
    material: Group<MaterialBindings>,
    pipelines: (Pipeline<Caster>, Pipeline<Lit>),
    placement: Placement,
    pub(crate) center: Vec3,
    pub(crate) blends: bool,
}

/// Everything that sets one pair of pipelines apart from another.
#[derive(PartialEq, Eq, Hash)]
struct Variant {
    streams: Vec<(&'static str, u32, VertexFormat)>,
    topology: Topology,
    double_sided: bool,
    mirrored: bool,
    blends: bool,
}

/// The formats of the two passes that objects are drawn in.
#[derive(Clone, Copy)]
pub(crate) struct Passes {
    pub(crate) shadow: TargetFormats,
    pub(crate) lit: TargetFormats,
}

/// Uploads every instance, moved by `fit`.
pub(crate) fn upload(
    device: &Device,
    model: &Model,
    fit: Mat4,
    passes: Passes,
) -> anyhow::Result<Vec<Object>> {
    let materials = materials::upload(device, model)?;
    let buffers = model.buffers.iter().map(|bytes| device.buffer(bytes));
    let buffers: Vec<_> = buffers.collect::<Result<_>>()?;
    let slice = |stream: &Stream| buffers[stream.buffer].slice(stream.bytes.clone());
    let mut variants = HashMap::new();

    let mut object = |instance: &Instance| -> Result<Object> {
        let (primitive, transform) =
            (&model.primitives[instance.primitive], fit * instance.transform);
        let material = &model.materials[primitive.material];
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(transform);
        let (mirrored, blends) = (x.cross(y).dot(z) < 0.0, material.alpha == Alpha::Blend);
        let streams = primitive.streams.iter().map(|(input, it)| (*input, it.stride, it.format));
        let (topology, double_sided) = (primitive.topology, material.double_sided);
        let variant =
            Variant { streams: streams.collect(), topology, double_sided, mirrored, blends };
        let pipelines = match variants.entry(variant) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let pipelines = entry.key().pipelines(device, passes)?;
                entry.insert(pipelines)
            }
        };
        let handedness = if mirrored { -1.0 } else { 1.0 };
        let indices = primitive.indices.as_ref();
        Ok(Object {
            streams: primitive.streams.iter().map(|(_, it)| slice(it)).collect::<Result<_>>()?,
            indices: indices
                .map(|(it, width)| IndexBuffer::new(&slice(it)?, *width))
                .transpose()?,
            material: materials[primitive.material].clone(),
            pipelines: pipelines.clone(),
            placement: Placement {
                model_to_world: transform,
                // Unlike the inverse transpose, this exists for a transform that flattens.
                normal_to_world: Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness,
                handedness,
                triangles: topology.primitive() == Some(Shape::Triangles),
            },
            center: transform.transform_point3(primitive.bounds.center()),
            blends,
        })
    };
    let label = |instance: &Instance| model.primitives[instance.primitive].label.clone();
    model.instances.iter().map(|it| object(it).with_context(|| label(it))).collect()
}

impl Variant {
    fn pipelines(
        &self,
        device: &Device,
        passes: Passes,
    ) -> Result<(Pipeline<Caster>, Pipeline<Lit>)> {
        let attributes =
            self.streams.iter().map(|&(input, _, format)| [Attribute::new(input, 0, format)]);
        let attributes = Vec::from_iter(attributes);
        let layouts = self.streams.iter().zip(&attributes);
        let layouts =
            Vec::from_iter(layouts.map(|(&(input, stride, _), it)| Layout::new(input, stride, it)));
        let desc = |formats| {
            PipelineDesc::new(formats).streams(&layouts).defaults(&INPUTS).topology(self.topology)
        };
        let caster = desc(passes.shadow).depth_bias(DepthBias { slope: 2.0, ..Default::default() });
        let lit = desc(passes.lit)
            .cull(if self.double_sided { Cull::None } else { Cull::Back })
            .front(if self.mirrored { Winding::Clockwise } else { Winding::CounterClockwise })
            .depth(Depth { compare: Compare::GreaterOrEqual, write: !self.blends });
        let lit = if self.blends { lit.blend(Blend::ALPHA) } else { lit };
        Ok((device.pipeline(Caster, &caster)?, device.pipeline(Lit, &lit)?))
    }
}

impl Object {
    pub(crate) fn cast_shadow(&self, pass: &mut Pass<'_>, world_to_light: Mat4) -> Result<()> {
        let model_to_light = world_to_light * self.placement.model_to_world;
        pass.bind(&self.pipelines.0)?
            .group(&self.material)?
            .push(&CasterPlacement { model_to_light })?
            .draw(Draw::indexed(&self.streams, &self.indices))?;
        Ok(())
    }

    pub(crate) fn draw(&self, pass: &mut Pass<'_>, frame: &Group<FrameBindings>) -> Result<()> {
        pass.bind(&self.pipelines.1)?
            .group(frame)?
            .group(&self.material)?
            .push(&self.placement)?
            .draw(Draw::indexed(&self.streams, &self.indices))?;
        Ok(())
    }
}
