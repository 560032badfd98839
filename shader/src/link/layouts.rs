//! The layout qualifiers of geometry, tessellation and compute stages.

use lockstride_types::shader::{Geometry, Primitive, Tessellation, Workgroup};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, StorageClass};

use super::Unit;

/// The primitive of the first of these modes that the stage has, or else triangles.
fn primitive(unit: &Unit, modes: &[(ExecutionMode, Primitive)]) -> Primitive {
    let found = modes.iter().find(|(mode, _)| unit.module.mode(*mode).is_some());
    found.map_or(Primitive::Triangles, |&(_, primitive)| primitive)
}

fn argument(unit: &Unit, mode: ExecutionMode) -> Option<u32> {
    unit.module.mode(mode)?.first().copied()
}

/// `components` are those of the outputs that the user declared.
pub(super) fn geometry(unit: &Unit, components: u32) -> Geometry {
    use BuiltIn::*;
    let inputs = [
        (ExecutionMode::InputPoints, Primitive::Points),
        (ExecutionMode::InputLines, Primitive::Lines),
        (ExecutionMode::InputLinesAdjacency, Primitive::LinesAdjacency),
        (ExecutionMode::InputTrianglesAdjacency, Primitive::TrianglesAdjacency),
    ];
    let outputs = [
        (ExecutionMode::OutputPoints, Primitive::Points),
        (ExecutionMode::OutputLineStrip, Primitive::Lines),
    ];
    let built_ins =
        [Position, PointSize, ClipDistance, CullDistance, PrimitiveId, Layer, ViewportIndex];
    let written = built_ins.into_iter().map(|built_in| unit.written(built_in));
    Geometry {
        input: primitive(unit, &inputs),
        output: primitive(unit, &outputs),
        max_vertices: argument(unit, ExecutionMode::OutputVertices).unwrap_or(0),
        invocations: argument(unit, ExecutionMode::Invocations).unwrap_or(1),
        output_components: written.fold(components, u32::saturating_add),
    }
}

pub(super) fn tessellation(control: &Unit, evaluation: &Unit) -> Tessellation {
    let outputs = [
        (ExecutionMode::PointMode, Primitive::Points),
        (ExecutionMode::Isolines, Primitive::Lines),
    ];
    Tessellation {
        patch_vertices: argument(control, ExecutionMode::OutputVertices).unwrap_or(0),
        output: primitive(evaluation, &outputs),
        // `survey` counts these in the finished code.
        patch_components: 0,
        total_components: 0,
    }
}

pub(super) fn workgroup(unit: &Unit) -> Workgroup {
    let module = &unit.module;
    let size = module.mode(ExecutionMode::LocalSize).and_then(|size| size.try_into().ok());
    let id =
        |axis| module.value(module.operand(module.workgroup_size()?, axis), Decoration::SpecId);
    let shared = unit.variables(&[StorageClass::Workgroup]).into_iter();
    Workgroup {
        size: size.unwrap_or([1; 3]),
        size_ids: [0, 1, 2].map(id),
        shared_bytes: shared
            .map(|variable| unit.type_of(variable).std430_size())
            .fold(0, u32::saturating_add),
    }
}
