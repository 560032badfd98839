//! Random blocks in a uniform buffer, a storage buffer and `push`, read back by a shader.
//!
//! The offsets come from the rules of the OpenGL specification (7.6.2.2), written out here, and not
//! from the compiler. Rust types cannot be made at run time, so the matcher gets their descriptions,
//! and the device gets their bytes as plain words.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use lockstride::driver::matching::{Signature, link};
use lockstride::driver::shader::{Member, Origin, ResourceKind, Scalar, Shader, Type};
use lockstride::reflect::GroupLayout;
use lockstride::runtime::{self, Loaded, Source, Sources, Stage};
use lockstride::*;

use crate::harness::{Outcome, read_buffer};

on_both_backends!(every_member_reads_back);

const CASES: u64 = 24;
const BYTES: usize = 4096;

enum Shape {
    Vector(Scalar, u32),
    Matrix(u32, u32),
    Array(Box<Shape>, u32),
    Struct(Vec<Shape>),
}

#[derive(Clone, Copy, PartialEq)]
enum Rules {
    Std140,
    Std430,
    /// A plain Rust struct: fields in reverse, one-byte `bool`s and no more alignment than they need.
    Rust,
}

impl Shape {
    fn random(rng: &mut Rng, depth: u32) -> Self {
        let scalars = [Scalar::F32, Scalar::I32, Scalar::U32, Scalar::Bool];
        match rng.u32(..if depth == 0 { 4 } else { 7 }) {
            0..3 => Self::Vector(scalars[rng.usize(..4)], rng.u32(1..=4)),
            3 => Self::Matrix(rng.u32(2..=4), rng.u32(2..=4)),
            4 | 5 => Self::Array(Box::new(Self::random(rng, depth - 1)), rng.u32(1..=3)),
            _ => Self::random_struct(rng, depth - 1),
        }
    }

    fn random_struct(rng: &mut Rng, depth: u32) -> Self {
        Self::Struct((0..rng.u32(1..=5)).map(|_| Self::random(rng, depth)).collect())
    }

    /// The GLSL type. Structs are declared in `glsl` on the way.
    fn spell(&self, glsl: &mut String) -> String {
        match self {
            Self::Vector(scalar, count) => {
                let (alone, letter) = match scalar {
                    Scalar::I32 => ("int", "i"),
                    Scalar::U32 => ("uint", "u"),
                    Scalar::Bool => ("bool", "b"),
                    _ => ("float", ""),
                };
                if *count == 1 { alone.into() } else { format!("{letter}vec{count}") }
            }
            Self::Matrix(columns, rows) => format!("mat{columns}x{rows}"),
            Self::Array(element, len) => {
                let element = element.spell(glsl);
                let (base, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                format!("{base}[{len}]{inner}")
            }
            Self::Struct(_) => {
                let members = self.members(glsl).concat();
                let name = format!("S{}", glsl.len());
                *glsl += &format!("struct {name} {{ {members}}};\n");
                name
            }
        }
    }

    fn members(&self, glsl: &mut String) -> Vec<String> {
        let Self::Struct(members) = self else { unreachable!("blocks are structs") };
        let declare =
            |(index, member): (usize, &Self)| format!("{} m{index}; ", member.spell(glsl));
        members.iter().enumerate().map(declare).collect()
    }

    /// The description of a Rust type that follows `rules`, with its size and alignment.
    fn lay_out(&self, rules: Rules) -> (Type<'static>, u32, u32) {
        let round = |align: u32| if rules == Rules::Std140 { align.max(16) } else { align };
        let array = |(element, size, align): (Type<'static>, u32, u32), len| {
            let stride = size.next_multiple_of(align);
            let element = Box::leak(Box::new(element));
            (Type::Array { element, len: Some(len), stride }, stride * len, align)
        };
        match *self {
            Self::Vector(scalar, count) => {
                let (scalar, size) = match (scalar, rules) {
                    (Scalar::Bool, Rules::Rust) => (Scalar::Bool, 1),
                    (Scalar::Bool, _) => (Scalar::U32, 4),
                    _ => (scalar, 4),
                };
                let one = (Type::Vector(scalar, 1), size, size);
                let (ty, bytes, _) = if count == 1 { one } else { array(one, count) };
                (ty, bytes, if rules == Rules::Rust { size } else { bytes.next_power_of_two() })
            }
            Self::Matrix(columns, rows) => {
                Self::Array(Box::new(Self::Vector(Scalar::F32, rows)), columns).lay_out(rules)
            }
            Self::Array(ref element, len) => {
                let (ty, size, align) = element.lay_out(rules);
                array((ty, size, round(align)), len)
            }
            Self::Struct(ref shapes) => {
                let mut shapes: Vec<_> = shapes.iter().enumerate().collect();
                if rules == Rules::Rust {
                    shapes.reverse();
                }
                let (mut members, mut end, mut widest) = (Vec::new(), 0u32, round(1));
                for (index, shape) in shapes {
                    let (ty, size, align) = shape.lay_out(rules);
                    let (name, offset) = (format!("m{index}").leak(), end.next_multiple_of(align));
                    members.push(Member { name, offset, ty, origin: Origin::NONE });
                    (end, widest) = (offset + size, widest.max(align));
                }
                let size = end.next_multiple_of(widest);
                (Type::Struct { name: "Random", size, members: members.leak() }, size, widest)
            }
        }
    }

    /// Gives each scalar a random value in `bytes`, and lists a GLSL expression that should equal it.
    fn fill(&self, ty: Type<'_>, path: &str, bytes: &mut [u8], case: &mut Case) {
        match (self, ty) {
            (Self::Vector(scalar, _), Type::Vector(stored, _)) => {
                let number = case.rng.u32(..if *scalar == Scalar::Bool { 2 } else { 1 << 20 });
                match stored {
                    Scalar::Bool => bytes[0] = number as u8,
                    Scalar::F32 => bytes[..4].copy_from_slice(&(number as f32).to_ne_bytes()),
                    _ => bytes[..4].copy_from_slice(&number.to_ne_bytes()),
                }
                case.reads.push((format!("uint({path})"), number));
            }
            (_, Type::Array { element, len, stride }) => {
                let inner = match self {
                    Self::Array(inner, _) => inner,
                    Self::Matrix(_, rows) => &Self::Vector(Scalar::F32, *rows),
                    _ => self,
                };
                for index in 0..len.unwrap() {
                    let bytes = &mut bytes[(index * stride) as usize..];
                    inner.fill(*element, &format!("{path}[{index}]"), bytes, case);
                }
            }
            (Self::Struct(shapes), Type::Struct { members, .. }) => {
                for Member { name, offset, ty, .. } in members {
                    let path =
                        if path.is_empty() { name.to_string() } else { format!("{path}.{name}") };
                    let shape = &shapes[name[1..].parse::<usize>().unwrap()];
                    shape.fill(*ty, &path, &mut bytes[*offset as usize..], case);
                }
            }
            _ => unreachable!("`lay_out` keeps the shape"),
        }
    }
}

struct Case {
    rng: Rng,
    glsl: String,
    reads: Vec<(String, u32)>,
}

impl Case {
    /// Declares a random block, and returns the description and bytes of its Rust value.
    fn block(&mut self, qualifiers: &str, name: &str, rules: Rules) -> (Type<'static>, Words) {
        let fits = |shape: &Shape| shape.lay_out(Rules::Std140).1 as usize <= BYTES;
        let shapes = std::iter::repeat_with(|| Shape::random_struct(&mut self.rng, 3));
        let shape = shapes.into_iter().find(fits).unwrap();
        let members = shape.members(&mut self.glsl);
        self.glsl += &match name {
            "" => members.iter().map(|member| format!("{qualifiers} {member}\n")).collect(),
            _ => format!("{qualifiers} {name}Block {{ {}}} {name};\n", members.concat()),
        };
        let (ty, mut words) = (shape.lay_out(rules).0, Words([[0xdead_beef; 4]; BYTES / 16]));
        shape.fill(ty, name, bytemuck::bytes_of_mut(&mut words), self);
        (ty, words)
    }
}

fn every_member_reads_back(device: &Device) -> Outcome {
    for seed in 0..CASES {
        let glsl = "#version 450\nbuffer Seen { uint seen[]; };\n".into();
        let mut case = Case { rng: Rng::with_seed(seed), glsl, reads: Vec::new() };
        let uniform = case.block("layout(std140) uniform", "std140s", Rules::Std140);
        let storage = case.block("layout(std430) readonly buffer", "std430s", Rules::Std430);
        let push = match seed % 2 {
            0 => case.block("layout(push_constant) uniform", "pushed", Rules::Rust),
            _ => case.block("uniform", "", Rules::Rust),
        };
        let Case { glsl, reads, .. } = case;
        let store =
            |(index, (read, _)): (usize, &(String, u32))| format!("seen[{index}] = {read};\n");
        let body: String = reads.iter().enumerate().map(store).collect();
        let source = Source::Inline(format!("{glsl}void main() {{\n{body}}}"));
        let code = runtime::reflect(&Sources::new("Random").stage(Stage::Compute, source))?;

        let copies_for = |uniform, storage| {
            let mut bindings = Blocks::LAYOUT.bindings.to_vec();
            bindings[1].kind = ResourceKind::Uniform(uniform);
            bindings[2].kind = ResourceKind::Storage { ty: storage, writable: false };
            let groups = &[GroupLayout { name: "Blocks", bindings: &bindings }];
            let signature = Signature { push: Some(push.0), groups, ..AsWords::SIGNATURE };
            code.with_shader(|shader| {
                let links = link(&shader.interface, &signature);
                links.map(|links| links.push).map_err(|mismatch| mismatch.to_string())
            })
        };
        let copies = copies_for(uniform.0, storage.0).unwrap_or_else(|why| panic!("{why}\n{glsl}"));
        assert!(copies_for(shifted(uniform.0), storage.0).is_err(), "{glsl}");
        assert!(copies_for(uniform.0, shifted(storage.0)).is_err(), "{glsl}");
        let mut pushed = Words::zeroed();
        for copy in copies {
            let [from, to, len] = [copy.from, copy.to, copy.len].map(|bytes| bytes as usize);
            bytemuck::bytes_of_mut(&mut pushed)[to..][..len]
                .copy_from_slice(&bytemuck::bytes_of(&push.1)[from..][..len]);
        }

        let seen = device.buffer(BufferDesc::zeroed(reads.len()))?;
        let group = device.group(&Blocks {
            seen: StorageMut::new(&seen),
            std140s: Uniform::new(&device.buffer(&[uniform.1])?),
            std430s: Storage::new(&device.buffer(&[storage.1])?),
        })?;
        let pipeline = device.pipeline(AsWords(code), &PipelineDesc::compute())?;
        let mut encoder = device.encoder();
        encoder.compute(&pipeline)?.group(&group)?.push(&pushed)?.dispatch([1; 3])?;
        for (got, (read, wanted)) in read_buffer(device, encoder, &seen)?.iter().zip(&reads) {
            assert_result_eq!(got, wanted, "{read} with seed {seed}:\n{glsl}");
        }
    }
    Ok(())
}

/// The same struct with its last field four bytes late.
fn shifted(ty: Type<'static>) -> Type<'static> {
    let Type::Struct { name, size, members } = ty else { unreachable!("blocks are structs") };
    let mut members = members.to_vec();
    members.last_mut().unwrap().offset += 4;
    Type::Struct { name, size: size + 4, members: members.leak() }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Words([[u32; 4]; BYTES / 16]);

/// A `uvec4` for every 16 bytes, named `aa`, `ab` and so on.
const WORDS: &[Member<'static>] = &{
    const NAMES: &[[u8; 2]; BYTES / 16] = &{
        let (mut names, mut index) = ([[0; 2]; BYTES / 16], 0);
        while index < names.len() {
            names[index] = [b'a' + (index / 16) as u8, b'a' + (index % 16) as u8];
            index += 1;
        }
        names
    };
    let word =
        Member { name: "", offset: 0, ty: Type::Vector(Scalar::U32, 4), origin: Origin::NONE };
    let (mut words, mut index) = ([word; BYTES / 16], 0);
    while index < words.len() {
        let Ok(name) = str::from_utf8(&NAMES[index]) else { unreachable!() };
        words[index] = Member { name, offset: 16 * index as u32, ..word };
        index += 1;
    }
    words
};

// SAFETY: `WORDS` covers exactly the words of the struct.
unsafe impl Block for Words {
    const TYPE: Type<'static> = Type::Struct { name: "Words", size: BYTES as u32, members: WORDS };
}

#[derive(Bindings)]
struct Blocks {
    seen: StorageMut<u32>,
    std140s: Uniform<Words>,
    std430s: Storage<Words>,
}

/// The code, with an interface that sees its random blocks as words.
struct AsWords(Loaded<AsWords>);

impl Program for AsWords {
    type Input = ();
    type Push = Words;
    type Bindings = (Blocks,);
}

// SAFETY: the code is the compiler's, and every block keeps its kind, place and size.
unsafe impl Compiled for AsWords {
    type Program = Self;

    fn with_shader<R>(&self, f: impl FnOnce(&Shader<'_>) -> R) -> R {
        self.0.with_shader(|&(mut shader)| {
            let words = |size: u32| &WORDS[..size.div_ceil(16) as usize];
            let mut resources = shader.interface.resources.to_vec();
            for resource in resources.iter_mut().filter(|resource| resource.block_name != "Seen") {
                if let ResourceKind::Uniform(Type::Struct { size, members, .. })
                | ResourceKind::Storage { ty: Type::Struct { size, members, .. }, .. } =
                    &mut resource.kind
                {
                    *members = words(*size);
                }
            }
            shader.interface.resources = &resources;
            shader.interface.push.members = words(shader.interface.push.size);
            f(&shader)
        })
    }
}
