//! Prebuilt groups.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use lockstride_types::{GroupLayout, Result};

use super::entries::{Entries, KeptItem};
use super::layout::{Layouts, SetLayout};
use super::resolve::resolve;
use super::traits::Bindings;
use crate::driver::{Command, Handle, Note};
use crate::error::{Label, ensure};
use crate::invariant::Invariant;
use crate::store::{Owned, Shared};
use crate::sync::Holdings;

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
    raw: RawGroup,
    bindings: Invariant<G>,
}

#[derive(Clone)]
pub(crate) struct RawGroup {
    // The draw path reads these without following a pointer.
    handle: Handle,
    layout: u64,
    note: Note,
    drawable: bool,
    claims: Arc<Claims>,
}

/// What a group keeps alive.
struct Claims {
    owned: Owned,
    _layout: Arc<SetLayout>,
    _resources: Vec<KeptItem>,
}

impl<G: Bindings> Group<G> {
    pub(crate) fn create(shared: &Arc<Shared>, layouts: &Layouts, bindings: &G) -> Result<Self> {
        let (layout, fields) = match bindings.reflected() {
            Some(reflected) => (reflected.layout().clone(), reflected.fields()),
            None => (layouts.of_type(shared, TypeId::of::<G>(), &G::LAYOUT)?, G::LAYOUT),
        };
        let label = bindings.group_label();
        let raw = RawGroup::create(shared, layout, &fields, label, &|all| bindings.collect(all))?;
        Ok(Self { raw, bindings: PhantomData })
    }
}

impl<G> Group<G> {
    #[inline(always)]
    pub(crate) fn raw(&self) -> &RawGroup {
        &self.raw
    }
}

impl RawGroup {
    fn create<'a>(
        shared: &Arc<Shared>,
        layout: Arc<SetLayout>,
        fields: &GroupLayout<'a>,
        label: &str,
        collect: &dyn Fn(&mut Entries<'_, 'a>),
    ) -> Result<Self> {
        let ours = shared.check_owns(layout.owned()).is_ok();
        ensure!(ours, Foreign, "the bindings come from a pipeline of another device");
        let count = fields.bindings.iter().map(|field| field.count as usize).sum();
        let (mut entries, mut holdings) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut _resources = Vec::with_capacity(count);
        resolve(shared, 0, fields, collect, &mut |item, held| {
            entries.extend(layout.is_native().then_some(held.entry));
            holdings.push(held);
            _resources.push(item.keep());
        })?;
        let drawable = holdings.iter().any(|held| held.drawable);
        let holdings = Arc::new(Holdings(holdings.into()));
        let (note, name) = (holdings.note(), if label.is_empty() { fields.name } else { label });
        let owned = shared.make(Label::new(&"group", label), Some(holdings), |factory| {
            // SAFETY: the entries are checked against the layout.
            unsafe { factory.create_group(layout.owned().handle(), &entries, name) }
        })?;
        let (handle, id) = (owned.handle(), layout.id());
        let claims = Arc::new(Claims { owned, _layout: layout, _resources });
        Ok(Self { handle, layout: id, note, drawable, claims })
    }

    #[inline(always)]
    pub(crate) fn handle(&self) -> Handle {
        self.handle
    }

    /// The id of its layout.
    #[inline(always)]
    pub(crate) fn layout(&self) -> u64 {
        self.layout
    }

    /// Whether it holds something that a pass could draw to.
    #[inline(always)]
    pub(crate) fn is_drawable(&self) -> bool {
        self.drawable
    }

    #[inline(always)]
    pub(crate) fn bind_at(&self, set: usize) -> Command {
        Command::BindGroup { set: set as u8, group: self.handle, note: self.note }
    }

    pub(crate) fn owned(&self) -> &Owned {
        &self.claims.owned
    }
}

impl<G> Clone for Group<G> {
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), bindings: PhantomData }
    }
}

impl<G> fmt::Debug for Group<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of `{}`", self.raw.owned().label(), std::any::type_name::<G>())
    }
}
