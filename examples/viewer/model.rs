//! A model in main memory: what a file or the generator makes, and what the renderer uploads.

use std::ops::Range;

use glam::{Mat4, Vec3, Vec4};
use lockstride::{IndexType, SamplerDesc, Topology, VertexFormat};

/// The shaders' vertex inputs, with the value of each where a primitive has none.
pub(crate) const INPUTS: [(&str, [f32; 4]); 6] = [
    ("position", [0.0; 4]),
    ("normal", [0.0; 4]),
    ("tangent", [0.0; 4]),
    ("uv0", [0.0; 4]),
    ("uv1", [0.0; 4]),
    ("color", [1.0; 4]),
];

#[derive(Default)]
pub(crate) struct Model {
    /// Vertices and indices, as they were stored.
    pub(crate) buffers: Vec<Vec<u8>>,
    pub(crate) images: Vec<image::RgbaImage>,
    pub(crate) materials: Vec<Material>,
    pub(crate) primitives: Vec<Primitive>,
    pub(crate) instances: Vec<Instance>,
}

pub(crate) struct Instance {
    pub(crate) primitive: usize,
    pub(crate) transform: Mat4,
}

pub(crate) struct Primitive {
    pub(crate) label: String,
    pub(crate) topology: Topology,
    /// Each is named after one of [`INPUTS`].
    pub(crate) streams: Vec<(&'static str, Stream)>,
    pub(crate) indices: Option<(Stream, IndexType)>,
    pub(crate) material: usize,
    pub(crate) bounds: Bounds,
}

/// Evenly spaced values in one of the model's buffers.
#[derive(Clone)]
pub(crate) struct Stream {
    pub(crate) buffer: usize,
    pub(crate) bytes: Range<usize>,
    pub(crate) stride: u32,
    pub(crate) format: VertexFormat,
}

#[derive(Clone, Copy)]
pub(crate) struct Material {
    pub(crate) base_color: Vec4,
    pub(crate) emissive: Vec3,
    pub(crate) metallic: f32,
    pub(crate) roughness: f32,
    pub(crate) normal_scale: f32,
    pub(crate) occlusion_strength: f32,
    pub(crate) alpha: Alpha,
    pub(crate) double_sided: bool,
    /// Base colour, emission, metal and roughness, normals, and occlusion.
    pub(crate) maps: [Option<Map>; 5],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Alpha {
    Opaque,
    Cutoff(f32),
    Blend,
}

#[derive(Clone, Copy)]
pub(crate) struct Map {
    pub(crate) image: usize,
    pub(crate) sampler: SamplerDesc,
    pub(crate) second_uv: bool,
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
}

impl Bounds {
    pub(crate) fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        points.into_iter().fold(empty, |Self { min, max }, point| Self {
            min: min.min(point),
            max: max.max(point),
        })
    }

    pub(crate) fn center(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    pub(crate) fn corners(self, transform: Mat4) -> [Vec3; 8] {
        std::array::from_fn(|corner| {
            let high = [1, 2, 4].map(|axis| corner & axis != 0);
            transform.transform_point3(Vec3::select(high.into(), self.max, self.min))
        })
    }
}

impl Model {
    pub(crate) fn add_buffer(&mut self, bytes: Vec<u8>) -> usize {
        self.buffers.push(bytes);
        self.buffers.len() - 1
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::of(self.corners())
    }

    /// The centre and radius of a sphere around everything.
    pub(crate) fn sphere(&self) -> (Vec3, f32) {
        let center = self.bounds().center();
        let distances = self.corners().map(|corner| corner.as_dvec3().distance(center.into()));
        (center, distances.max_by(f64::total_cmp).unwrap_or(0.0) as f32)
    }

    fn corners(&self) -> impl Iterator<Item = Vec3> {
        let corners = |it: &Instance| self.primitives[it.primitive].bounds.corners(it.transform);
        self.instances.iter().flat_map(corners)
    }
}
