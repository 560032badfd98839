//! The programs, and the Rust types that they are checked against.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};
use lockstride::{Block, Vertex, program};

use crate::common::shapes::ShapeVertex;

/// A control point or a star.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(crate) struct Dot {
    pub(crate) position: Vec3,
    pub(crate) size: f32,
    pub(crate) color: Vec3,
}

#[derive(Clone, Copy, Block)]
pub(crate) struct View {
    pub(crate) model_to_view: Mat4,
    pub(crate) projection: Mat4,
    pub(crate) tint: Vec3,
    pub(crate) time: f32,
}

program! {
    pub(crate) struct Backdrop {
        vertex: "examples/common/screen.vert",
        fragment: "examples/geometry/shaders/backdrop.frag",
        push: View,
    }
}

program! {
    pub(crate) struct Toon {
        vertex: "examples/geometry/shaders/shape.vert",
        fragment: "examples/geometry/shaders/toon.frag",
        input: ShapeVertex,
        push: View,
    }
}

program! {
    pub(crate) struct Outline {
        vertex: "examples/geometry/shaders/shape.vert",
        geometry: "examples/geometry/shaders/outline.geom",
        fragment: "examples/geometry/shaders/color.frag",
        input: ShapeVertex,
        push: View,
    }
}

program! {
    pub(crate) struct Normals {
        vertex: "examples/geometry/shaders/shape.vert",
        geometry: "examples/geometry/shaders/normals.geom",
        fragment: "examples/geometry/shaders/color.frag",
        input: ShapeVertex,
        push: View,
    }
}

program! {
    pub(crate) struct Shrink {
        vertex: "examples/geometry/shaders/shape.vert",
        geometry: "examples/geometry/shaders/shrink.geom",
        fragment: "examples/geometry/shaders/color.frag",
        input: ShapeVertex,
        push: View,
    }
}

program! {
    pub(crate) struct Bezier {
        vertex: "examples/geometry/shaders/dot.vert",
        geometry: "examples/geometry/shaders/bezier.geom",
        fragment: "examples/geometry/shaders/color.frag",
        input: Dot,
        push: View,
    }
}

program! {
    pub(crate) struct Polygon {
        vertex: "examples/geometry/shaders/dot.vert",
        fragment: "examples/geometry/shaders/polygon.frag",
        input: Dot,
        push: View,
    }
}

program! {
    pub(crate) struct Sprites {
        vertex: "examples/geometry/shaders/dot.vert",
        geometry: "examples/geometry/shaders/sprites.geom",
        fragment: "examples/geometry/shaders/sprites.frag",
        input: Dot,
        push: View,
    }
}
