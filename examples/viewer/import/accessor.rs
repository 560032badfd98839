//! Accessors as streams. The GPU reads their bytes as the file has them, unless they are sparse.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;
use gltf::Accessor;
use gltf::accessor::{DataType, Dimensions};
use lockstride::vertex::{Component, Conversion};
use lockstride::{IndexType, Limits, VertexFormat};

use super::file::File;
use crate::model::{Bounds, Model, Stream};

/// Remembers what it has read, as primitives share accessors and accessors share views.
pub(super) struct Accessors<'a> {
    file: &'a File<'a>,
    views: HashMap<usize, usize>,
    expanded: HashMap<usize, usize>,
    bounds: HashMap<usize, Bounds>,
    highest_indices: HashMap<usize, usize>,
}

impl<'a> Accessors<'a> {
    pub(super) fn new(file: &'a File<'a>) -> Self {
        let (views, expanded, bounds, highest_indices) = Default::default();
        Self { file, views, expanded, bounds, highest_indices }
    }

    /// A vertex attribute with one of these numbers of `components`.
    pub(super) fn attribute(
        &mut self,
        model: &mut Model,
        accessor: &Accessor<'_>,
        components: &[Dimensions],
    ) -> Result<Stream> {
        let (data_type, shape) = (accessor.data_type(), accessor.dimensions());
        let conversion = match data_type {
            DataType::F32 => Conversion::None,
            _ if accessor.normalized() => Conversion::Normalized,
            _ => Conversion::Scaled,
        };
        let component = match data_type {
            DataType::I8 => Component::I8,
            DataType::U8 => Component::U8,
            DataType::I16 => Component::I16,
            DataType::U16 => Component::U16,
            DataType::U32 => Component::U32,
            DataType::F32 => Component::F32,
        };
        let format = VertexFormat::new(component, shape.multiplicity() as u32, conversion)
            .filter(|_| components.contains(&shape))
            .with_context(|| format!("it cannot be a {shape:?} of {data_type:?}"))?;
        self.stream(model, accessor, format)
    }

    pub(super) fn indices(
        &mut self,
        model: &mut Model,
        accessor: &Accessor<'_>,
        vertices: usize,
    ) -> Result<(Stream, IndexType)> {
        let (format, width) = match (accessor.dimensions(), accessor.data_type()) {
            (Dimensions::Scalar, DataType::U8) => (VertexFormat::Uint8, IndexType::U8),
            (Dimensions::Scalar, DataType::U16) => (VertexFormat::Uint16, IndexType::U16),
            (Dimensions::Scalar, DataType::U32) => (VertexFormat::Uint32, IndexType::U32),
            (shape, data_type) => bail!("they cannot be a {shape:?} of {data_type:?}"),
        };
        let stream = self.stream(model, accessor, format)?;
        ensure!(stream.stride == width.size(), "they cannot be {} bytes apart", stream.stride);
        let highest = *(self.highest_indices.entry(accessor.index()))
            .or_insert_with(|| elements(model, &stream).map(unsigned).max().unwrap_or(0));
        ensure!(highest < vertices, "one is {highest}, but there are {vertices} vertices");
        Ok((stream, width))
    }

    /// Measures positions: the `min` and `max` that files give are often stale.
    pub(super) fn bounds(
        &mut self,
        model: &Model,
        accessor: &Accessor<'_>,
        positions: &Stream,
    ) -> Result<Bounds> {
        if let Some(&bounds) = self.bounds.get(&accessor.index()) {
            return Ok(bounds);
        }
        let (format, mut finite) = (positions.format, true);
        let points = elements(model, positions).map(|bytes| {
            let size = bytes.len() / 3;
            Vec3::from([0, 1, 2].map(|axis| float(&bytes[axis * size..][..size], format)))
        });
        let bounds = Bounds::of(points.inspect(|point| finite &= point.is_finite()));
        ensure!(finite, "a position is infinite or not a number");
        self.bounds.insert(accessor.index(), bounds);
        Ok(bounds)
    }

    fn stream(
        &mut self,
        model: &mut Model,
        accessor: &Accessor<'_>,
        format: VertexFormat,
    ) -> Result<Stream> {
        let (index, size) = (accessor.index(), accessor.size());
        ensure!(accessor.count() > 0, "accessor {index} is empty");
        let (Some(view), None) = (accessor.view(), accessor.sparse()) else {
            let buffer = match self.expanded.get(&index) {
                Some(&buffer) => buffer,
                None => model.add_buffer(self.expand(accessor)?),
            };
            self.expanded.insert(index, buffer);
            let bytes = 0..model.buffers[buffer].len();
            return Ok(Stream { buffer, bytes, stride: size as u32, format });
        };
        let data = self.file.view(&view)?;
        let (bytes, stride) = locate(accessor, &view)?;
        let buffer =
            *self.views.entry(view.index()).or_insert_with(|| model.add_buffer(data.to_vec()));
        Ok(Stream { buffer, bytes, stride: stride as u32, format })
    }

    /// The tightly packed elements of an accessor that is sparse or has no view.
    fn expand(&self, accessor: &Accessor<'_>) -> Result<Vec<u8>> {
        let (index, count, size) = (accessor.index(), accessor.count(), accessor.size());
        let most = Limits::PORTABLE.max_resource_bytes as usize / size;
        ensure!(count <= most, "accessor {index} has {count} elements; the most is {most}");
        let mut packed = vec![0; count * size];
        if let Some(view) = accessor.view() {
            let (bytes, stride) = locate(accessor, &view)?;
            let stored = self.file.view(&view)?[bytes].chunks(stride);
            packed
                .chunks_mut(size)
                .zip(stored)
                .for_each(|(to, from)| to.copy_from_slice(&from[..size]));
        }
        let Some(sparse) = accessor.sparse() else { return Ok(packed) };
        let read = |view, offset, size: usize| {
            let bytes = self.file.view(&view)?.get(offset..);
            let bytes = bytes.and_then(|bytes| bytes.get(..sparse.count().saturating_mul(size)));
            let past = || format!("the sparse data of accessor {index} reaches past its view");
            anyhow::Ok(bytes.with_context(past)?.chunks(size))
        };
        let (places, values) = (sparse.indices(), sparse.values());
        let places = read(places.view(), places.offset(), places.index_type().size())?;
        for (place, value) in places.map(unsigned).zip(read(values.view(), values.offset(), size)?)
        {
            ensure!(place < count, "accessor {index} replaces element {place} of its {count}");
            packed[place * size..][..size].copy_from_slice(value);
        }
        Ok(packed)
    }
}

/// Where in `view` the elements lie, and their stride.
fn locate(accessor: &Accessor<'_>, view: &gltf::buffer::View<'_>) -> Result<(Range<usize>, usize)> {
    let (index, start, size) = (accessor.index(), accessor.offset(), accessor.size());
    let (stride, align) = (view.stride().unwrap_or(size), accessor.data_type().size());
    ensure!(stride >= size, "accessor {index} has {size}-byte elements {stride} bytes apart");
    ensure!((start | stride) % align == 0, "accessor {index} is not aligned to {align} bytes");
    let end =
        (accessor.count() - 1).saturating_mul(stride).saturating_add(start).saturating_add(size);
    let (length, view) = (view.length(), view.index());
    ensure!(
        end <= length,
        "accessor {index} needs {end} bytes, but buffer view {view} has {length}"
    );
    Ok((start..end, stride))
}

fn elements<'m>(model: &'m Model, stream: &Stream) -> impl Iterator<Item = &'m [u8]> + use<'m> {
    let (bytes, size) = (&model.buffers[stream.buffer][stream.bytes.clone()], stream.format.size());
    bytes.chunks(stream.stride as usize).map(move |element| &element[..size as usize])
}

fn unsigned(bytes: &[u8]) -> usize {
    bytes.iter().rfold(0, |value, &byte| value << 8 | usize::from(byte))
}

/// One component, as a shader reads it.
fn float(bytes: &[u8], format: VertexFormat) -> f32 {
    let bits = unsigned(bytes);
    let (value, most) = match format.component() {
        Component::I8 => (f32::from(bits as i8), 127.0),
        Component::U8 => (bits as f32, 255.0),
        Component::I16 => (f32::from(bits as i16), 32767.0),
        Component::U16 => (bits as f32, 65535.0),
        _ => return f32::from_bits(bits as u32),
    };
    if format.conversion() == Conversion::Normalized { (value / most).max(-1.0) } else { value }
}
