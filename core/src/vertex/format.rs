//! The formats of vertex attributes.

use crate::shader::Scalar;

/// How the bytes of one attribute are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexFormat {
    component: Component,
    count: u8,
    conversion: Conversion,
}

/// What one component is stored as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named after Rust's types")]
pub enum Component {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F16,
    F32,
    F64,
}

/// What happens to a stored integer on its way to the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    /// Nothing: integers stay integers, and floats floats.
    None,
    /// It becomes a float in 0 to 1, or -1 to 1 if signed.
    Normalized,
    /// It becomes the float of the same value.
    Scaled,
}

impl VertexFormat {
    /// `count` components.
    pub const fn new(component: Component, count: u8, conversion: Conversion) -> Self {
        Self { component, count, conversion }
    }

    /// The number of components, 1 to 4.
    pub const fn components(self) -> u32 {
        self.count as u32
    }

    /// What a buffer offset of this attribute must be a multiple of.
    pub const fn align(self) -> u32 {
        match self.component {
            Component::U8 | Component::I8 => 1,
            Component::U16 | Component::I16 | Component::F16 => 2,
            Component::U32 | Component::I32 | Component::F32 => 4,
            Component::F64 => 8,
        }
    }

    /// The size in bytes.
    pub const fn size(self) -> u32 {
        self.align() * self.components()
    }

    /// What a shader reads the components as.
    pub const fn scalar(self) -> Scalar {
        match (self.component, self.conversion) {
            (Component::F64, _) => Scalar::F64,
            (Component::U8 | Component::U16 | Component::U32, Conversion::None) => Scalar::U32,
            (Component::I8 | Component::I16 | Component::I32, Conversion::None) => Scalar::I32,
            _ => Scalar::F32,
        }
    }
}
