//! The formats of vertex attributes.

use std::fmt;

use crate::shader::Scalar;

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
    /// Unsigned fields of 10, 10, 10 and 2 bits in one `u32`, from its lowest bit up.
    U10,
    /// Signed fields of 10, 10, 10 and 2 bits in one `u32`, from its lowest bit up.
    I10,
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

/// The arguments that describe a format to OpenGL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlFormat {
    /// The function that takes them.
    pub call: GlCall,
    /// The number of components, or `GL_BGRA`.
    pub size: i32,
    /// The component type, such as `GL_FLOAT`.
    pub data_type: u32,
    /// Whether integers are normalized. Only [`GlCall::Format`] takes it.
    pub normalized: bool,
}

/// The OpenGL function that sets an attribute's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GlCall {
    /// `glVertexArrayAttribFormat`: the shader reads floats.
    Format,
    /// `glVertexArrayAttribIFormat`: the shader reads integers.
    IFormat,
    /// `glVertexArrayAttribLFormat`: the shader reads doubles.
    LFormat,
}

enum Order {
    Rgba,
    Bgra,
}

struct Row {
    name: &'static str,
    vk: i32,
    components: u32,
    component: Component,
    conversion: Conversion,
    order: Order,
}

macro_rules! formats {
    ($($name:ident = $vk:literal: $n:literal $component:ident $conversion:ident $order:ident,)*) => {
        /// How the bytes of one attribute are read: the formats that OpenGL and Vulkan share.
        ///
        /// A name gives the kind, the bits of one component and the number of components.
        ///
        /// | Kind | Stored as | The shader reads |
        /// |---|---|---|
        /// | `Float` | floats | `float`, or `double` for 64 bits |
        /// | `Uint`, `Sint` | integers | `uint`, `int` |
        /// | `Unorm`, `Snorm` | integers | `float` in 0 to 1, or -1 to 1 |
        /// | `Uscaled`, `Sscaled` | integers | `float` of the same value |
        ///
        /// `10_10_10_2` is four components in one `u32`, the first in the lowest bits. `Bgra`
        /// exchanges the first and third components.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(missing_docs, reason = "described above")]
        #[non_exhaustive]
        pub enum VertexFormat {
            $($name,)*
        }

        impl VertexFormat {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }

        static ROWS: [Row; VertexFormat::ALL.len()] = [$(Row {
            name: stringify!($name),
            vk: $vk,
            components: $n,
            component: Component::$component,
            conversion: Conversion::$conversion,
            order: Order::$order,
        }),*];
    };
}

// Name = VkFormat: components, storage, conversion, order.
formats! {
    Float32 = 100: 1 F32 None Rgba,
    Float32x2 = 103: 2 F32 None Rgba,
    Float32x3 = 106: 3 F32 None Rgba,
    Float32x4 = 109: 4 F32 None Rgba,
    Float16 = 76: 1 F16 None Rgba,
    Float16x2 = 83: 2 F16 None Rgba,
    Float16x3 = 90: 3 F16 None Rgba,
    Float16x4 = 97: 4 F16 None Rgba,
    Float64 = 112: 1 F64 None Rgba,
    Float64x2 = 115: 2 F64 None Rgba,
    Float64x3 = 118: 3 F64 None Rgba,
    Float64x4 = 121: 4 F64 None Rgba,
    Unorm8 = 9: 1 U8 Normalized Rgba,
    Unorm8x2 = 16: 2 U8 Normalized Rgba,
    Unorm8x3 = 23: 3 U8 Normalized Rgba,
    Unorm8x4 = 37: 4 U8 Normalized Rgba,
    Snorm8 = 10: 1 I8 Normalized Rgba,
    Snorm8x2 = 17: 2 I8 Normalized Rgba,
    Snorm8x3 = 24: 3 I8 Normalized Rgba,
    Snorm8x4 = 38: 4 I8 Normalized Rgba,
    Uscaled8 = 11: 1 U8 Scaled Rgba,
    Uscaled8x2 = 18: 2 U8 Scaled Rgba,
    Uscaled8x3 = 25: 3 U8 Scaled Rgba,
    Uscaled8x4 = 39: 4 U8 Scaled Rgba,
    Sscaled8 = 12: 1 I8 Scaled Rgba,
    Sscaled8x2 = 19: 2 I8 Scaled Rgba,
    Sscaled8x3 = 26: 3 I8 Scaled Rgba,
    Sscaled8x4 = 40: 4 I8 Scaled Rgba,
    Uint8 = 13: 1 U8 None Rgba,
    Uint8x2 = 20: 2 U8 None Rgba,
    Uint8x3 = 27: 3 U8 None Rgba,
    Uint8x4 = 41: 4 U8 None Rgba,
    Sint8 = 14: 1 I8 None Rgba,
    Sint8x2 = 21: 2 I8 None Rgba,
    Sint8x3 = 28: 3 I8 None Rgba,
    Sint8x4 = 42: 4 I8 None Rgba,
    Unorm16 = 70: 1 U16 Normalized Rgba,
    Unorm16x2 = 77: 2 U16 Normalized Rgba,
    Unorm16x3 = 84: 3 U16 Normalized Rgba,
    Unorm16x4 = 91: 4 U16 Normalized Rgba,
    Snorm16 = 71: 1 I16 Normalized Rgba,
    Snorm16x2 = 78: 2 I16 Normalized Rgba,
    Snorm16x3 = 85: 3 I16 Normalized Rgba,
    Snorm16x4 = 92: 4 I16 Normalized Rgba,
    Uscaled16 = 72: 1 U16 Scaled Rgba,
    Uscaled16x2 = 79: 2 U16 Scaled Rgba,
    Uscaled16x3 = 86: 3 U16 Scaled Rgba,
    Uscaled16x4 = 93: 4 U16 Scaled Rgba,
    Sscaled16 = 73: 1 I16 Scaled Rgba,
    Sscaled16x2 = 80: 2 I16 Scaled Rgba,
    Sscaled16x3 = 87: 3 I16 Scaled Rgba,
    Sscaled16x4 = 94: 4 I16 Scaled Rgba,
    Uint16 = 74: 1 U16 None Rgba,
    Uint16x2 = 81: 2 U16 None Rgba,
    Uint16x3 = 88: 3 U16 None Rgba,
    Uint16x4 = 95: 4 U16 None Rgba,
    Sint16 = 75: 1 I16 None Rgba,
    Sint16x2 = 82: 2 I16 None Rgba,
    Sint16x3 = 89: 3 I16 None Rgba,
    Sint16x4 = 96: 4 I16 None Rgba,
    Uint32 = 98: 1 U32 None Rgba,
    Uint32x2 = 101: 2 U32 None Rgba,
    Uint32x3 = 104: 3 U32 None Rgba,
    Uint32x4 = 107: 4 U32 None Rgba,
    Sint32 = 99: 1 I32 None Rgba,
    Sint32x2 = 102: 2 I32 None Rgba,
    Sint32x3 = 105: 3 I32 None Rgba,
    Sint32x4 = 108: 4 I32 None Rgba,
    Unorm10_10_10_2 = 64: 4 U10 Normalized Rgba,
    Snorm10_10_10_2 = 65: 4 I10 Normalized Rgba,
    Uscaled10_10_10_2 = 66: 4 U10 Scaled Rgba,
    Sscaled10_10_10_2 = 67: 4 I10 Scaled Rgba,
    Unorm8x4Bgra = 44: 4 U8 Normalized Bgra,
    Unorm10_10_10_2Bgra = 58: 4 U10 Normalized Bgra,
    Snorm10_10_10_2Bgra = 59: 4 I10 Normalized Bgra,
}

impl VertexFormat {
    /// The format of `count` components in RGBA order, if there is one.
    pub const fn new(component: Component, count: u32, conversion: Conversion) -> Option<Self> {
        let mut index = 0;
        while index < ROWS.len() {
            let row = &ROWS[index];
            // RGBA rows come first, so they win over their BGRA twins.
            if row.components == count
                && row.component as u8 == component as u8
                && row.conversion as u8 == conversion as u8
            {
                return Some(Self::ALL[index]);
            }
            index += 1;
        }
        None
    }

    /// The variant's name.
    pub const fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    /// What one component is stored as.
    pub const fn component(self) -> Component {
        ROWS[self as usize].component
    }

    /// The number of components, 1 to 4.
    pub const fn components(self) -> u32 {
        ROWS[self as usize].components
    }

    /// What happens to a stored integer.
    pub const fn conversion(self) -> Conversion {
        ROWS[self as usize].conversion
    }

    /// Whether blue is stored first.
    pub const fn is_bgra(self) -> bool {
        matches!(ROWS[self as usize].order, Order::Bgra)
    }

    /// What a buffer offset of this attribute must be a multiple of.
    pub const fn align(self) -> u32 {
        use Component::*;
        match self.component() {
            U8 | I8 => 1,
            U16 | I16 | F16 => 2,
            U32 | I32 | F32 | U10 | I10 => 4,
            F64 => 8,
        }
    }

    /// The size in bytes.
    pub const fn size(self) -> u32 {
        match self.component() {
            Component::U10 | Component::I10 => 4,
            _ => self.align() * self.components(),
        }
    }

    /// The number of shader locations it takes: two for three or four `f64`s, otherwise one.
    pub const fn locations(self) -> u32 {
        if matches!(self, Self::Float64x3 | Self::Float64x4) { 2 } else { 1 }
    }

    /// What a shader reads the components as.
    pub const fn scalar(self) -> Scalar {
        use Component::*;
        match (self.component(), self.conversion()) {
            (F64, _) => Scalar::F64,
            (U8 | U16 | U32, Conversion::None) => Scalar::U32,
            (I8 | I16 | I32, Conversion::None) => Scalar::I32,
            _ => Scalar::F32,
        }
    }

    /// The value of the equal `VkFormat`.
    pub const fn vk(self) -> i32 {
        ROWS[self as usize].vk
    }

    /// The arguments for OpenGL's `glVertexArrayAttribFormat` family.
    pub const fn gl(self) -> GlFormat {
        const GL_BGRA: i32 = 0x80E1;
        GlFormat {
            call: match self.scalar() {
                Scalar::F32 => GlCall::Format,
                Scalar::F64 => GlCall::LFormat,
                _ => GlCall::IFormat,
            },
            size: if self.is_bgra() { GL_BGRA } else { self.components() as i32 },
            data_type: match self.component() {
                Component::I8 => 0x1400,  // GL_BYTE
                Component::U8 => 0x1401,  // GL_UNSIGNED_BYTE
                Component::I16 => 0x1402, // GL_SHORT
                Component::U16 => 0x1403, // GL_UNSIGNED_SHORT
                Component::I32 => 0x1404, // GL_INT
                Component::U32 => 0x1405, // GL_UNSIGNED_INT
                Component::F32 => 0x1406, // GL_FLOAT
                Component::F64 => 0x140A, // GL_DOUBLE
                Component::F16 => 0x140B, // GL_HALF_FLOAT
                Component::U10 => 0x8368, // GL_UNSIGNED_INT_2_10_10_10_REV
                Component::I10 => 0x8D9F, // GL_INT_2_10_10_10_REV
            },
            normalized: matches!(self.conversion(), Conversion::Normalized),
        }
    }
}

impl fmt::Display for VertexFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
