//! What a draw reads.

use std::ops::Range;

use lockstride_types::{Dynamic, IndexType, Vertex};

use crate::resource::{Buffer, Data, Indices, Slice, Transient};

/// What can be drawn by a program whose `input` is `I`.
///
/// | `input` | Vertices |
/// |---|---|
/// | a vertex type | a [`Buffer`] or [`Transient`] of it |
/// | a tuple of them | a tuple of those |
/// | `dynamic` | a slice of `Buffer<u8>`, one for each stream |
/// | none | [`Draw::count`] |
///
/// Alone, vertices are drawn in full. A [`Draw`] adds indices, a range or instances.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not feed a program whose `input` is `{I}`",
    label = "these vertices do not fit the pipeline",
    note = "give a `Buffer` or `Transient` of each vertex type, or `Draw::count(..)` if there is none"
)]
pub trait Geometry<I> {
    #[doc(hidden)]
    fn stream_count(&self) -> usize;

    #[doc(hidden)]
    fn stream(&self, index: usize) -> Slice<'_>;

    #[doc(hidden)]
    #[inline(always)]
    fn index_data(&self) -> Option<(Slice<'_>, IndexType)> {
        None
    }

    #[doc(hidden)]
    #[inline(always)]
    fn selection(&self) -> Part {
        Part::ALL
    }
}

macro_rules! single_streams {
    ($($data:ty),*) => {$(
        impl<V: Vertex> Geometry<V> for $data {
            #[inline(always)]
            fn stream_count(&self) -> usize {
                1
            }

            #[inline(always)]
            fn stream(&self, _: usize) -> Slice<'_> {
                self.as_slice()
            }
        }
    )*};
}
single_streams!(&Buffer<V>, Transient<V>, &Transient<V>);

macro_rules! tuple_streams {
    ($(($($data:ident $index:tt)*))*) => {$(
        impl<$($data: Data),*> Geometry<($($data::Element,)*)> for ($($data,)*) {
            #[inline(always)]
            fn stream_count(&self) -> usize {
                <[usize]>::len(&[$($index),*])
            }

            #[inline(always)]
            fn stream(&self, index: usize) -> Slice<'_> {
                match index {
                    $($index => self.$index.as_slice(),)*
                    _ => unreachable!("past `stream_count`"),
                }
            }
        }
    )*};
}
tuple_streams! {
    () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5) (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

macro_rules! dynamic_streams {
    ($([$($generics:tt)*] $list:ty),*) => {$(
        impl<D: Data<Element = u8>, $($generics)*> Geometry<Dynamic> for $list {
            #[inline(always)]
            fn stream_count(&self) -> usize {
                self.len()
            }

            #[inline(always)]
            fn stream(&self, index: usize) -> Slice<'_> {
                self[index].as_slice()
            }
        }
    )*};
}
dynamic_streams!([] &[D], [] &Vec<D>, [const N: usize] &[D; N], [const N: usize] [D; N]);

/// Which vertices or indices, and which instances, one draw takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Part {
    range: Option<[u32; 2]>,
    instances: Option<[u32; 2]>,
    base_vertex: i32,
}

impl Part {
    /// Every vertex or index, and one instance for each element of the per-instance streams.
    pub const ALL: Self = Self { range: None, instances: None, base_vertex: 0 };

    /// These indices, or these vertices if there are no indices.
    #[inline(always)]
    pub fn new(range: Range<u32>) -> Self {
        Self { range: Some([range.start, range.end]), ..Self::ALL }
    }

    /// These instances. Shaders see these numbers, and read these rows of per-instance streams.
    #[inline(always)]
    pub fn instances(self, instances: Range<u32>) -> Self {
        Self { instances: Some([instances.start, instances.end]), ..self }
    }

    /// Adds `base_vertex` to each index.
    #[inline(always)]
    pub fn base_vertex(self, base_vertex: i32) -> Self {
        Self { base_vertex, ..self }
    }

    /// Its vertices or indices, its instances, and its base vertex.
    #[inline(always)]
    pub(super) fn ranges(self) -> (Option<[u32; 2]>, Option<[u32; 2]>, i32) {
        (self.range, self.instances, self.base_vertex)
    }
}

/// Vertices with indices, a range or instances.
///
/// The vertices may be another `Draw`, so a function can add to any [`Geometry`]. What the outer
/// one does not set is the inner one's, except that new indices also drop its range and base vertex.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Draw<V, I = ()> {
    vertices: V,
    indices: I,
    range: Option<[u32; 2]>,
    instances: Option<[u32; 2]>,
    base_vertex: Option<i32>,
}

impl Draw<()> {
    /// This many vertices, for a program with no `input`.
    #[inline(always)]
    pub fn count(vertices: u32) -> Self {
        Self::new(()).range(0..vertices)
    }
}

impl<V> Draw<V> {
    /// All of `vertices`.
    #[inline(always)]
    pub fn new(vertices: V) -> Self {
        Self::indexed(vertices, ())
    }
}

// `Geometry` asks for `I: Indices`. Asking here too would report one wrong type twice.
impl<V, I> Draw<V, I> {
    /// All of these [`Indices`]. They may be an `Option`, so that one call draws a mesh with or without.
    #[inline(always)]
    pub fn indexed(vertices: V, indices: I) -> Self {
        Self { vertices, indices, range: None, instances: None, base_vertex: None }
    }

    /// Only these indices, or these vertices if there are no indices.
    #[inline(always)]
    pub fn range(self, range: Range<u32>) -> Self {
        Self { range: Some([range.start, range.end]), ..self }
    }

    /// See [`Part::instances`].
    #[inline(always)]
    pub fn instances(self, instances: Range<u32>) -> Self {
        Self { instances: Some([instances.start, instances.end]), ..self }
    }

    /// See [`Part::base_vertex`].
    #[inline(always)]
    pub fn base_vertex(self, base_vertex: i32) -> Self {
        Self { base_vertex: Some(base_vertex), ..self }
    }
}

impl<Input, V: Geometry<Input>, I: Indices> Geometry<Input> for Draw<V, I> {
    #[inline(always)]
    fn stream_count(&self) -> usize {
        self.vertices.stream_count()
    }

    #[inline(always)]
    fn stream(&self, index: usize) -> Slice<'_> {
        self.vertices.stream(index)
    }

    #[inline(always)]
    fn index_data(&self) -> Option<(Slice<'_>, IndexType)> {
        self.indices.as_indices().or_else(|| self.vertices.index_data())
    }

    #[inline(always)]
    fn selection(&self) -> Part {
        let mut inner = self.vertices.selection();
        if self.indices.as_indices().is_some() {
            inner = Part { instances: inner.instances, ..Part::ALL };
        }
        Part {
            range: self.range.or(inner.range),
            instances: self.instances.or(inner.instances),
            base_vertex: self.base_vertex.unwrap_or(inner.base_vertex),
        }
    }
}
