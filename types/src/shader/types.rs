//! The memory layout of a value, as a shader or Rust sees it.

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// One byte in Rust, four in a shader.
    Bool,
    /// `int`.
    I32,
    /// `uint`.
    U32,
    /// `float`.
    F32,
    /// `double`.
    F64,
}

/// The layout of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type<'a> {
    /// A scalar (one component) or a vector.
    Vector(Scalar, u32),
    /// A matrix. `stride` is between columns, or between rows if `row_major`.
    #[expect(missing_docs, reason = "described above")]
    Matrix { scalar: Scalar, columns: u32, rows: u32, stride: u32, row_major: bool },
    /// An array. `len` is `None` if the buffer's size decides it.
    #[expect(missing_docs, reason = "described above")]
    Array { element: &'a Type<'a>, len: Option<u32>, stride: u32 },
    /// A struct or a block, of `size` bytes.
    #[expect(missing_docs, reason = "described above")]
    Struct { name: &'a str, size: u32, members: &'a [Member<'a>] },
}

impl<'a> Type<'a> {
    /// The members of a struct. Any other type has none.
    pub const fn members(self) -> &'a [Member<'a>] {
        if let Self::Struct { members, .. } = self { members } else { &[] }
    }
}

/// A member of a struct or block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member<'a> {
    /// Its name.
    pub name: &'a str,
    /// Bytes from the start of the struct.
    pub offset: u32,
    /// Its layout.
    pub ty: Type<'a>,
    /// Where GLSL declares it.
    pub origin: Origin<'a>,
}

/// A place in GLSL source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin<'a> {
    /// The file, as the user named it.
    pub file: &'a str,
    /// Counted from 1.
    pub line: u32,
}

impl Origin<'_> {
    /// The origin of what Rust declares.
    pub const NONE: Self = Self { file: "", line: 0 };
}
