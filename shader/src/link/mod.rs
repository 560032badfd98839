//! From compiled stages to a program.

mod attributes;
mod constants;
mod defaults;
mod describe;
mod layouts;
mod portable;
mod push;
mod resources;
mod sizes;
mod textures;
mod unit;
mod varyings;

use bumpalo::Bump;
use describe::View;
use lockstride_types::shader::{Code, Interface, Recipe, Shader, Stage, Type, survey};
pub(crate) use portable::VULKAN_ONLY;
use rspirv::spirv::{BuiltIn, StorageClass};
pub(crate) use unit::Unit;
use varyings::Traffic;

use crate::error::Mistakes;
use crate::gl;

/// `units` make a legal pipeline, and are in its order.
pub(crate) fn link<'a>(
    name: &'a str,
    mut units: Vec<Unit>,
    arena: &'a Bump,
    mistakes: &mut Mistakes,
) -> Option<Shader<'a>> {
    units.iter().for_each(|unit| portable::check(unit, mistakes));
    mistakes.none()?;
    let sizes = sizes::link(&units, arena, mistakes);
    mistakes.none()?;
    units.iter_mut().for_each(|unit| unit.module.fix_interface_array_lengths());

    let (mut inputs, mut outputs, mut traffic) = (&[][..], &[][..], Vec::new());
    let mut rest = &mut units[..];
    while let Some((unit, later)) = rest.split_first_mut() {
        if unit.stage == Stage::Vertex {
            inputs = attributes::inputs(unit, arena, mistakes);
        }
        match unit.stage {
            Stage::Fragment => outputs = attributes::outputs(unit, arena, mistakes),
            Stage::Compute => {}
            _ => traffic.push(varyings::link(unit, later.first_mut(), mistakes)),
        }
        rest = later;
    }
    let facts = facts(&units, &traffic, mistakes);
    let size_ids = facts.workgroup.map(|workgroup| workgroup.size_ids).unwrap_or_default();
    let constants = constants::link(&units, size_ids, arena, mistakes);
    let mut blocks = blocks(&units, arena);
    let resources = resources::link(&mut units, arena);
    let push_binding = resources.len() as u32;
    let push = push::link(&mut units, push_binding, mistakes);
    mistakes.none()?;
    blocks.extend(push.whole(arena));

    let before_raster = traffic.len();
    let mut stages = Vec::new();
    for (index, mut unit) in units.into_iter().enumerate() {
        let flip = index + 1 == before_raster && unit.written(BuiltIn::Position) > 0;
        let glsl = gl::translate(&unit, push_binding, flip, stages.last());
        let glsl =
            glsl.map_err(|why| mistakes.add(unit.stage, format!("{}: {why}", unit.file))).ok()?;
        if before_raster > 1 {
            unit.module.split_built_in_blocks();
        }
        let words = unit.module.assemble().into_iter().map(u32::to_le_bytes);
        let (spirv, glsl) =
            (arena.alloc_slice_fill_iter(words).as_flattened(), arena.alloc_str(&glsl));
        stages.push(Code { stage: unit.stage, spirv, glsl, patches: &[] });
    }
    let push = push.describe(arena);
    let shader = Shader {
        name,
        stages: arena.alloc_slice_copy(&stages),
        interface: Interface { inputs, outputs, resources, push, constants, sizes, ..facts },
        blocks: arena.alloc_slice_copy(&blocks),
        recipe: Recipe::NONE,
    };
    survey(shader, arena).map_err(|why| mistakes.add(None, format!("`{name}`: {why}"))).ok()
}

/// The blocks that each stage declares and uses. Call it before they are merged.
fn blocks<'a>(units: &[Unit], arena: &'a Bump) -> Vec<Type<'a>> {
    use StorageClass::{PushConstant, StorageBuffer, Uniform};
    let mut blocks = Vec::new();
    for unit in units {
        let variables = unit.variables(&[Uniform, StorageBuffer, PushConstant]).into_iter();
        for variable in variables.filter(|&variable| !unit.holds_loose_uniforms(variable)) {
            let ty = unit.type_of(variable);
            let block =
                View::whole(ty.innermost(), variable.class == Uniform).ty(ty.innermost(), arena);
            if !blocks.contains(&block) {
                blocks.push(block);
            }
        }
    }
    blocks
}

/// The parts of the interface that are not lists. `traffic` is what each stage passes on.
fn facts(units: &[Unit], traffic: &[Traffic], mistakes: &mut Mistakes) -> Interface<'static> {
    let stage = |stage| units.iter().find(|unit| unit.stage == stage);
    let reads = |built_in| units[0].built_in(StorageClass::Input, built_in).is_some();
    let last_before_raster = units.iter().zip(traffic).next_back();
    let written = |built_in| last_before_raster.map_or(0, |(unit, _)| unit.written(built_in));

    let geometry = last_before_raster.filter(|(unit, _)| unit.stage == Stage::Geometry);
    let geometry =
        geometry.map(|(unit, traffic)| (unit, layouts::geometry(unit, traffic.components)));
    let tessellation = stage(Stage::TessControl).zip(stage(Stage::TessEval));
    let tessellation =
        tessellation.map(|(control, unit)| (unit, layouts::tessellation(control, unit)));
    if let Some(((unit, geometry), (evaluation, tessellation))) = geometry.zip(tessellation)
        && geometry.input != tessellation.output
    {
        let text = format!(
            "{}: the geometry stage takes {:?}, but the tessellation evaluation stage, {}, \
             makes {:?}",
            unit.file, geometry.input, evaluation.file, tessellation.output
        );
        mistakes.add(Stage::Geometry, text);
    }

    Interface {
        geometry: geometry.map(|(_, geometry)| geometry),
        tessellation: tessellation.map(|(_, tessellation)| tessellation),
        workgroup: stage(Stage::Compute).map(layouts::workgroup),
        varying_locations: traffic.iter().map(|traffic| traffic.locations).max().unwrap_or(0),
        writes_point_size: written(BuiltIn::PointSize) > 0,
        clip_distances: written(BuiltIn::ClipDistance),
        reads_draw_id: reads(BuiltIn::DrawIndex),
        reads_primitive_id: units
            .iter()
            .any(|unit| unit.built_in(StorageClass::Input, BuiltIn::PrimitiveId).is_some()),
        reads_base_vertex: reads(BuiltIn::BaseVertex),
        ..Interface::NONE
    }
}
