//! Resources that are set by name, for programs that Rust does not know when it is built.

use std::sync::Arc;

use lockstride_types::matching::check_resource;
use lockstride_types::shader::ResourceKind;
use lockstride_types::{Binding, DynamicBlock, GroupLayout, Result};

use super::entries::{Entries, Item, KeptItem};
use super::layout::Reflected;
use super::resolve::{check, in_field};
use super::traits::{Bindings, Resource};
use crate::error::{ensure, error};
use crate::resource::{Buffer, Data, Sampler, Texture, Transient};

/// The blocks and textures of a program that its typed groups do not feed, set by their exact names.
///
/// It is the type of `dynamic` in a program's `bindings`, and [`Pipeline::bindings`] gives an empty
/// one. From there it is like any other [`Bindings`]: make a [`Group`] of it, or bind it once. A group
/// serves every pipeline whose dynamic fields are declared alike.
///
/// [`Pipeline::bindings`]: crate::Pipeline::bindings
/// [`Group`]: crate::Group
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// program! {
///     struct Scale {
///         compute: inline r"#version 450
///             layout(local_size_x = 1) in;
///             uniform Settings { uint factor; };
///             buffer Numbers { uint values[]; };
///             void main() { values[gl_GlobalInvocationID.x] *= factor; }",
///         bindings: dynamic,
///     }
/// }
///
/// let pipeline = device.pipeline(Scale, &PipelineDesc::compute())?;
/// let numbers = device.buffer(&[1_u32, 2, 3])?;
/// let mut bindings = pipeline.bindings();
/// let mut settings = bindings.block("Settings")?;
/// settings.set("factor", &3_u32)?;
/// bindings.set("Settings", &device.buffer(settings.bytes())?)?;
/// bindings.set("Numbers", StorageMut::new(&numbers))?;
/// let group = device.group(&bindings)?;
///
/// let mut encoder = device.encoder();
/// encoder.compute(&pipeline)?.group(&group)?.dispatch_threads([3, 1, 1])?;
/// let tripled = encoder.read_buffer(&numbers)?;
/// device.submit(encoder)?;
/// assert_eq!(tripled.wait(&device)?, [3, 6, 9]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DynamicBindings {
    reflected: Arc<Reflected>,
    /// For each field, its elements.
    items: Vec<Vec<KeptItem>>,
    label: String,
}

impl DynamicBindings {
    pub(crate) fn new(reflected: Arc<Reflected>) -> Self {
        let fields = reflected.fields().bindings.iter();
        let items = fields.map(|field| vec![KeptItem::Unset; field.count as usize]).collect();
        Self { reflected, items, label: String::new() }
    }

    /// Names its groups in errors and debugging tools.
    #[must_use]
    pub fn label(self, label: &str) -> Self {
        Self { label: label.into(), ..self }
    }

    /// What must be set, in the order of the names.
    pub fn fields(&self) -> &[Binding<'_>] {
        self.reflected.fields().bindings
    }

    /// Zeros in the layout of a uniform or storage block, to fill by name and put in a buffer.
    pub fn block(&self, name: &str) -> Result<DynamicBlock> {
        let (shader, resource) = self.reflected.source(self.find(name)?.0);
        let block = DynamicBlock::of_resource(shader, resource);
        block.ok_or_else(|| error!(Mismatch, "`{name}` is a texture, not a block"))
    }

    /// Binds a resource. A block goes by its variable's name or its own, and one element of an array
    /// by `name[index]`. A failure changes nothing.
    pub fn set(&mut self, name: &str, resource: impl Bindable) -> Result<&mut Self> {
        self.set_items(name, resource.items())?;
        Ok(self)
    }

    fn set_items(&mut self, path: &str, Given { kind, items }: Given) -> Result<()> {
        let (at, element) = self.find(path)?;
        let (layout, shared) = (self.reflected.fields(), self.reflected.layout().owned().shared());
        let (field @ Binding { name, count, .. }, given) = (&layout.bindings[at], items.len());
        let wanted = if element.is_some() { 1 } else { *count as usize };
        ensure!(
            given == wanted,
            Mismatch,
            "`{path}` takes {wanted} resources, not {given}: set each as `{name}[0]` and so on"
        );
        if let Some(kind) = kind {
            let (shader, resource) = self.reflected.source(at);
            let fits = check_resource(&shader.get().interface.resources[resource], kind);
            fits.map_err(|mismatch| error!(Mismatch, "{mismatch}"))?;
        }
        let first = element.unwrap_or(0);
        let checked = (first..).zip(&items).map(|(index, item)| {
            let item = match (item.get(), field.kind) {
                (
                    Item::Block(slice, _),
                    ResourceKind::Uniform(ty) | ResourceKind::Storage { ty, .. },
                ) => Item::Block(slice, DynamicBlock::least_bytes(ty)),
                (item, _) => item,
            };
            check(shared, None, field.kind, item)
                .map_err(|e| in_field(&layout, field, index, &e))?;
            Ok(item.keep())
        });
        let checked = checked.collect::<Result<Vec<_>>>()?;
        self.items[at][first as usize..][..given].clone_from_slice(&checked);
        Ok(())
    }

    /// The field that a path names, and the element if it names one.
    fn find(&self, path: &str) -> Result<(usize, Option<u32>)> {
        // A sampler from an array inside a struct has brackets in its own name.
        let whole = self.field_named(path).map(|at| (at, None));
        let element = path.strip_suffix(']').and_then(|path| path.rsplit_once('['));
        let element = element.and_then(|(name, index)| Some((name, index.parse().ok()?)));
        let (Err(_), Some((name, index))) = (&whole, element) else { return whole };
        let at = self.field_named(name)?;
        let count = self.fields()[at].count;
        ensure!(index < count, OutOfRange, "`{path}` is not among the {count} of `{name}`");
        Ok((at, Some(index)))
    }

    fn field_named(&self, name: &str) -> Result<usize> {
        let fields = self.fields();
        let by_block = || (0..fields.len()).filter(|&at| fields[at].renames.contains(&name));
        let names = |which: &mut dyn Iterator<Item = usize>| {
            Vec::from_iter(which.map(|at| fields[at].name))
        };
        match (fields.iter().position(|field| field.name == name), by_block().count()) {
            (Some(at), _) => Ok(at),
            (None, 1) => Ok(by_block().next().expect("there is one")),
            (None, 0) => Err(error!(
                Mismatch,
                "the program uses no block or texture `{name}` outside its typed groups; it uses {:?}",
                names(&mut (0..fields.len()))
            )),
            _ => Err(error!(
                Mismatch,
                "several blocks are called `{name}`: name one of {:?}",
                names(&mut by_block())
            )),
        }
    }
}

impl Bindings for DynamicBindings {
    const LAYOUT: GroupLayout<'static> = GroupLayout::DYNAMIC;

    fn collect<'a>(&'a self, entries: &mut Entries<'_, 'a>) {
        for (field, items) in self.fields().iter().zip(&self.items) {
            items.iter().for_each(|item| entries.push(field.kind, item.get()));
        }
    }

    fn group_label(&self) -> &str {
        &self.label
    }

    fn reflected(&self) -> Option<&Reflected> {
        Some(&self.reflected)
    }
}

/// What [`DynamicBindings::set`] takes.
///
/// | For | Give |
/// |---|---|
/// | A block | Its bytes, as a `&Buffer<u8>` or a `Transient<u8>` |
/// | A sampler | `(&Texture, &Sampler)`, or a `&Texture` that is only fetched |
/// | A storage image | A `&Texture` |
/// | Any of these | What a typed field would hold, such as a [`Uniform`](crate::Uniform). Its type is checked against the whole declaration |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be bound by name",
    note = "give `&Buffer<u8>`, `&Texture`, `(&Texture, &Sampler)`, or a typed field such as `Uniform::new(&buffer)`"
)]
pub trait Bindable {
    #[doc(hidden)]
    fn items(self) -> Given;
}

/// Resources, with their kind if a Rust type says it.
#[doc(hidden)]
#[derive(Debug)]
pub struct Given {
    kind: Option<ResourceKind<'static>>,
    items: Vec<KeptItem>,
}

#[diagnostic::do_not_recommend]
impl<R: Resource> Bindable for R {
    fn items(self) -> Given {
        let mut items = Vec::new();
        self.collect(&mut Entries::new(&mut |_, item| items.push(item.keep())));
        Given { kind: Some(R::KIND), items }
    }
}

macro_rules! untyped {
    ($($ty:ty => |$value:ident| $item:expr;)*) => {$(
        impl Bindable for $ty {
            fn items(self) -> Given {
                let $value = self;
                Given { kind: None, items: vec![$item.keep()] }
            }
        }
    )*};
}

untyped! {
    &Buffer<u8> => |bytes| Item::Block(bytes.as_slice(), 0);
    Transient<u8> => |bytes| Item::Block(bytes.as_slice(), 0);
    &Texture => |texture| Item::Texture(texture, None);
    (&Texture, &Sampler) => |pair| Item::Texture(pair.0, Some(pair.1));
}
