//! The vertex streams of a program, as a type.

use super::{Layout, Vertex};

/// The input of a program whose vertex layouts are given when its pipeline is made.
#[derive(Clone, Copy, Debug)]
pub struct Dynamic;

/// What may follow `input:` in a program.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a program's `input`",
    note = "give a type that derives `Vertex`, a tuple of up to eight such types, or `dynamic`"
)]
pub trait Streams: 'static {
    /// The layout of each stream, or `None` for [`Dynamic`].
    const LAYOUTS: Option<&'static [Layout<'static>]>;
}

impl Streams for Dynamic {
    const LAYOUTS: Option<&'static [Layout<'static>]> = None;
}

impl<V: Vertex + 'static> Streams for V {
    const LAYOUTS: Option<&'static [Layout<'static>]> = Some(&[V::LAYOUT]);
}

macro_rules! streams {
    ($(($($v:ident)*))*) => {$(
        impl<$($v: Vertex + 'static),*> Streams for ($($v,)*) {
            const LAYOUTS: Option<&'static [Layout<'static>]> = Some(&[$($v::LAYOUT),*]);
        }
    )*};
}
streams!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));
