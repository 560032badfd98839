//! The programmable stages.

use std::fmt;

/// A programmable stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "named as in both specifications")]
pub enum Stage {
    Vertex,
    TessControl,
    TessEval,
    Geometry,
    Fragment,
    Compute,
}

impl Stage {
    /// Every stage, in pipeline order.
    pub const ALL: [Self; 6] = {
        use Stage::*;
        [Vertex, TessControl, TessEval, Geometry, Fragment, Compute]
    };

    /// What messages call it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::TessControl => "tessellation control",
            Self::TessEval => "tessellation evaluation",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        }
    }

    /// The name of one of its variables, where another stage gives that name to something else.
    #[doc(hidden)]
    pub fn qualify(self, name: &str) -> String {
        format!("{}.{name}", self.name().replace(' ', "_"))
    }
}

/// A set of stages.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Stages(u16);

impl Stages {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// The set of these stages.
    pub const fn of(stages: &[Stage]) -> Self {
        match stages {
            [first, rest @ ..] => Self::of(rest).with(*first),
            [] => Self::NONE,
        }
    }

    /// The set with one more stage.
    #[must_use]
    pub const fn with(self, stage: Stage) -> Self {
        Self(self.0 | 1 << stage as u16)
    }

    /// Whether it has this stage.
    pub const fn contains(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u16 != 0
    }

    /// Its stages, in pipeline order.
    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.into_iter().filter(move |&stage| self.contains(stage))
    }
}

impl fmt::Debug for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
