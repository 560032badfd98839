//! Making a pipeline: match the program with its Rust side, check both against the device, and have
//! the backend build it.

use std::any::TypeId;
use std::cell::LazyCell;
use std::sync::Arc;

use lockstride_types::matching::{Signature, Slot, link};
use lockstride_types::shader::{ResourceKind, Route, Shader};
use lockstride_types::{DynamicBlock, GroupLayout, Result, Step, as_declared};

use super::check::Check;
use super::push::{PushPlan, PushRoute};
use super::raw::{Kind, RawPipeline, Set};
use crate::bindings::{Layouts, Reflected, SetLayout, check_bound, check_stages};
use crate::desc::{PipelineDesc, Topology};
use crate::driver::{Factory, Graphics, PipelineInfo};
use crate::error::{Label, ensure, error, within};
use crate::resource::BufferDesc;
use crate::store::Shared;
use crate::sync::{Access, Accesses};
use crate::work::Supplies;

/// A program's types, without type parameters.
pub(super) struct RustSide {
    pub(super) signature: Signature<'static>,
    pub(super) groups: &'static [TypeId],
    pub(super) push_size: usize,
}

pub(super) fn build(
    supplies: &Supplies,
    layouts: &Layouts,
    shader: &Shader<'_>,
    types: &RustSide,
    desc: &PipelineDesc<'_>,
) -> Result<RawPipeline> {
    let (shared, signature) = (supplies.shared(), types.signature);
    let name = if desc.label.is_empty() { shader.name } else { desc.label };
    let (label, interface) = (Label::new(&"pipeline", name), &shader.interface);
    let check = Check { info: shared.info(), interface, label: &label };

    let typed_twice = signature.streams.is_some() && !desc.streams.is_empty();
    ensure!(!typed_twice, Mismatch, "{label} was given streams, but its `input` is not `dynamic`");
    let streams = signature.streams.unwrap_or(desc.streams);
    check.streams(streams)?;
    let defaults = Vec::from_iter(desc.defaults.iter().map(|&(name, _)| name));
    let whole = Signature { streams: Some(streams), defaults: &defaults, ..signature };
    let links = link(interface, &whole).map_err(|mismatch| error!(Mismatch, "{mismatch}"))?;

    let declared = LazyCell::new(|| as_declared(shader));
    let reflect = |resources| Reflected::new(shared, layouts, (*declared).clone(), resources);
    let reflected = links.dynamic.map(reflect).transpose()?.map(Arc::new);
    let (sets, groups) = sets(shared, layouts, types, reflected.as_deref())?;
    let count = sets.len() + usize::from(interface.push.route == Route::Uniform);
    within!(shared.limits(), max_groups, count, "the number of groups of {label}");
    check_stages(shader, shared.limits(), name)?;
    let accesses = Arc::new(accesses(shader, &links.resources, &groups));
    let mut slots = links.resources;
    let narrowed = narrow(shared, layouts, &groups, &mut slots, name)?;
    let native = if narrowed.is_empty() {
        Vec::from_iter(sets.iter().map(|set| &set.layout))
    } else {
        narrowed.iter().collect()
    };

    let constants = check.constants(desc.constants)?;
    let (kind, state) = match interface.workgroup {
        Some(workgroup) => (Kind::Compute(check.workgroup(workgroup, &constants)?), None),
        None => (Kind::Graphics(desc.formats), Some(check.graphics(desc)?)),
    };
    let (inputs, defaults, inline_bytes) = shared.with_factory(|factory| {
        let inputs = check.inputs(factory, streams, desc.defaults, &links.inputs)?;
        let create = || BufferDesc::new(&inputs.defaults).create(supplies, factory);
        let defaults = (!inputs.defaults.is_empty()).then(create).transpose()?;
        Ok((inputs, defaults, factory.push_constant_bytes()))
    })?;
    let strides = inputs.shapes.iter().map(|shape| (shape.stride, shape.step));
    let strides = Vec::from_iter(strides.chain(defaults.as_ref().map(|_| (0, Step::Vertex))));

    let (formats, attributes) = (&desc.formats, &inputs.attributes);
    let info = PipelineInfo {
        label: name,
        shader,
        constants: &constants,
        layouts: &Vec::from_iter(native.iter().map(|layout| layout.owned().handle())),
        slots: &slots,
        graphics: state.as_ref().map(|state| Graphics {
            streams: &strides,
            attributes,
            formats,
            state,
        }),
    };
    // SAFETY: `Compiled` vouches for the code, and everything else is checked above.
    let create = |factory: &dyn Factory| unsafe { factory.create_pipeline(&info) };
    let owned = shared.make(label, Some(accesses.clone()), create)?;

    let route = match interface.push.route {
        Route::None => PushRoute::Inline,
        Route::Constants if inline_bytes > 0 => PushRoute::Inline,
        _ => PushRoute::Mapped { align: shared.limits().uniform_alignment as u16 },
    };
    let dynamic = signature.push.is_none().then(|| DynamicBlock::of_push(&declared));
    Ok(RawPipeline {
        owned,
        kind,
        sets,
        narrowed,
        used_sets: slots.iter().fold(0, |sets, slot| sets | 1 << slot.set),
        accesses,
        reflected,
        push: PushPlan::new(&interface.push, links.push, types.push_size, route, dynamic),
        streams: inputs.shapes,
        defaults,
        closes_loop: desc.state.topology == Topology::LineLoop,
        restarts: desc.state.primitive_restart,
        reads_base_vertex: interface.reads_base_vertex,
        reads_draw_id: interface.reads_draw_id,
    })
}

/// Each group's layout, and its fields.
fn sets<'a>(
    shared: &Arc<Shared>,
    layouts: &Layouts,
    types: &RustSide,
    reflected: Option<&'a Reflected>,
) -> Result<(Vec<Set>, Vec<GroupLayout<'a>>)> {
    let set = |(&ty, typed): (_, &GroupLayout<'static>)| {
        let (layout, fields) = match reflected.filter(|_| typed.is_dynamic()) {
            Some(reflected) => (reflected.layout().clone(), reflected.fields()),
            None => (layouts.of_type(shared, ty, typed)?, *typed),
        };
        Ok((Set { id: layout.id(), layout, name: typed.name }, fields))
    };
    types.groups.iter().zip(types.signature.groups).map(set).collect()
}

/// If the groups have more fields than the device can bind: layouts of only those that the program uses,
/// to which `slots` then refer.
fn narrow(
    shared: &Arc<Shared>,
    layouts: &Layouts,
    groups: &[GroupLayout<'_>],
    slots: &mut [Slot],
    name: &str,
) -> Result<Vec<Arc<SetLayout>>> {
    if check_bound(groups.iter().flat_map(|group| group.bindings), shared.limits(), name).is_ok() {
        return Ok(Vec::new());
    }
    let mut used = Vec::from_iter(slots.iter().map(|slot| (slot.set, slot.binding)));
    used.sort_unstable();
    used.dedup();
    let mut fields = vec![Vec::new(); groups.len()];
    for &(set, binding) in &used {
        fields[set as usize].push(groups[set as usize].bindings[binding as usize]);
    }
    check_bound(fields.iter().flatten(), shared.limits(), name)?;
    for Slot { set, binding } in slots {
        *binding = used.iter().filter(|other| other.0 == *set && other.1 < *binding).count() as u32;
    }
    fields.iter().map(|used| layouts.of_fields(shared, &GroupLayout::reflected(used))).collect()
}

fn accesses(shader: &Shader<'_>, slots: &[Slot], groups: &[GroupLayout<'_>]) -> Accesses {
    let computes = shader.interface.workgroup.is_some();
    Accesses::new(shader.interface.resources.iter().zip(slots).map(|(resource, &slot)| {
        let field = &groups[slot.set as usize].bindings[slot.binding as usize];
        let access = match field.kind {
            _ if resource.writes => Access::Write,
            ResourceKind::Storage { writable: true, .. } | ResourceKind::Image { .. }
                if computes =>
            {
                Access::ReadWritable
            }
            _ => Access::Read,
        };
        (slot, field.name, access)
    }))
}
