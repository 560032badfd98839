//! The vertex input of a pipeline, checked against the device.

use lockstride_types::matching::{InputLink, InputSource};
use lockstride_types::shader::Scalar;
use lockstride_types::vertex::{Component, Conversion};
use lockstride_types::{Layout, Result, Step, VertexFormat};

use super::check::Check;
use crate::desc::{Capabilities, MAX_STREAMS};
use crate::driver::{Factory, VertexInput};
use crate::error::{ensure, error, within};

/// What a draw must know of a vertex stream.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StreamShape {
    pub(crate) stride: u32,
    /// The bytes that the last element needs.
    pub(crate) extent: u32,
    pub(crate) align: u32,
    pub(crate) step: Step,
}

#[derive(Debug, Default)]
pub(super) struct Inputs {
    pub(super) shapes: Vec<StreamShape>,
    pub(super) attributes: Vec<VertexInput>,
    /// The values of absent attributes: one more stream, with a stride of zero.
    pub(super) defaults: Vec<[u32; 4]>,
}

impl Check<'_> {
    pub(super) fn streams(&self, streams: &[Layout<'_>]) -> Result<()> {
        let (count, label) = (streams.len(), self.label);
        ensure!(
            count <= MAX_STREAMS,
            Size,
            "{label} has {count} streams; the most is {MAX_STREAMS}"
        );
        for stream in streams {
            stream.check().map_err(|problem| error!(Mismatch, "{problem}"))?;
            within!(
                self.info.limits,
                max_vertex_stride,
                stream.stride,
                "the stride of `{}`",
                stream.name
            );
            let (Layout { name, stride, .. }, limits) = (stream, &self.info.limits);
            let alignment = limits.vertex_stride_alignment.max(1);
            ensure!(
                stride.is_multiple_of(alignment),
                Unsupported,
                "the stride of `{name}` is {stride}, but this device's `vertex_stride_alignment` \
                 is {alignment}"
            );
            if *stride == 0 {
                self.info.require(Capabilities::ZERO_STRIDE, format_args!("`{name}`"))?;
            }
        }
        Ok(())
    }

    pub(super) fn inputs(
        &self,
        factory: &dyn Factory,
        streams: &[Layout<'_>],
        defaults: &[(&str, [f32; 4])],
        links: &[InputLink],
    ) -> Result<Inputs> {
        let (limits, mut inputs) = (&self.info.limits, Inputs::default());
        inputs.shapes.extend(streams.iter().map(|stream| StreamShape {
            stride: stream.stride,
            extent: stream.extent().clamp(1, u32::MAX.into()) as u32,
            align: stream.align(),
            step: stream.step,
        }));
        for &InputLink { input, location, source } in links {
            let input = &self.interface.inputs[input];
            let (name, stream, offset, format) = match source {
                InputSource::Stream { stream, attribute } => {
                    let field = &streams[stream].attributes[attribute];
                    let name = match (field.name, streams[stream].name) {
                        ("", owner) => format!("attribute {attribute} of `{owner}`"),
                        (name, owner) => format!("field `{name}` of `{owner}`"),
                    };
                    (name, stream, field.offset, field.format)
                }
                InputSource::Default(index) => {
                    let (name, value) = defaults[index];
                    let what = format_args!("the default `{name}`");
                    self.info.require(Capabilities::ZERO_STRIDE, what)?;
                    let (format, bits) = encode_default(name, value, input.scalar)?;
                    let offset = size_of_val(inputs.defaults.as_slice()) as u32;
                    inputs.defaults.push(bits);
                    (format!("the default `{name}`"), streams.len(), offset, format)
                }
            };
            let locations = u64::from(location) + u64::from(format.locations());
            within!(
                limits,
                max_vertex_attributes,
                locations,
                "the number of locations up to {name}"
            );
            within!(limits, max_vertex_offset, offset, "the offset of {name}");
            let format = match (factory.reads_vertex_format(format), inputs.shapes.get_mut(stream))
            {
                (false, Some(shape)) => widen(format, offset, input.components, shape)
                    .filter(|&wider| factory.reads_vertex_format(wider)),
                (able, _) => able.then_some(format),
            }
            .ok_or_else(|| {
                error!(Unsupported, "{name} is {format}, which this device cannot read")
            })?;
            if streams.get(stream).is_some_and(|layout| offset + format.size() > layout.stride) {
                self.info.require(Capabilities::ATTRIBUTES_PAST_STRIDE, &name)?;
            }
            inputs.attributes.push(VertexInput { location, stream: stream as u32, offset, format });
        }
        Ok(inputs)
    }
}

/// Many Vulkan devices lack three components of 8 or 16 bits. Four do as well if the shader reads
/// no fourth, and if the value starts on a 4-byte word: the extra bytes then end that value's last
/// word, so they are inside the buffer.
fn widen(
    format: VertexFormat,
    offset: u32,
    components_read: u32,
    shape: &mut StreamShape,
) -> Option<VertexFormat> {
    let is_short = format.components() == 3 && format.align() < 4 && components_read < 4;
    if !is_short || !offset.is_multiple_of(4) || !shape.stride.is_multiple_of(4) {
        return None;
    }
    shape.align = shape.align.max(4);
    VertexFormat::new(format.component(), 4, format.conversion())
}

fn encode_default(name: &str, value: [f32; 4], scalar: Scalar) -> Result<(VertexFormat, [u32; 4])> {
    let (component, exact, bits) = match scalar {
        Scalar::F32 => (Component::F32, value, value.map(f32::to_bits)),
        Scalar::U32 => (Component::U32, value.map(|v| v as u32 as f32), value.map(|v| v as u32)),
        Scalar::I32 => {
            (Component::I32, value.map(|v| v as i32 as f32), value.map(|v| v as i32 as u32))
        }
        _ => {
            return Err(error!(Unsupported, "`{name}` is {scalar:?}, which cannot have a default"));
        }
    };
    ensure!(
        exact == value,
        Mismatch,
        "the default of `{name}` is {value:?}, which is not {scalar:?}"
    );
    Ok((VertexFormat::new(component, 4, Conversion::None).expect("a plain format"), bits))
}

#[test]
fn three_short_components_widen_only_where_the_fourth_is_harmless() {
    use VertexFormat::*;
    let widened = |format, offset, components_read, stride| {
        let mut shape = StreamShape { stride, extent: stride, align: 2, step: Step::Vertex };
        widen(format, offset, components_read, &mut shape).map(|wider| (wider, shape.align))
    };
    assert_eq!(widened(Snorm8x3, 0, 3, 4), Some((Snorm8x4, 4)));
    assert_eq!(widened(Uscaled16x3, 4, 3, 12), Some((Uscaled16x4, 4)));
    assert_eq!(widened(Snorm8x3, 0, 4, 4), None, "the shader must see w = 1");
    assert_eq!(widened(Snorm8x3, 1, 3, 4), None);
    assert_eq!(widened(Uint16x3, 0, 3, 6), None);
    assert_eq!(widened(Float64x3, 0, 3, 32), None);
}
