//! What each scene draws.

use std::f32::consts::TAU;

use glam::camera::rh::proj::directx;
use glam::{Mat4, Quat, Vec3, vec3};
use lockstride::{
    Blend, Buffer, Cull, Depth, Device, Draw, Geometry, Pass, Pipeline, PipelineDesc, Program,
    Rect, Result, TargetFormats, Topology, mesh,
};

use crate::common::shapes::{Shape, ShapeVertex};
use crate::programs::*;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Scene {
    /// Four control points to a curve
    Bezier,
    /// An outline from triangle adjacency
    Silhouette,
    /// Triangles to lines
    Normals,
    /// Points to quads
    Sprites,
    /// Triangles to smaller triangles
    Shrink,
}

pub(crate) struct Scenes {
    backdrop: Pipeline<Backdrop>,
    bezier: Pipeline<Bezier>,
    polygon: Pipeline<Polygon>,
    toon: Pipeline<Toon>,
    toon_with_adjacency: Pipeline<Toon>,
    outline: Pipeline<Outline>,
    normals: Pipeline<Normals>,
    sprites: Pipeline<Sprites>,
    shrink: Pipeline<Shrink>,
    /// With adjacency.
    knot: Mesh,
    torus: Mesh,
    ball: Mesh,
    stars: Buffer<Dot>,
}

impl Scenes {
    pub(crate) fn new(device: &Device, formats: TargetFormats) -> Result<Self> {
        let desc = |topology| PipelineDesc::new(formats).topology(topology);
        let flat = |topology| desc(topology).depth(Depth::OFF);
        let mut knot = Shape::knot([300, 32]);
        knot.indices = mesh::triangle_adjacency(&knot.indices, &knot.vertices, |v| v.position)?;
        let [triangles, adjacency] = [Topology::Triangles, Topology::TrianglesAdjacency].map(desc);
        Ok(Self {
            backdrop: device.pipeline(Backdrop, &flat(Topology::Triangles))?,
            bezier: device.pipeline(Bezier, &flat(Topology::LinesAdjacency))?,
            polygon: device.pipeline(Polygon, &flat(Topology::LineStrip))?,
            toon: device.pipeline(Toon, &triangles.cull(Cull::Back))?,
            // With no geometry stage the neighbours are skipped, so one index buffer serves both.
            toon_with_adjacency: device.pipeline(Toon, &adjacency.cull(Cull::Back))?,
            outline: device.pipeline(Outline, &adjacency)?,
            normals: device.pipeline(Normals, &triangles)?,
            sprites: device.pipeline(Sprites, &flat(Topology::Points).blend(Blend::ADD))?,
            shrink: device.pipeline(Shrink, &triangles)?,
            knot: Mesh::new(device, &knot)?,
            torus: Mesh::new(device, &Shape::torus([48, 20]))?,
            ball: Mesh::new(device, &Shape::sphere([22, 11]))?,
            stars: device.buffer(&galaxy())?,
        })
    }

    pub(crate) fn draw(
        &self,
        pass: &mut Pass<'_>,
        scene: Scene,
        rect: Rect,
        time: f32,
    ) -> Result<()> {
        let tilted =
            |tilt, speed| Quat::from_rotation_x(tilt) * Quat::from_rotation_y(speed * time);
        let (backdrop, turn) = match scene {
            Scene::Bezier => (vec3(0.11, 0.1, 0.2), Quat::IDENTITY),
            Scene::Silhouette => (vec3(0.98, 0.93, 0.82), tilted(1.2, 0.3)),
            Scene::Normals => (vec3(0.06, 0.15, 0.19), tilted(0.8 + 0.2 * time.sin(), 0.2)),
            Scene::Sprites => {
                (vec3(0.04, 0.04, 0.1), Quat::from_rotation_z(0.4) * tilted(0.7, 0.1))
            }
            Scene::Shrink => (vec3(0.17, 0.09, 0.17), tilted(0.4, 0.25)),
        };
        let aspect = rect.size[0] as f32 / rect.size[1] as f32;
        let view = View {
            model_to_view: Mat4::from_rotation_translation(turn, Vec3::NEG_Z * 4.0),
            projection: directx::perspective(
                2.0 * (0.3 / aspect.min(1.0)).atan(),
                aspect,
                1.0,
                8.0,
            ),
            tint: backdrop,
            time,
        };
        let mut panel = Panel { pass, rect, view };
        panel.draw(&self.backdrop, Draw::count(3))?;
        match scene {
            Scene::Bezier => {
                let points = control_points(time);
                let handles =
                    points[..4].iter().map(|&dot| Dot { size: 0.09, color: Vec3::ONE, ..dot });
                let handles = panel.pass.transient(&Vec::from_iter(handles))?;
                let points = panel.pass.transient(&points)?;
                panel.draw(&self.polygon, handles)?;
                panel.draw(&self.bezier, points)?;
                panel.draw(&self.sprites, handles)
            }
            Scene::Silhouette => {
                panel.view.tint = vec3(0.96, 0.42, 0.3);
                panel.draw(&self.toon_with_adjacency, self.knot.all())?;
                panel.draw(&self.outline, self.knot.all())
            }
            Scene::Normals => {
                panel.view.tint = vec3(0.1, 0.42, 0.5);
                panel.draw(&self.toon, self.torus.all())?;
                panel.draw(&self.normals, self.torus.all())
            }
            Scene::Sprites => panel.draw(&self.sprites, &self.stars),
            Scene::Shrink => panel.draw(&self.shrink, self.ball.all()),
        }
    }
}

/// A scene's part of a pass.
struct Panel<'a, 'e> {
    pass: &'a mut Pass<'e>,
    rect: Rect,
    view: View,
}

impl Panel<'_, '_> {
    fn draw<P: Program<Push = View>>(
        &mut self,
        pipeline: &Pipeline<P>,
        geometry: impl Geometry<P::Input>,
    ) -> Result<()> {
        let mut bound = self.pass.bind(pipeline)?;
        bound.viewport(self.rect)?.scissor(self.rect).push(&self.view)?.draw(geometry)?;
        Ok(())
    }
}

struct Mesh {
    vertices: Buffer<ShapeVertex>,
    indices: Buffer<u16>,
}

impl Mesh {
    fn new(device: &Device, shape: &Shape) -> Result<Self> {
        Ok(Self {
            vertices: device.buffer(&shape.vertices)?,
            indices: device.buffer(&shape.indices)?,
        })
    }

    fn all(&self) -> impl Geometry<ShapeVertex> {
        Draw::indexed(&self.vertices, &self.indices)
    }
}

/// Four points for each of a sheaf of curves.
fn control_points(time: f32) -> Vec<Dot> {
    let curve = |index: u8| {
        let share = f32::from(index) / 23.0;
        let sway = |phase: f32| (0.6 * time + phase + 2.6 * share).cos();
        let start = vec3(1.0, 0.75, 0.25).lerp(vec3(1.0, 0.25, 0.55), share);
        let end = vec3(0.3, 0.95, 0.85).lerp(vec3(0.45, 0.4, 1.0), share);
        [
            (vec3(-1.1, -0.3 - 0.6 * share, 0.0), start),
            (vec3(-0.6 + 0.5 * share, 0.35 + 0.7 * sway(0.0), 0.0), start),
            (vec3(0.3 + 0.3 * share, -0.05 - 0.95 * sway(0.4), 0.0), end),
            (vec3(1.1, 0.9 - 1.1 * share, 0.0), end),
        ]
        .map(|(position, color)| Dot { position, size: 0.012, color })
    };
    (0..24).flat_map(curve).collect()
}

/// Stars along three spiral arms.
fn galaxy() -> Vec<Dot> {
    let mut random = fastrand::Rng::with_seed(1);
    let star = |index: u16| {
        let mut bell = || random.f32() + random.f32() + random.f32() - 1.5;
        let scatter = vec3(bell(), 0.4 * bell(), bell());
        let radius = 1.05 * random.f32().powf(1.3);
        let arm = Quat::from_rotation_y(TAU * f32::from(index % 3) / 3.0 - 4.2 * radius);
        let color = vec3(1.0, 0.55, 0.25).lerp(vec3(0.25, 0.45, 1.0), (1.5 * radius).min(1.0));
        // One in eight is a wide, faint cloud.
        let (size, brightness) = if index.is_multiple_of(8) {
            (0.16, 0.07)
        } else {
            (0.012 + 0.03 * random.f32().powi(6), 0.8)
        };
        Dot { position: arm * Vec3::X * radius + 0.12 * scatter, size, color: color * brightness }
    };
    (0..5000).map(star).collect()
}
