//! The layout of a group of resources.

use crate::shader::ResourceKind;

/// The fields of a `Bindings` struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupLayout<'a> {
    /// The struct's name.
    pub name: &'a str,
    /// One entry for each field.
    pub bindings: &'a [Binding<'a>],
}

/// One field of a `Bindings` struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding<'a> {
    /// The field's name.
    pub name: &'a str,
    /// Other names that shaders know it by.
    pub renames: &'a [&'a str],
    /// What it holds.
    pub kind: ResourceKind<'a>,
    /// The length of an array; otherwise 1.
    pub count: u32,
}
