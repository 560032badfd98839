//! Draws points that each carry a value that their vertex fetched. See `shaders/probe.glsl`.

use lockstride::{
    Block, Bound, Device, Format, Load, Pipeline, PipelineDesc, Program, Result, TargetFormats,
    TextureDesc, Topology,
};

use crate::harness::read_texture;

const VERTICES: u32 = 16;
const INSTANCES: u32 = 8;
const SLOTS: u32 = 8;
const UNDRAWN: [u32; 4] = [0xDEAD; 4];

/// Picks which of its values a shader reports.
#[derive(Clone, Copy, Block)]
pub(super) struct Slot {
    slot: i32,
}

/// Declares programs that report through `probe.glsl`.
macro_rules! probes {
    ($($name:ident: $vertex:tt, input: $input:tt;)*) => {$(
        lockstride::program! {
            pub(super) struct $name {
                vertex: $vertex,
                fragment: "tests/render/vertex/shaders/probe.frag",
                input: $input,
                push: super::probe::Slot,
            }
        }
    )*};
}
pub(super) use probes;

pub(super) fn points<'a>() -> PipelineDesc<'a> {
    PipelineDesc::new(TargetFormats::new([Format::Rgba32Uint])).topology(Topology::Points)
}

/// What each vertex of each instance reported.
pub(super) struct Fetched(Vec<[u32; 4]>);

impl Fetched {
    /// Calls `draw` once for each of the first `slots` values.
    pub(super) fn by<P: Program<Push = Slot>>(
        device: &Device,
        pipeline: &Pipeline<P>,
        slots: i32,
        draw: impl Fn(&mut Bound<'_, P>) -> Result<()>,
    ) -> Result<Self> {
        let size = [VERTICES, INSTANCES * SLOTS];
        let target = device.texture(&TextureDesc::target(Format::Rgba32Uint, size))?;
        let mut encoder = device.encoder();
        {
            let mut pass = encoder.render(target.attach(Load::Uint(UNDRAWN)))?;
            let mut bound = pass.bind(pipeline)?;
            for slot in 0..slots {
                draw(bound.push(&Slot { slot })?)?;
            }
        }
        read_texture(device, encoder, &target).map(Self)
    }

    pub(super) fn bits(&self, instance: u32, vertex: u32, slot: u32) -> [u32; 4] {
        self.0[((instance * SLOTS + slot) * VERTICES + vertex) as usize]
    }

    pub(super) fn floats(&self, instance: u32, vertex: u32, slot: u32) -> [f32; 4] {
        self.bits(instance, vertex, slot).map(f32::from_bits)
    }

    /// Each instance and vertex that was drawn, in order.
    pub(super) fn drawn(&self) -> Vec<(u32, u32)> {
        let all = (0..INSTANCES).flat_map(|instance| (0..VERTICES).map(move |v| (instance, v)));
        all.filter(|&(instance, vertex)| self.bits(instance, vertex, 0) != UNDRAWN).collect()
    }

    /// Checks a draw of `mesh.vert` with one instance.
    #[track_caller]
    pub(super) fn assert_mesh(&self, vertices: &[u32], colour: impl Fn(u32) -> [f32; 4]) {
        assert_result_eq!(self.drawn(), Vec::from_iter(vertices.iter().map(|&vertex| (0, vertex))));
        for &vertex in vertices {
            let [x, y, z] = position(vertex);
            assert_result_eq!(self.floats(0, vertex, 0), [x, y, z, 1.0]);
            assert_result_eq!(self.floats(0, vertex, 1), colour(vertex));
        }
    }
}

pub(super) fn position(vertex: u32) -> [f32; 3] {
    [1.0, 20.0, -300.0].map(|start| start + vertex as f32)
}

pub(super) fn colour(row: u32) -> [f32; 4] {
    [0.125, 0.25, 0.5, 0.75].map(|start| start - row as f32)
}
