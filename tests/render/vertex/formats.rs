//! Every format, against a decode on the CPU.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use lockstride::driver::shader::Scalar;
use lockstride::vertex::{Component, Conversion};
use lockstride::{Attribute, Device, Draw, ErrorKind, Layout, Result, Step, Vertex, VertexFormat};

use super::probe::{Fetched, points, probes};
use crate::harness::{Outcome, assert_fails};

on_both_backends! {
    quantised_meshes_draw,
    doubles_are_exact_or_refused,
    random_layouts_of_every_format_read_as_on_the_cpu,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(super) struct Position {
    #[vertex(scaled)]
    position: [u16; 3],
    _pad: u16,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(super) struct Normal {
    #[vertex(normalized)]
    normal: [i8; 3],
    #[vertex(normalized)]
    weight: u8,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(super) struct Precise {
    four: [f64; 4],
    uv: [f32; 2],
    three: [f64; 3],
    two: [f64; 2],
    one: f64,
}

probes! {
    Quantised: "tests/render/vertex/shaders/quantised.vert", input: (Position, Normal, u32);
    Doubles: "tests/render/vertex/shaders/doubles.vert", input: Precise;
    Any: "tests/render/vertex/shaders/any.vert", input: dynamic;
}

#[track_caller]
fn assert_close(found: [f32; 4], expected: [f32; 4]) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-6);
    assert_result!(close, "{found:?} is not {expected:?}");
}

fn quantised_meshes_draw(device: &Device) -> Outcome {
    let positions = [[1, 2, 3], [0, 32768, 65535]].map(|position| Position { position, _pad: 7 });
    let normals = [([-128, -127, 127], 128), ([0, 64, -1], 255)];
    let positions = device.buffer(&positions)?;
    let normals = device.buffer(&normals.map(|(normal, weight)| Normal { normal, weight }))?;
    let ids = device.buffer(&[16_777_217, u32::MAX])?;
    let pipeline = device.pipeline(Quantised, &points())?;
    let streams = (&positions, &normals, &ids);
    let fetched = Fetched::by(device, &pipeline, 3, |bound| bound.draw(streams).map(drop))?;

    assert_result_eq!(fetched.floats(0, 0, 0), [1.0, 2.0, 3.0, 1.0]);
    assert_result_eq!(fetched.floats(0, 1, 0), [0.0, 32768.0, 65535.0, 1.0]);
    assert_close(fetched.floats(0, 0, 1), [-1.0, -1.0, 1.0, 128.0 / 255.0]);
    assert_close(fetched.floats(0, 1, 1), [0.0, 64.0 / 127.0, -1.0 / 127.0, 1.0]);
    assert_result_eq!([0, 1].map(|vertex| fetched.bits(0, vertex, 2)[0]), [16_777_217, u32::MAX]);
    Ok(())
}

fn doubles_are_exact_or_refused(device: &Device) -> Outcome {
    let pipeline = device.pipeline(Doubles, &points());
    if !device.reads_vertex_format(VertexFormat::Float64x4) {
        assert_fails(pipeline, ErrorKind::Unsupported, &["of `Precise` is Float64"]);
        return Ok(());
    }
    let mut rng = Rng::with_seed(1);
    let vertices: [Precise; 3] = std::array::from_fn(|_| {
        let [a, b, c, d, e, f, g, h, i, one] = std::array::from_fn(|_| rng.f64() - 0.5);
        let uv = [rng.f32(), rng.f32()];
        Precise { four: [a, b, c, d], uv, three: [e, f, g], two: [h, i], one }
    });
    let buffer = device.buffer(&vertices)?;
    let fetched = Fetched::by(device, &pipeline?, 6, |bound| bound.draw(&buffer).map(drop))?;
    for (vertex, Precise { four, uv, three, two, one }) in (0..).zip(vertices) {
        let found = [0, 1, 2, 3, 4, 5].map(|slot| fetched.bits(0, vertex, slot));
        let expected = [&four[..], &uv.map(f64::from), &three, &[one], &two].concat();
        assert_result_eq!(bytemuck::cast::<_, [f64; 12]>(found)[..], expected);
    }
    Ok(())
}

/// The inputs of `any.vert`, by slot: the name, what it reads, and whether it is a vector.
const INPUTS: [(&str, Scalar, bool); 8] = [
    ("float1", Scalar::F32, false),
    ("float4a", Scalar::F32, true),
    ("float4b", Scalar::F32, true),
    ("float4c", Scalar::F32, true),
    ("uint1", Scalar::U32, false),
    ("uint4", Scalar::U32, true),
    ("int1", Scalar::I32, false),
    ("int4", Scalar::I32, true),
];
const ELEMENTS: u32 = 6;

fn feeds(format: VertexFormat, (_, scalar, is_vector): (&str, Scalar, bool)) -> bool {
    format.scalar() == scalar && (format.components() > 1) == is_vector
}

/// What the specifications say a shader reads from `bytes`.
fn decode(format: VertexFormat, bytes: &[u8]) -> [f64; 4] {
    use Component::*;
    let component = format.component();
    let mut all = [0; 16];
    all[..format.size() as usize].copy_from_slice(&bytes[..format.size() as usize]);
    let mut rest = u128::from_le_bytes(all);
    let mut values = [0.0, 0.0, 0.0, 1.0];
    for (index, value) in values.iter_mut().enumerate().take(format.components() as usize) {
        let bits = match component {
            U10 | I10 => [10, 10, 10, 2][index],
            _ => format.align() * 8,
        };
        let raw = (rest & ((1 << bits) - 1)) as i64;
        rest >>= bits;
        let signed = matches!(component, I8 | I16 | I32 | I10);
        let integer = if signed { raw << (64 - bits) >> (64 - bits) } else { raw } as f64;
        let most = ((1i64 << (bits - u32::from(signed))) - 1) as f64;
        *value = match (component, format.conversion()) {
            (F16, _) => half::f16::from_bits(raw as u16).to_f64(),
            (F32, _) => f32::from_bits(raw as u32).into(),
            (_, Conversion::Normalized) => (integer / most).max(-1.0),
            _ => integer,
        };
    }
    if format.is_bgra() {
        values.swap(0, 2);
    }
    values
}

/// A random stream with its bytes.
struct Stream {
    attributes: Vec<Attribute<'static>>,
    stride: u32,
    step: Step,
    /// Where its slice starts in `bytes`.
    start: usize,
    bytes: Vec<u8>,
}

impl Stream {
    fn random(rng: &mut Rng, mut attributes: Vec<Attribute<'static>>) -> Self {
        let (mut end, mut align) = (0u32, 1);
        for Attribute { offset, format, .. } in &mut attributes {
            *offset = (end + rng.u32(..6)).next_multiple_of(format.align());
            (end, align) = (*offset + format.size(), align.max(format.align()));
        }
        let stride = (end + rng.u32(..9)).next_multiple_of(align);
        let start = (rng.u32(..5) * align) as usize;
        // Extreme bytes make the ends of each integer range likely.
        let byte = |_| [0x00, 0x7F, 0x80, 0xFF].get(rng.usize(..8)).copied().unwrap_or(rng.u8(..));
        let bytes = (0..start + ((ELEMENTS - 1) * stride + end) as usize).map(byte).collect();
        let step = if rng.u8(..3) == 0 { Step::Instance } else { Step::Vertex };
        Self { attributes, stride, step, start, bytes }
    }

    fn layout(&self) -> Layout<'_> {
        Layout { step: self.step, ..Layout::new("random", self.stride, &self.attributes) }
    }

    fn read(&self, name: &str, instance: u32, vertex: u32) -> Option<(VertexFormat, [f64; 4])> {
        let attribute = self.attributes.iter().find(|attribute| attribute.name == name)?;
        let element = if self.step == Step::Instance { instance } else { vertex };
        let at = self.start + (element * self.stride + attribute.offset) as usize;
        Some((attribute.format, decode(attribute.format, &self.bytes[at..])))
    }
}

/// Streams that use `wanted`, and some of `formats` for most other inputs.
fn random_streams(rng: &mut Rng, wanted: VertexFormat, formats: &[VertexFormat]) -> Vec<Stream> {
    let mut groups = vec![Vec::new(); 3];
    let mut inputs = INPUTS;
    rng.shuffle(&mut inputs);
    let reserved = inputs.iter().position(|&input| feeds(wanted, input));
    for (index, input) in inputs.into_iter().enumerate() {
        let fitting = Vec::from_iter(formats.iter().filter(|&&format| feeds(format, input)));
        let format = match Some(index) == reserved {
            true => wanted,
            false if rng.u8(..5) == 0 => continue,
            false => *rng.choice(fitting).unwrap(),
        };
        groups[rng.usize(..3)].push(Attribute::new(input.0, 0, format).at(index as u32));
    }
    groups.into_iter().filter(|g| !g.is_empty()).map(|group| Stream::random(rng, group)).collect()
}

fn agrees(found: u32, expected: f64, scalar: Scalar, format: Option<VertexFormat>) -> bool {
    let float = f64::from(f32::from_bits(found));
    // Devices may flush numbers this small to zero.
    let tiny = match format.map(VertexFormat::component) {
        Some(Component::F16) => half::f16::MIN_POSITIVE.to_f64(),
        _ => f32::MIN_POSITIVE.into(),
    };
    match scalar {
        Scalar::U32 => f64::from(found) == expected,
        Scalar::I32 => f64::from(found.cast_signed()) == expected,
        _ if format.is_some_and(|format| format.conversion() == Conversion::Normalized) => {
            (float - expected).abs() <= 1e-6
        }
        _ => float == expected || expected.is_nan() || float == 0.0 && expected.abs() < tiny,
    }
}

fn random_layouts_of_every_format_read_as_on_the_cpu(device: &Device) -> Outcome {
    let mut rng = Rng::with_seed(0x5EED);
    let singles = VertexFormat::ALL.iter().filter(|format| format.scalar() != Scalar::F64);
    let (formats, lacking): (Vec<_>, Vec<_>) =
        singles.copied().partition(|&format| device.reads_vertex_format(format));
    assert!(formats.len() > lacking.len(), "the device lacks {lacking:?}");
    let defaults = INPUTS.map(|(name, _, is_vector)| {
        (name, if is_vector { [2.0, 3.0, 4.0, 5.0] } else { [6.0, 0.0, 0.0, 1.0] })
    });

    for &wanted in formats.iter().chain(&lacking) {
        let streams = random_streams(&mut rng, wanted, &formats);
        let layouts = Vec::from_iter(streams.iter().map(Stream::layout));
        let pipeline = device.pipeline(Any, &points().streams(&layouts).defaults(&defaults));
        if lacking.contains(&wanted) {
            assert_fails(pipeline, ErrorKind::Unsupported, &[wanted.name()]);
            continue;
        }
        let buffers = streams.iter().map(|s| device.buffer(&s.bytes)?.slice(s.start..));
        let buffers = buffers.collect::<Result<Vec<_>>>()?;
        let (vertices, instances) = (rng.u32(..3)..ELEMENTS, rng.u32(..ELEMENTS - 1)..ELEMENTS);
        let draw = Draw::new(&buffers).range(vertices.clone()).instances(instances.clone());
        let fetched = Fetched::by(device, &pipeline?, 8, |bound| bound.draw(draw).map(drop))?;

        for (instance, vertex) in instances.flat_map(|i| vertices.clone().map(move |v| (i, v))) {
            for (slot, (name, scalar, _)) in INPUTS.into_iter().enumerate() {
                let read = streams.iter().find_map(|stream| stream.read(name, instance, vertex));
                let (format, expected) = read.unzip();
                let expected = expected.unwrap_or(defaults[slot].1.map(f64::from));
                let found = fetched.bits(instance, vertex, slot as u32);
                assert_result!(
                    found.into_iter().zip(expected).all(|(a, b)| agrees(a, b, scalar, format)),
                    "`{name}` of vertex {vertex}, instance {instance} is {found:x?}, not {expected:?}\n{}",
                    Vec::from_iter(layouts.iter().map(Layout::to_string)).join("\n"),
                );
            }
        }
    }
    Ok(())
}
