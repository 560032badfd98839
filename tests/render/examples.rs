//! The examples themselves, as modules. Each finds the shared code at `crate::common`.

#![allow(dead_code, reason = "nothing calls their `main`")]

#[path = "../../examples/cube.rs"]
pub(crate) mod cube;
#[path = "../../examples/raw_glow/context.rs"]
pub(crate) mod glow_context;
#[path = "../../examples/instances.rs"]
pub(crate) mod instances;
#[path = "../../examples/model.rs"]
pub(crate) mod model;
#[path = "../../examples/particles.rs"]
pub(crate) mod particles;
#[path = "../../examples/point.rs"]
pub(crate) mod point;
#[path = "../../examples/triangle.rs"]
pub(crate) mod triangle;
#[path = "../../examples/ui/main.rs"]
pub(crate) mod ui;
