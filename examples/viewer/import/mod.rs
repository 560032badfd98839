//! Turning a .gltf or .glb file into a [`Model`], at rest: skins and morph targets are not applied.

mod accessor;
mod file;
mod material;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::Mat4;
use gltf::Semantic;
use gltf::accessor::Dimensions::{self, Vec2, Vec3, Vec4};
use gltf::mesh::Mode;
use lockstride::Topology;

use self::accessor::Accessors;
use self::file::File;
use self::material::Materials;
use crate::model::{Instance, Model, Primitive};

/// Nodes times primitives grows with the square of a file's size.
const MAX_INSTANCES: usize = 1_000_000;

/// The attributes that may come with positions, their vertex inputs, and their possible shapes.
const ATTRIBUTES: [(Semantic, &str, &[Dimensions]); 5] = [
    (Semantic::Normals, "normal", &[Vec3]),
    (Semantic::Tangents, "tangent", &[Vec4]),
    (Semantic::TexCoords(0), "uv0", &[Vec2]),
    (Semantic::TexCoords(1), "uv1", &[Vec2]),
    (Semantic::Colors(0), "color", &[Vec3, Vec4]),
];

/// Reads the file's default scene, or its first, or all its meshes if it has no scene.
pub(crate) fn import(path: &Path) -> Result<Model> {
    let read = |file: File<'_>| {
        let (accessors, materials) = (Accessors::new(&file), Materials::new(&file));
        let (model, meshes) = Default::default();
        Importer { model, meshes, accessors, materials }.scene(&file.document)
    };
    File::open(path).and_then(read).with_context(|| format!("cannot show {}", path.display()))
}

struct Importer<'a> {
    model: Model,
    /// The model's primitives for each mesh read so far.
    meshes: HashMap<usize, Range<usize>>,
    accessors: Accessors<'a>,
    materials: Materials<'a>,
}

impl Importer<'_> {
    fn scene(mut self, document: &gltf::Document) -> Result<Model> {
        let mut pending = Vec::new();
        match document.default_scene().or_else(|| document.scenes().next()) {
            Some(scene) => pending.extend(scene.nodes().map(|node| (node, Mat4::IDENTITY))),
            None => document.meshes().try_for_each(|mesh| self.place(&mesh, Mat4::IDENTITY))?,
        }
        let mut seen = vec![false; document.nodes().len()];
        while let Some((node, parent)) = pending.pop() {
            let index = node.index();
            let again = std::mem::replace(&mut seen[index], true);
            ensure!(!again, "node {index} is its own ancestor, or has two parents");
            let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
            let affine = transform.is_finite() && transform.row(3) == glam::Vec4::W;
            ensure!(affine, "the transform of node {index} is not finite and affine");
            if let Some(mesh) = node.mesh() {
                // Joints place a skinned mesh, and its own node does not.
                self.place(&mesh, node.skin().map_or(transform, |_| Mat4::IDENTITY))?;
            }
            pending.extend(node.children().map(|child| (child, transform)));
        }
        ensure!(!self.model.instances.is_empty(), "its scene has no mesh");
        Ok(self.model)
    }

    fn place(&mut self, mesh: &gltf::Mesh<'_>, transform: Mat4) -> Result<()> {
        if !self.meshes.contains_key(&mesh.index()) {
            let first = self.model.primitives.len();
            for primitive in mesh.primitives() {
                let label = format!("primitive {} of mesh {}", primitive.index(), mesh.index());
                self.primitive(&primitive, label.clone()).context(label)?;
            }
            self.meshes.insert(mesh.index(), first..self.model.primitives.len());
        }
        let primitives = self.meshes[&mesh.index()].clone();
        let room = primitives.len() <= MAX_INSTANCES - self.model.instances.len();
        ensure!(room, "its nodes draw more than {MAX_INSTANCES} primitives");
        self.model.instances.extend(primitives.map(|primitive| Instance { primitive, transform }));
        Ok(())
    }

    fn primitive(&mut self, primitive: &gltf::Primitive<'_>, label: String) -> Result<()> {
        let Self { model, accessors, materials, .. } = self;
        let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(()) };
        let stream = accessors.attribute(model, &positions, &[Vec3]).context("POSITION")?;
        let (bounds, vertices) = (accessors.bounds(model, &positions, &stream)?, positions.count());
        let mut streams = vec![("position", stream)];
        for (semantic, input, shapes) in ATTRIBUTES {
            let Some(accessor) = primitive.get(&semantic) else { continue };
            let (name, count) = (semantic.to_string(), accessor.count());
            ensure!(count == vertices, "{name} has {count} elements, but POSITION has {vertices}");
            streams.push((input, accessors.attribute(model, &accessor, shapes).context(name)?));
        }
        let indices = primitive.indices().map(|it| accessors.indices(model, &it, vertices));
        let indices = indices.transpose().context("indices")?;
        let material = materials.get(model, &primitive.material())?;
        let topology = match primitive.mode() {
            Mode::Points => Topology::Points,
            Mode::Lines => Topology::Lines,
            Mode::LineLoop => Topology::LineLoop,
            Mode::LineStrip => Topology::LineStrip,
            Mode::Triangles => Topology::Triangles,
            Mode::TriangleStrip => Topology::TriangleStrip,
            Mode::TriangleFan => Topology::TriangleFan,
        };
        model.primitives.push(Primitive { label, topology, streams, indices, material, bounds });
        Ok(())
    }
}
