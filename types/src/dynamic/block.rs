//! The bytes of a block, set by name.

use std::hash::{DefaultHasher, Hasher};
use std::marker::PhantomData;
use std::{fmt, ptr, slice};

use super::path::{find, mismatch, scalars};
use crate::group::hash_type;
use crate::matching::{PushCopy, link_value};
use crate::shader::{Member, OwnedShader, ResourceKind, Scalar, Type};
use crate::{Block, Error, ErrorKind, Result};

/// The bytes of a block or of `push` data, laid out as a program wants them and set by name.
///
/// It is the type of `push: dynamic`, where `Pipeline::push_data` gives one. `DynamicBindings::block`
/// gives one for a uniform or storage block, whose [`bytes`](Self::bytes) then go in a buffer. It suits
/// every program whose block has the same members.
///
/// A path is a member's exact name, and goes on as in GLSL: `lights[2].colour`. A failed call changes
/// nothing.
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// program! {
///     struct Spot {
///         vertex: inline r"#version 450
///             uniform vec2 centre;
///             uniform float size = 4;
///             void main() { gl_Position = vec4(centre, 0, size); }",
///         push: dynamic,
///     }
/// }
///
/// let pipeline = device.pipeline(Spot, &PipelineDesc::new(TargetFormats::new([Format::Depth16Unorm])))?;
/// let mut push = pipeline.push_data();
/// push.set("centre", &[0.5_f32, 0.0])?;
/// assert_eq!(push.numbers("size")?, [4.0]);
///
/// // What changes from draw to draw is looked up once.
/// let size = push.field::<f32>("size")?;
/// push.write(&size, &2.0)?;
/// assert_eq!(push.numbers("size")?, [2.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct DynamicBlock {
    bytes: Box<[u8]>,
    /// A hash of its names and types.
    shape: u64,
    shader: OwnedShader,
    /// Which of the program's resources it is, or `None` for its `push` block.
    resource: Option<usize>,
}

/// A path in a [`DynamicBlock`], looked up once and checked against `T`.
pub struct BlockField<T> {
    shape: u64,
    copies: Vec<PushCopy>,
    // The copies rely on `T`'s layout, so it must not coerce.
    value: PhantomData<fn(T) -> T>,
}

impl DynamicBlock {
    /// A program's `push` block, with its initialisers.
    #[doc(hidden)]
    pub fn of_push(shader: &OwnedShader) -> Self {
        let push = shader.get().interface.push;
        let mut bytes = push.initial.to_vec();
        bytes.resize(push.size as usize, 0);
        Self::new(shader, None, bytes)
    }

    /// Zeros for one of a program's resources, unless that is a texture.
    #[doc(hidden)]
    pub fn of_resource(shader: &OwnedShader, resource: usize) -> Option<Self> {
        let (ResourceKind::Uniform(ty) | ResourceKind::Storage { ty, .. }) =
            shader.get().interface.resources[resource].kind
        else {
            return None;
        };
        Some(Self::new(shader, Some(resource), vec![0; fixed_bytes(ty) as usize]))
    }

    fn new(shader: &OwnedShader, resource: Option<usize>, bytes: Vec<u8>) -> Self {
        let mut block = Self { bytes: bytes.into(), shape: 0, shader: shader.clone(), resource };
        let mut hasher = DefaultHasher::new();
        hash_type(block.ty(), &mut hasher);
        block.shape = hasher.finish();
        block
    }

    /// The least that a buffer for a block of this type holds: one element, if it ends in an array.
    #[doc(hidden)]
    pub fn least_bytes(ty: Type<'_>) -> usize {
        (fixed_bytes(ty) + trailing_array(ty).map_or(0, |(_, stride)| stride)) as usize
    }

    /// Whether the two have the same members.
    #[doc(hidden)]
    #[inline]
    pub fn is_like(&self, other: &Self) -> bool {
        self.shape == other.shape && self.bytes.len() == other.bytes.len()
    }

    fn ty(&self) -> Type<'_> {
        let interface = &self.shader.get().interface;
        match self.resource.map(|at| interface.resources[at].kind) {
            Some(ResourceKind::Uniform(ty) | ResourceKind::Storage { ty, .. }) => ty,
            _ => Type::Struct {
                name: "",
                size: interface.push.size,
                members: interface.push.members,
            },
        }
    }

    /// What it holds, in the order of the offsets.
    pub fn members(&self) -> &[Member<'_>] {
        self.ty().members()
    }

    /// All of it as the shader reads it, up to an array with no length if it ends in one. A buffer
    /// for such a block holds at least one element after these bytes.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Sets the value at `path`, which is checked as a field of typed `push` data would be. The empty
    /// path sets every member from the fields of a struct.
    pub fn set<T: Block>(&mut self, path: &str, value: &T) -> Result<&mut Self> {
        self.write(&self.field(path)?, value)
    }

    /// Looks `path` up for [`write`](Self::write).
    pub fn field<T: Block>(&self, path: &str) -> Result<BlockField<T>> {
        let copies = link_value(&find(self.ty(), path)?, T::TYPE).map_err(mismatch)?;
        Ok(BlockField { shape: self.shape, copies, value: PhantomData })
    }

    /// Sets a value that was looked up in this block, or in one with the same members.
    #[inline]
    pub fn write<T: Block>(&mut self, field: &BlockField<T>, value: &T) -> Result<&mut Self> {
        if field.shape != self.shape {
            return Err(mismatch("the field was looked up in a block with other members"));
        }
        for &PushCopy { from, to, len } in &field.copies {
            let (from, to, len) = (from as usize, to as usize, len as usize);
            // SAFETY: the matcher copies only scalars of `T`, which `Block` promises to be initialised.
            let bytes =
                unsafe { slice::from_raw_parts(ptr::from_ref(value).cast::<u8>().add(from), len) };
            self.bytes[to..to + len].copy_from_slice(bytes);
            // Only a `bool` ends off a word, and the shader reads all four of its bytes.
            self.bytes[to + len..(to + len).next_multiple_of(4)].fill(0);
        }
        Ok(self)
    }

    /// The scalars of the value at `path`, whatever its type, in the order of GLSL's constructors.
    pub fn numbers(&self, path: &str) -> Result<Vec<f64>> {
        let (Member { ty, offset, .. }, mut numbers) = (find(self.ty(), path)?, Vec::new());
        scalars(ty, offset, &mut |scalar, at| {
            let word: u32 = bytemuck::pod_read_unaligned(&self.bytes[at..at + 4]);
            numbers.push(match scalar {
                Scalar::Bool => u8::from(word != 0).into(),
                Scalar::I32 => word.cast_signed().into(),
                Scalar::U32 => word.into(),
                Scalar::F32 => f32::from_bits(word).into(),
                Scalar::F64 => bytemuck::pod_read_unaligned(&self.bytes[at..at + 8]),
            });
        });
        Ok(numbers)
    }

    /// Sets the value at `path` from numbers as a file or an editor has them: one for each of its
    /// scalars. An integer must be whole and in range, and a `bool` is 0 or 1.
    pub fn set_numbers(&mut self, path: &str, numbers: &[f64]) -> Result<&mut Self> {
        let (Member { ty, offset, .. }, mut places) = (find(self.ty(), path)?, Vec::new());
        scalars(ty, offset, &mut |scalar, at| places.push((scalar, at)));
        let (wanted, given) = (places.len(), numbers.len());
        if wanted != given {
            return Err(mismatch(format_args!(
                "`{path}` is `{ty}`, which takes {wanted} numbers, not {given}"
            )));
        }
        let encode = |(&(scalar, at), &number): (&(Scalar, usize), &f64)| {
            let (fits, word) = match scalar {
                Scalar::Bool => (number == 0.0 || number == 1.0, number as u32),
                Scalar::I32 => {
                    (f64::from(number as i32) == number, (number as i32).cast_unsigned())
                }
                Scalar::U32 => (f64::from(number as u32) == number, number as u32),
                Scalar::F32 => {
                    ((number as f32).is_finite() == number.is_finite(), (number as f32).to_bits())
                }
                Scalar::F64 => return Ok((at, number.to_ne_bytes().to_vec())),
            };
            let message = format_args!("`{path}` is `{ty}`, which cannot hold {number}");
            if fits {
                Ok((at, word.to_ne_bytes().to_vec()))
            } else {
                Err(Error::new(ErrorKind::OutOfRange, message))
            }
        };
        for (at, bytes) in places.iter().zip(numbers).map(encode).collect::<Result<Vec<_>>>()? {
            self.bytes[at..at + bytes.len()].copy_from_slice(&bytes);
        }
        Ok(self)
    }
}

/// The offset and stride of the array with no length that a block ends in.
fn trailing_array(block: Type<'_>) -> Option<(u32, u32)> {
    match block {
        Type::Struct {
            members: &[.., Member { offset, ty: Type::Array { len: None, stride, .. }, .. }],
            ..
        } => Some((offset, stride)),
        _ => None,
    }
}

fn fixed_bytes(block: Type<'_>) -> u32 {
    let size = if let Type::Struct { size, .. } = block { size } else { 0 };
    trailing_array(block).map_or(size, |(offset, _)| offset)
}

impl fmt::Debug for DynamicBlock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values =
            self.members().iter().filter_map(|m| Some((m.name, self.numbers(m.name).ok()?)));
        f.debug_map().entries(values).finish()
    }
}

impl<T> Clone for BlockField<T> {
    fn clone(&self) -> Self {
        Self { copies: self.copies.clone(), ..*self }
    }
}

impl<T> fmt::Debug for BlockField<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a field for `{}`", std::any::type_name::<T>())
    }
}
