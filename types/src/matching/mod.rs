//! Matching Rust types to a shader's interface.
//!
//! The checks are `const fn`s. `program!` evaluates them while the crate compiles and [`link`]
//! calls them when a pipeline is made, so a mistake reads the same in both places.

#![expect(clippy::result_large_err, reason = "a `const fn` cannot box its error")]

/// `for (index, item) in slice.iter().enumerate()`, which a `const fn` cannot say.
macro_rules! each {
    ($index:pat, $item:pat in $slice:expr => $body:block) => {{
        let (slice, mut next) = ($slice, 0);
        let len = slice.len();
        while next < len {
            let ($index, $item) = (next, &slice[next]);
            next += 1;
            $body
        }
    }};
}

/// `?`, which a `const fn` cannot say either.
macro_rules! attempt {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(mismatch) => return Err(mismatch),
        }
    };
}

mod blocks;
mod inputs;
mod message;
mod mismatch;
mod names;
mod push;
mod resources;
mod spelling;
#[cfg(test)]
mod tests;
mod values;

pub use crate::text::Text;
pub use inputs::check_inputs;
pub use mismatch::{Candidates, Field, Mismatch, Variable};
pub(crate) use names::same as same_name;
pub use push::check_push;
pub(crate) use push::link_value;
pub use resources::{check_resource, check_resources};

use crate::shader::{Interface, Type};
use crate::{GroupLayout, Layout};

/// The Rust side of a program.
#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    /// The vertex streams. `None` leaves the inputs unchecked, for `input: dynamic` at build time.
    pub streams: Option<&'a [Layout<'a>]>,
    /// Names of inputs that get a constant value when no stream has them.
    pub defaults: &'a [&'a str],
    /// The `push` type. `None` takes whatever the shader has.
    pub push: Option<Type<'a>>,
    /// The `bindings` types, in set order. A dynamic one takes what the others do not feed.
    pub groups: &'a [GroupLayout<'a>],
}

/// Where everything that a shader uses comes from.
#[derive(Debug, Default)]
pub struct Links {
    /// One entry for each column of each input.
    pub inputs: Vec<InputLink>,
    /// The group and field of each resource, in the interface's order.
    pub resources: Vec<Slot>,
    /// The resource that each field of the dynamic group stands for, if there is such a group.
    pub dynamic: Option<Vec<usize>>,
    /// What to copy from a `push` value into the initial block. Neighbouring runs are joined.
    pub push: Vec<PushCopy>,
}

/// Where one column of a vertex input comes from.
#[derive(Clone, Copy, Debug)]
pub struct InputLink {
    /// The index in [`Interface::inputs`].
    pub input: usize,
    /// The location in the compiled code.
    pub location: u32,
    /// What feeds it.
    pub source: InputSource,
}

/// What feeds a vertex input.
#[derive(Clone, Copy, Debug)]
pub enum InputSource {
    /// `signature.streams[stream].attributes[attribute]`.
    #[expect(missing_docs, reason = "described above")]
    Stream { stream: usize, attribute: usize },
    /// `signature.defaults[..]`.
    Default(usize),
}

/// A field of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// The group's position in `bindings`.
    pub set: u32,
    /// The field's position in the group.
    pub binding: u32,
}

/// A run of bytes to copy from a Rust value to the shader's `push` block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PushCopy {
    /// The offset in the Rust value.
    pub from: u32,
    /// The offset in the block.
    pub to: u32,
    /// The length.
    pub len: u32,
}

/// Pairs what the shader uses with what Rust gives.
pub fn link<'a>(
    interface: &Interface<'a>,
    signature: &Signature<'a>,
) -> Result<Links, Mismatch<'a>> {
    let (inputs, push) = (inputs::link(interface, signature)?, push::link(interface, signature)?);
    let (resources, dynamic) = resources::link(interface, signature)?;
    Ok(Links { inputs, resources, dynamic, push })
}
