//! The layouts of groups. Equal ones are one, whether a Rust type or a program gave them.

use std::any::TypeId;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use foldhash::HashMap;
use lockstride_types::shader::{OwnedShader, ResourceKind, Shader};
use lockstride_types::{Binding, GroupLayout, Result};

use crate::desc::Limits;
use crate::driver::{Class, Factory, lock};
use crate::error::{Label, within};
use crate::store::{Owned, Shared, unique_id};

/// A layout on one device.
#[derive(Debug)]
pub(crate) struct SetLayout {
    /// Unique among devices, so that one comparison shows that a group suits a pipeline.
    id: u64,
    owned: Owned,
    /// Whether the backend's layout has the fields. If they are more than a device can bind, it has
    /// none, and each pipeline binds those that it uses.
    is_native: bool,
}

impl SetLayout {
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    pub(super) fn is_native(&self) -> bool {
        self.is_native
    }

    pub(crate) fn owned(&self) -> &Owned {
        &self.owned
    }
}

/// A device's layouts.
#[derive(Default)]
pub(crate) struct Layouts(Mutex<Tables>);

#[derive(Default)]
struct Tables {
    by_content: HashMap<Vec<u8>, Weak<SetLayout>>,
    /// Spares types the work of comparing contents. Their layouts last as long as the device.
    by_type: HashMap<TypeId, Arc<SetLayout>>,
}

impl Layouts {
    fn tables(&self) -> MutexGuard<'_, Tables> {
        lock(&self.0)
    }

    /// The layout of the `Bindings` type that has these fields.
    pub(crate) fn of_type(
        &self,
        shared: &Arc<Shared>,
        ty: TypeId,
        fields: &GroupLayout<'_>,
    ) -> Result<Arc<SetLayout>> {
        if let Some(layout) = self.tables().by_type.get(&ty) {
            return Ok(layout.clone());
        }
        let layout = self.of_fields(shared, fields)?;
        self.tables().by_type.insert(ty, layout.clone());
        Ok(layout)
    }

    pub(crate) fn of_fields(
        &self,
        shared: &Arc<Shared>,
        fields: &GroupLayout<'_>,
    ) -> Result<Arc<SetLayout>> {
        let (content, by_content) = (fields.content(), &mut self.tables().by_content);
        if let Some(layout) = by_content.get(&content).and_then(Weak::upgrade) {
            return Ok(layout);
        }
        let is_native = check_bound(fields.bindings.iter(), shared.limits(), "").is_ok();
        let native = if is_native { fields.bindings } else { &[] };
        let shape = Vec::from_iter(native.iter().map(|field| (class(&field.kind), field.count)));
        // SAFETY: the counts are within the limits.
        let create = |factory: &dyn Factory| unsafe { factory.create_layout(&shape) };
        let owned = shared.make(Label::unnamed(&"layout"), None, create)?;
        let layout = Arc::new(SetLayout { id: unique_id(), owned, is_native });
        if by_content.len() == by_content.capacity() {
            by_content.retain(|_, layout| layout.strong_count() > 0);
        }
        by_content.insert(content, Arc::downgrade(&layout));
        Ok(layout)
    }
}

/// The resources of a program that no Rust type feeds, as the fields of a group.
#[doc(hidden)]
#[derive(Debug)]
pub struct Reflected {
    /// They borrow from `shader`.
    fields: Vec<Binding<'static>>,
    /// For each field, its position among the program's resources.
    resources: Vec<usize>,
    shader: OwnedShader,
    layout: Arc<SetLayout>,
}

impl Reflected {
    pub(crate) fn new(
        shared: &Arc<Shared>,
        layouts: &Layouts,
        shader: OwnedShader,
        resources: Vec<usize>,
    ) -> Result<Self> {
        let all = shader.get().interface.resources;
        let fields = Vec::from_iter(resources.iter().map(|&at| Binding::of(&all[at])));
        // One program may write what another only reads.
        let any_access = Vec::from_iter(fields.iter().map(|&field| match field.kind {
            ResourceKind::Storage { ty, .. } => {
                Binding { kind: ResourceKind::Storage { ty, writable: true }, ..field }
            }
            _ => field,
        }));
        let layout = layouts.of_fields(shared, &GroupLayout::reflected(&any_access))?;
        // SAFETY: what they borrow lies on the heap until `shader` is dropped, and is lent out only
        // for as long as `self` is.
        let fields =
            unsafe { std::mem::transmute::<Vec<Binding<'_>>, Vec<Binding<'static>>>(fields) };
        Ok(Self { fields, resources, shader, layout })
    }

    pub(crate) fn fields(&self) -> GroupLayout<'_> {
        GroupLayout::reflected(&self.fields)
    }

    pub(crate) fn layout(&self) -> &Arc<SetLayout> {
        &self.layout
    }

    /// The program, and a field's position among its resources.
    pub(super) fn source(&self, field: usize) -> (&OwnedShader, usize) {
        (&self.shader, self.resources[field])
    }
}

/// Checks what each stage of a program uses.
pub(crate) fn check_stages(shader: &Shader<'_>, limits: &Limits, name: &str) -> Result<()> {
    for stage in shader.stages.iter().map(|code| code.stage) {
        let used = shader.interface.resources.iter().filter(|used| used.stages.contains(stage));
        let [uniforms, blocks, samplers, images] = count(used.map(|used| (&used.kind, used.count)));
        let stage = stage.name();
        let what = format_args!("that the {stage} stage of `{name}` uses");
        within!(limits, max_uniform_buffers, uniforms, "the number of uniforms {what}");
        within!(limits, max_storage_buffers, blocks, "the number of storage blocks {what}");
        within!(limits, max_textures, samplers, "the number of samplers {what}");
        within!(limits, max_storage_images, images, "the number of images {what}");
    }
    Ok(())
}

/// Checks fields that the backend is to bind together.
pub(crate) fn check_bound<'a>(
    fields: impl Iterator<Item = &'a Binding<'a>>,
    limits: &Limits,
    name: &str,
) -> Result<()> {
    let [uniforms, blocks, samplers, images] =
        count(fields.map(|field| (&field.kind, field.count)));
    within!(
        limits,
        max_bound_uniform_buffers,
        uniforms,
        "the number of uniforms that `{name}` uses"
    );
    within!(
        limits,
        max_bound_storage_buffers,
        blocks,
        "the number of storage blocks that `{name}` uses"
    );
    within!(limits, max_bound_textures, samplers, "the number of samplers that `{name}` uses");
    within!(limits, max_bound_storage_images, images, "the number of images that `{name}` uses");
    Ok(())
}

/// The total of each [`Class`], in its order.
fn count<'a>(resources: impl Iterator<Item = (&'a ResourceKind<'a>, u32)>) -> [u64; 4] {
    let mut totals = [0; 4];
    resources.for_each(|(kind, count)| totals[class(kind) as usize] += u64::from(count));
    totals
}

fn class(kind: &ResourceKind<'_>) -> Class {
    match kind {
        ResourceKind::Uniform(_) => Class::Uniform,
        ResourceKind::Storage { .. } => Class::Storage,
        ResourceKind::Sampled { .. } => Class::Sampled,
        ResourceKind::Image { .. } => Class::Image,
    }
}
