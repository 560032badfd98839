//! The Rust side of a program, as types.

use std::any::TypeId;

use lockstride_types::matching::Signature;
use lockstride_types::shader::Shader;
use lockstride_types::{GroupLayout, PushData, Reflection, Streams};

use crate::bindings::Bindings;

/// The types that feed a program. `program!` implements it.
pub trait Program: 'static {
    /// A [`Vertex`](crate::Vertex) type, a tuple of them, `()` or [`Dynamic`](crate::Dynamic).
    type Input: Streams;
    /// The value that changes from draw to draw: a [`Block`](crate::Block) type, `()` or
    /// [`DynamicBlock`](crate::DynamicBlock).
    type Push: PushData;
    /// A tuple of [`Bindings`] types, one of which may be [`DynamicBindings`](crate::DynamicBindings).
    type Bindings: Groups;

    /// The three types, described for the matcher.
    #[doc(hidden)]
    const SIGNATURE: Signature<'static> = signature::<Self>();
}

pub(crate) const fn signature<P: Program + ?Sized>() -> Signature<'static> {
    Signature {
        streams: P::Input::LAYOUTS,
        defaults: &[],
        push: P::Push::FIXED_TYPE,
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

    /// What the code reads and writes.
    fn reflect(&self) -> Reflection {
        self.with_shader(Reflection::new)
    }
}

// SAFETY: it lends what `C` lends.
unsafe impl<C: Compiled> Compiled for &C {
    type Program = C::Program;

    fn with_shader<R>(&self, f: impl FnOnce(&Shader<'_>) -> R) -> R {
        C::with_shader(self, f)
    }
}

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
    message = "this group's type is not among the program's `bindings`, which are `{Self}`",
    label = "the program takes no group of this type",
    note = "a generic function says that it is with `where P::Bindings: HasGroup<G, SET>`, \
            given `const SET: usize`"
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

/// A program that a render pass may bind: any but one that `program!` declared with a compute stage.
///
/// Every [`Program`] has this for `()`, so generic code needs no bound. A compute program has it
/// for a second type, which leaves the compiler nothing to infer.
#[doc(hidden)]
pub trait IsNoComputeProgram<Proof> {}

/// A program that may be dispatched: any but one that `program!` declared with a vertex stage. It
/// works as [`IsNoComputeProgram`] does.
#[doc(hidden)]
pub trait IsNoGraphicsProgram<Proof> {}

impl<P: Program> IsNoComputeProgram<()> for P {}
impl<P: Program> IsNoGraphicsProgram<()> for P {}
