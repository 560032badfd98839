//! Describing a pipeline.

use std::hash::Hash;

use lockstride_types::Layout;
use lockstride_types::shader::Scalar;

use super::formats::{MAX_COLOR_TARGETS, TargetFormats};
use super::state::{
    Blend, Channels, Cull, Depth, DepthBias, PipelineState, Stencil, Topology, Winding,
};

/// The most vertex streams that a pipeline may have. Every device has one more, for defaults.
pub const MAX_STREAMS: usize = 15;
/// The most groups that a program may have.
pub const MAX_GROUPS: usize = 4;

/// What a new [`Pipeline`](crate::Pipeline) is like, apart from its program. It compares and hashes
/// by its bits.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[must_use]
pub struct PipelineDesc<'a> {
    /// Its name in errors and debugging tools. Empty takes the program's.
    pub label: &'a str,
    /// What it draws to.
    pub formats: TargetFormats,
    /// How it draws.
    pub state: PipelineState,
    /// The vertex streams of a program with `input: dynamic`.
    pub streams: &'a [Layout<'a>],
    /// Values, by name, for the vertex inputs that no stream has.
    pub defaults: &'a [(&'a str, [f32; 4])],
    /// Values, by name, for specialization constants.
    pub constants: &'a [(&'a str, Value)],
    /// A target past the last that any pipeline may have, which making one then refuses.
    stray_target: Option<usize>,
}

impl<'a> PipelineDesc<'a> {
    /// A graphics pipeline for passes with these formats, in the default [`PipelineState`].
    pub fn new(formats: TargetFormats) -> Self {
        let state = PipelineState::default();
        Self {
            label: "",
            formats,
            state,
            streams: &[],
            defaults: &[],
            constants: &[],
            stray_target: None,
        }
    }

    /// A compute pipeline.
    pub fn compute() -> Self {
        Self::new(TargetFormats::new([]))
    }

    /// Names it in errors and debugging tools.
    pub fn label(self, label: &'a str) -> Self {
        Self { label, ..self }
    }

    /// Gives the vertex streams of a program with `input: dynamic`.
    pub fn streams(self, streams: &'a [Layout<'a>]) -> Self {
        Self { streams, ..self }
    }

    /// Gives values for the vertex inputs that no stream has.
    pub fn defaults(self, defaults: &'a [(&'a str, [f32; 4])]) -> Self {
        Self { defaults, ..self }
    }

    /// Sets specialization constants.
    pub fn constants(self, constants: &'a [(&'a str, Value)]) -> Self {
        Self { constants, ..self }
    }

    /// Sets all of the state.
    pub fn state(self, state: PipelineState) -> Self {
        Self { state, ..self }
    }

    /// Blends every colour target this way.
    pub fn blend(mut self, blend: Blend) -> Self {
        self.state.blend = [Some(blend); MAX_COLOR_TARGETS];
        self
    }

    /// Blends one colour target this way, or with `None` replaces it.
    pub fn blend_target(mut self, target: usize, blend: impl Into<Option<Blend>>) -> Self {
        match self.state.blend.get_mut(target) {
            Some(slot) => *slot = blend.into(),
            None => self.stray_target = Some(target),
        }
        self
    }

    pub(crate) fn stray_target(&self) -> Option<usize> {
        self.stray_target
    }

    fn key(&self) -> impl Eq + Hash {
        let Self { label, formats, state, streams, defaults, constants, stray_target } = *self;
        let defaults =
            Vec::from_iter(defaults.iter().map(|&(name, value)| (name, value.map(f32::to_bits))));
        (label, formats, state, streams, defaults, constants, stray_target)
    }

    /// Writes only these channels of every colour target.
    pub fn write_mask(mut self, channels: Channels) -> Self {
        self.state.write_mask = [channels; MAX_COLOR_TARGETS];
        self
    }
}

by_key!(PipelineDesc<'_>);

macro_rules! state_setters {
    ($($field:ident: $ty:ty,)*) => {
        impl PipelineDesc<'_> {$(
            #[doc = concat!("Sets [`PipelineState::", stringify!($field), "`].")]
            pub fn $field(mut self, $field: $ty) -> Self {
                self.state.$field = $field;
                self
            }
        )*}
    };
}

state_setters! {
    topology: Topology,
    primitive_restart: bool,
    cull: Cull,
    front: Winding,
    wireframe: bool,
    line_width: u32,
    depth: Depth,
    depth_bias: DepthBias,
    stencil: Stencil,
    alpha_to_coverage: bool,
}

macro_rules! values {
    ($($variant:ident($ty:ty),)*) => {
        /// The value of a specialization constant. Its type must be the shader's. It compares and
        /// hashes by its bits.
        #[derive(Clone, Copy, Debug)]
        pub enum Value {
            $(#[doc = concat!("A `", stringify!($ty), "`.")] $variant($ty),)*
        }

        impl Value {
            pub(crate) fn scalar(self) -> Scalar {
                match self {
                    $(Self::$variant(_) => Scalar::$variant,)*
                }
            }

            fn key(&self) -> (Scalar, &[u8]) {
                match self {
                    $(Self::$variant(value) => (Scalar::$variant, bytemuck::bytes_of(value)),)*
                }
            }
        }

        $(impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value)
            }
        })*
    };
}

values! {
    Bool(bool),
    I32(i32),
    U32(u32),
    F32(f32),
    F64(f64),
}

by_key!(Value);
