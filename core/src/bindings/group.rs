//! Prebuilt groups.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::entries::Item;
use super::{Bindings, Entries, GroupLayout, Use, resolve};
use crate::device::{DeliverOnDrop, Owned};
use crate::driver::{Class, Handle, Object};
use crate::error::{Label, within};
use crate::program::Invariant;
use crate::shader::ResourceKind;
use crate::{Device, Limits, Result};

/// The resources of a [`Bindings`] struct, checked and ready to bind. It keeps them alive.
///
/// One group serves every program that names its type.
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// #[derive(Bindings)]
/// struct Material {
///     tint: Uniform<[f32; 4]>,
///     albedo: Sampler2D,
/// }
///
/// let texture = device.texture(&TextureDesc::sampled(Format::Rgba8Srgb, [4, 4]))?;
/// let material: Group<Material> = device.group(&Material {
///     tint: Uniform::new(&device.buffer(&[[1.0, 0.5, 0.0, 1.0]])?),
///     albedo: Sampler2D::new(&texture, &device.sampler(&SamplerDesc::NEAREST)?),
/// })?;
/// # Ok::<(), Error>(())
/// ```
pub struct Group<G> {
    pub(crate) raw: RawGroup,
    bindings: Invariant<G>,
}

#[derive(Clone)]
pub(crate) struct RawGroup {
    // The draw path reads these without following a pointer.
    pub(crate) handle: Handle,
    pub(crate) device: u64,
    pub(crate) key: u32,
    /// Whether it writes to anything, or reads something that a pass could draw to.
    pub(crate) hazardous: bool,
    pub(crate) held: Arc<Held>,
}

pub(crate) struct Held {
    pub(crate) owned: Owned,
    pub(crate) uses: Arc<[Use]>,
    _resources: Vec<Arc<dyn Send + Sync>>,
}

/// What the device keeps of a group until it is destroyed.
pub(crate) struct GroupRecord {
    _object: Object,
    pub(crate) uses: Arc<[Use]>,
}

impl Device {
    /// Makes a group.
    pub fn group<G: Bindings>(&self, bindings: &G) -> Result<Group<G>> {
        let layout = self.layout(TypeId::of::<G>(), &G::LAYOUT)?;
        let raw = self.raw_group(layout, &G::LAYOUT, &|entries| bindings.collect(entries))?;
        Ok(Group { raw, bindings: PhantomData })
    }

    fn raw_group<'a>(
        &self,
        layout: Handle,
        fields: &GroupLayout<'static>,
        collect: &dyn Fn(&mut Entries<'_, 'a>),
    ) -> Result<RawGroup> {
        let count = fields.bindings.iter().map(|field| field.count as usize).sum();
        let (mut entries, mut uses) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut _resources = Vec::<Arc<dyn Send + Sync>>::with_capacity(2 * count);
        resolve(&self.shared, 0, fields, collect, &mut |item, entry, usage| {
            entries.push(entry);
            uses.push(usage);
            match item {
                Item::Block(slice, _) => _resources.extend(slice.buffer.map(|b| b.clone() as _)),
                Item::Image(texture) => _resources.push(texture.0.clone()),
                Item::Sampled(texture, sampler) => {
                    _resources.push(texture.0.clone());
                    _resources.push(sampler.0.clone());
                }
            }
        })?;
        let _messages = DeliverOnDrop(&self.shared.messages);
        // SAFETY: the entries are checked against the layout.
        let object =
            self.shared.with_factory(|f| unsafe { f.create_group(layout, &entries, "") })?;
        let hazardous = uses.iter().any(|usage| usage.writes || usage.drawable);
        let (handle, uses) = (object.handle, Arc::<[Use]>::from(uses));
        let record = GroupRecord { _object: object, uses: uses.clone() };
        let object = Object { handle, owner: Arc::new(record) };
        let owned = self.shared.own(object, Label::unnamed(&"group"));
        let (device, key) = (self.shared.id, owned.key);
        let held = Arc::new(Held { owned, uses, _resources });
        Ok(RawGroup { handle, device, key, hazardous, held })
    }

    /// The layout of a `Bindings` type. No two types share one, so it identifies the type.
    pub(crate) fn layout(&self, ty: TypeId, fields: &GroupLayout<'_>) -> Result<Handle> {
        if let Some(layout) = self.layouts.borrow().get(&ty) {
            return Ok(layout.handle);
        }
        let layout = self.new_layout(fields)?;
        Ok(self.layouts.borrow_mut().entry(ty).or_insert(layout).handle)
    }

    pub(crate) fn new_layout(&self, fields: &GroupLayout<'_>) -> Result<Owned> {
        check_counts(std::slice::from_ref(fields), self.limits(), fields.name)?;
        let bindings = Vec::from_iter(fields.bindings.iter().map(|b| (class(&b.kind), b.count)));
        // SAFETY: the counts are within the limits.
        let object = self.shared.with_factory(|f| unsafe { f.create_layout(&bindings) })?;
        Ok(self.shared.own(object, Label::unnamed(&"layout")))
    }
}

pub(crate) fn check_counts(groups: &[GroupLayout<'_>], limits: &Limits, name: &str) -> Result<()> {
    let count = |wanted| -> u64 {
        let fields = groups.iter().flat_map(|group| group.bindings);
        fields.filter(|field| class(&field.kind) == wanted).map(|f| u64::from(f.count)).sum()
    };
    within!(
        limits,
        max_uniform_buffers,
        count(Class::Uniform),
        "the number of uniforms in `{name}`"
    );
    within!(
        limits,
        max_storage_buffers,
        count(Class::Storage),
        "the number of storage blocks in `{name}`"
    );
    within!(limits, max_textures, count(Class::Sampled), "the number of samplers in `{name}`");
    within!(limits, max_storage_images, count(Class::Image), "the number of images in `{name}`");
    Ok(())
}

fn class(kind: &ResourceKind<'_>) -> Class {
    match kind {
        ResourceKind::Uniform(_) => Class::Uniform,
        ResourceKind::Storage { .. } => Class::Storage,
        ResourceKind::Sampled { .. } => Class::Sampled,
        ResourceKind::Image { .. } => Class::Image,
    }
}

impl<G> Clone for Group<G> {
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), bindings: PhantomData }
    }
}

impl<G> fmt::Debug for Group<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a group of `{}`", std::any::type_name::<G>())
    }
}
