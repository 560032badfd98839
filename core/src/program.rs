//! The Rust side of a program, as types.

use std::any::TypeId;

use crate::matching::Signature;
use crate::shader::Shader;
use crate::{Bindings, Block, GroupLayout, Streams};

/// Marks a value whose unchecked use relies on `T`'s constants or size. A subtype may have others,
/// so it must not coerce:
///
/// ```compile_fail
/// use lockstride_core::Pipeline;
/// fn coerce(pipeline: Pipeline<for<'a> fn(&'a ())>) -> Pipeline<fn(&'static ())> {
///     pipeline
/// }
/// ```
pub(crate) type Invariant<T> = std::marker::PhantomData<fn(T) -> T>;

/// The types that feed a program. `program!` implements it.
pub trait Program: 'static {
    /// A [`Vertex`](crate::Vertex) type, a tuple of them, `()` or [`Dynamic`](crate::Dynamic).
    type Input: Streams;
    /// The value that changes from draw to draw, or `()`.
    type Push: Block;
    /// A tuple of [`Bindings`] types.
    type Bindings: Groups;

    /// The three types, described for the matcher.
    const SIGNATURE: Signature<'static> = signature::<Self>();
}

pub(crate) const fn signature<P: Program + ?Sized>() -> Signature<'static> {
    Signature {
        streams: P::Input::LAYOUTS,
        defaults: &[],
        push: P::Push::TYPE,
        groups: P::Bindings::LAYOUTS,
    }
}

/// Compiled code for a [`Program`]: the value that `program!` declares, or run-time compiler output.
///
/// # Safety
///
/// The code must be valid for its API and agree with the interface, as `lockstride-shader`'s
/// output does.
pub unsafe trait Compiled {
    /// The types that the code is checked against when a pipeline is made.
    type Program: Program;

    /// Lends the code to `f`.
    fn with_shader<R>(&self, f: impl FnOnce(&Shader<'_>) -> R) -> R;
}

// SAFETY: it lends what `C` lends.
unsafe impl<C: Compiled> Compiled for &C {
    type Program = C::Program;

    fn with_shader<R>(&self, f: impl FnOnce(&Shader<'_>) -> R) -> R {
        C::with_shader(self, f)
    }
}

/// The most groups that a program may have.
pub const MAX_GROUPS: usize = 4;

/// A tuple of up to four [`Bindings`] types.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a program's `bindings`",
    note = "give a type that derives `Bindings`, or a tuple of up to four such types"
)]
pub trait Groups: sealed::Tuple + 'static {
    /// The layout of each group.
    const LAYOUTS: &'static [GroupLayout<'static>];
}

/// Says that `G` is at position `SET` in a tuple of groups.
#[diagnostic::on_unimplemented(
    message = "this program has no group of type `{G}`",
    note = "its `bindings` are `{Self}`"
)]
pub trait HasGroup<G, const SET: usize>: Groups + sealed::Position<G, SET> {}

pub(crate) mod sealed {
    pub trait Tuple {
        const TYPES: &'static [super::TypeId];
    }

    pub trait Position<G, const SET: usize> {}
}

macro_rules! groups {
    ($(($($g:ident $set:literal)*))*) => {$(
        impl<$($g: Bindings),*> Groups for ($($g,)*) {
            const LAYOUTS: &'static [GroupLayout<'static>] = &[$($g::LAYOUT),*];
        }
        impl<$($g: Bindings),*> sealed::Tuple for ($($g,)*) {
            const TYPES: &'static [TypeId] = &[$(TypeId::of::<$g>()),*];
        }
        groups!(@each [$($g)*] $($g $set)*);
    )*};
    (@each [$($all:ident)*]) => {};
    (@each [$($all:ident)*] $g:ident $set:literal $($rest:tt)*) => {
        impl<$($all: Bindings),*> sealed::Position<$g, $set> for ($($all,)*) {}
        impl<$($all: Bindings),*> HasGroup<$g, $set> for ($($all,)*) {}
        groups!(@each [$($all)*] $($rest)*);
    };
}
groups!(() (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3));
