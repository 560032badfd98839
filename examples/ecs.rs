//! lockstride's types as the resources and components of an entity component system, `bevy_ecs`.
//!
//! All that systems hold is `Send` and `Sync`, and has no lifetime. Only the `Device` stays outside the
//! world, on the thread that submits what the systems recorded and paces the frames.

#[cfg(not(test))]
#[path = "common/mod.rs"]
mod common;

use std::collections::VecDeque;

use bevy_ecs::error::Result as SystemResult;
use bevy_ecs::prelude::{
    Commands, Component, IntoScheduleConfigs, Query, Res, ResMut, Resource, Schedule, World,
};
use glam::{Mat4, Quat, Vec3, vec3};
use lockstride::{
    Block, Buffer, Cull, Device, Draw, Encoder, Format, Loader, Pipeline, PipelineDesc, Submission,
    TargetFormats, Texture, program,
};

use crate::common::shapes::{Shape, ShapeVertex};
use crate::common::{Example, Orbit, Result, Scratch, aspect};

const DEPTH: Format = Format::Depth32Float;
const FRAMES_IN_FLIGHT: usize = 2;

#[derive(Block)]
struct Object {
    view_projection: Mat4,
    model: Mat4,
    colour: Vec3,
}

program! {
    struct Solid {
        vertex: inline r"#version 450
            uniform mat4 viewProjection, model;
            in vec3 position, normal;
            out vec3 worldNormal;
            void main() {
                worldNormal = mat3(model) * normal;
                gl_Position = viewProjection * model * vec4(position, 1);
            }",
        fragment: inline r"#version 450
            uniform vec3 colour;
            in vec3 worldNormal;
            out vec4 pixel;
            void main() { pixel = vec4(colour * (0.6 + 0.4 * dot(normalize(worldNormal), vec3(0.36, 0.8, 0.48))), 1); }",
        input: ShapeVertex,
        push: Object,
    }
}

#[derive(Resource)]
struct Gpu {
    loader: Loader,
    formats: TargetFormats,
}

#[derive(Resource)]
struct Pipelines {
    solid: Pipeline<Solid>,
}

/// The frame in hand.
#[derive(Resource)]
struct Frame {
    encoder: Encoder,
    color: Texture,
    depth: Texture,
    time: f32,
}

#[derive(Clone, Component)]
struct Mesh {
    vertices: Buffer<ShapeVertex>,
    indices: Buffer<u16>,
}

#[derive(Component)]
struct Body {
    place: Vec3,
    turn: Quat,
    colour: Vec3,
}

fn make_pipelines(mut commands: Commands, gpu: Res<Gpu>) -> SystemResult {
    let solid = gpu.loader.pipeline(Solid, &PipelineDesc::new(gpu.formats).cull(Cull::Back))?;
    commands.insert_resource(Pipelines { solid });
    Ok(())
}

fn spawn_bodies(mut commands: Commands, gpu: Res<Gpu>) -> SystemResult {
    for (row, shape) in [Shape::knot([96, 12]), Shape::torus([48, 16])].iter().enumerate() {
        let mesh = Mesh {
            vertices: gpu.loader.buffer(&shape.vertices)?,
            indices: gpu.loader.buffer(&shape.indices)?,
        };
        for column in 0..5 {
            let (x, y) = (column as f32 - 2.0, 0.5 - row as f32);
            let colour = 0.65 + 0.35 * (vec3(0.0, 2.1, 4.2) + 0.9 * x + 1.5 * y).map(f32::cos);
            commands.spawn((
                mesh.clone(),
                Body { place: 2.5 * vec3(x, y, 0.0), turn: Quat::IDENTITY, colour },
            ));
        }
    }
    Ok(())
}

fn spin(frame: Res<Frame>, mut bodies: Query<&mut Body>) {
    for mut body in &mut bodies {
        body.turn = Quat::from_axis_angle(vec3(0.8, 0.0, 0.6), frame.time + 0.2 * body.place.x);
    }
}

fn record(
    mut frame: ResMut<Frame>,
    pipelines: Res<Pipelines>,
    bodies: Query<(&Mesh, &Body)>,
) -> SystemResult {
    let Frame { encoder, color, depth, .. } = &mut *frame;
    let view_projection =
        Orbit { yaw: 0.0, pitch: 0.0, distance: 11.0 }.view_projection(aspect(color));
    let mut pass =
        encoder.render([color.clear([0.09, 0.1, 0.12, 1.0]), depth.clear_depth(1.0).discard()])?;
    let mut bound = pass.bind(&pipelines.solid)?;
    for (mesh, body) in &bodies {
        let model = Mat4::from_rotation_translation(body.turn, body.place);
        bound.push(&Object { view_projection, model, colour: body.colour })?;
        bound.draw(Draw::indexed(&mesh.vertices, &mesh.indices))?;
    }
    Ok(())
}

pub(crate) struct Ecs {
    world: World,
    schedule: Schedule,
    depth: Scratch,
    in_flight: VecDeque<Submission>,
}

impl Example for Ecs {
    type Flags = ();

    fn new(device: &Device, formats: TargetFormats, _: &()) -> Result<Self> {
        let (mut world, mut schedule) = (World::new(), Schedule::default());
        world.insert_resource(Gpu { loader: device.loader(), formats: formats.with(DEPTH) });
        Schedule::default().add_systems((make_pipelines, spawn_bodies)).run(&mut world);
        schedule.add_systems((spin, record).chain());
        Ok(Self { world, schedule, depth: Scratch::new(DEPTH, 1), in_flight: VecDeque::new() })
    }

    fn draw(&mut self, device: &Device, _: &mut Encoder, target: &Texture, time: f32) -> Result {
        if self.in_flight.len() == FRAMES_IN_FLIGHT
            && let Some(oldest) = self.in_flight.pop_front()
        {
            oldest.wait(device)?;
        }
        let (color, depth) = (target.clone(), self.depth.fit(device, target)?.clone());
        self.world.insert_resource(Frame { encoder: device.encoder(), color, depth, time });
        self.schedule.run(&mut self.world);
        let frame = self.world.remove_resource::<Frame>().ok_or("a system took the frame")?;
        self.in_flight.push_back(device.submit(frame.encoder)?);
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    crate::common::run::<Ecs>()
}
