//! Smooth shapes of about unit radius, counter-clockwise from outside.

use std::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, vec2, vec3};
use lockstride::Vertex;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(crate) struct ShapeVertex {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) uv: Vec2,
}

/// A triangle list.
pub(crate) struct Shape {
    pub(crate) vertices: Vec<ShapeVertex>,
    pub(crate) indices: Vec<u16>,
}

impl Shape {
    pub(crate) fn sphere(cells: [u16; 2]) -> Self {
        Self::grid(cells, |uv| {
            let normal = around(uv.x) * (PI * uv.y).sin() - Vec3::Y * (PI * uv.y).cos();
            [normal, normal]
        })
    }

    pub(crate) fn torus(cells: [u16; 2]) -> Self {
        Self::tube(cells, 0.3, |turn| 0.7 * around(turn))
    }

    /// A trefoil knot.
    pub(crate) fn knot(cells: [u16; 2]) -> Self {
        Self::tube(cells, 0.16, |turn| {
            let rise = 0.27 * (3.0 * TAU * turn).sin();
            0.57 * around(2.0 * turn) + 0.31 * around(-turn) + Vec3::Y * rise
        })
    }

    /// A tube around a closed `path` that is nowhere vertical.
    fn tube(cells: [u16; 2], radius: f32, path: impl Fn(f32) -> Vec3) -> Self {
        Self::grid(cells, |uv| {
            // Both sides of a seam get exactly the same position.
            let Vec2 { x: along, y: across } = uv.fract();
            let ahead = path(along + 1e-3) - path(along - 1e-3);
            let side = ahead.cross(Vec3::Y).normalize();
            let (sin, cos) = (TAU * across).sin_cos();
            let normal = side * cos + side.cross(ahead).normalize() * sin;
            [path(along) + radius * normal, normal]
        })
    }

    /// Samples `surface`, which gives a position and a normal for each point of the unit square.
    fn grid([columns, rows]: [u16; 2], surface: impl Fn(Vec2) -> [Vec3; 2]) -> Self {
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for row in 0..=rows {
            for column in 0..=columns {
                let uv = vec2(column.into(), row.into()) / vec2(columns.into(), rows.into());
                let [position, normal] = surface(uv);
                vertices.push(ShapeVertex { position, normal, uv });
                if row < rows && column < columns {
                    let [low, high] = [row, row + 1].map(|row| row * (columns + 1) + column);
                    indices.extend([low, low + 1, high, high, low + 1, high + 1]);
                }
            }
        }
        Self { vertices, indices }
    }
}

/// The unit circle around +Y, counter-clockwise from above.
fn around(turn: f32) -> Vec3 {
    let (sin, cos) = (TAU * turn).sin_cos();
    vec3(sin, 0.0, cos)
}
