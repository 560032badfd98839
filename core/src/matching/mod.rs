//! Matching Rust types to a shader's interface.

use crate::shader::{Interface, Type};
use crate::{Binding, GroupLayout, Layout};

/// The Rust side of a program.
#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    /// The vertex streams. `None` leaves the inputs unchecked, for `input: dynamic` at build time.
    pub streams: Option<&'a [Layout<'a>]>,
    /// Names of inputs that get a constant value when no stream has them.
    pub defaults: &'a [&'a str],
    /// The `push` type.
    pub push: Type<'a>,
    /// The `bindings` types, in set order.
    pub groups: &'a [GroupLayout<'a>],
}

/// Where everything that a shader uses comes from.
#[derive(Debug, Default)]
pub struct Links {
    /// One entry for each column of each input.
    pub inputs: Vec<InputLink>,
    /// The group and field of each resource, in the interface's order.
    pub resources: Vec<Slot>,
    /// What to copy from a `push` value into a zeroed block. Neighbouring runs are joined.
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
pub fn link(_interface: &Interface<'_>, _signature: &Signature<'_>) -> Result<Links, String> {
    let _: Option<Binding<'_>> = None;
    Err("the matcher is not written yet".into())
}
