use lockstride::{Bindings, DynamicBindings, Sampler2D};

#[derive(Bindings)]
struct Shadows {
    map: Sampler2D,
}

#[derive(Bindings)]
struct Twice {
    map: Sampler2D,
    #[bindings(flatten)]
    shadows: Shadows,
}

#[derive(Bindings)]
struct Open {
    #[bindings(flatten)]
    rest: DynamicBindings,
}

#[derive(Bindings)]
struct Keys {
    #[bindings(flatten, name = "other")]
    shadows: Shadows,
    #[bindings(label)]
    first: String,
    #[bindings(label)]
    second: String,
}

fn main() {}
