use lockstride::*;

#[derive(Bindings)]
struct Cull {
    visible: StorageMut<u32>,
}

program! {
    struct Sweep { compute: inline "#version 450\nvoid main() {}" }
    struct Dot { vertex: inline "#version 450\nvoid main() { gl_Position = vec4(0); }" }
}

fn compute_in_a_pass(pass: &mut Pass<'_>, sweep: &Pipeline<Sweep>) {
    let _ = pass.bind(sweep);
}

fn graphics_dispatched(encoder: &mut Encoder, dot: &Pipeline<Dot>) {
    let _ = encoder.compute(dot);
}

fn generic_code_needs_no_bound<P: Program>(pass: &mut Pass<'_>, pipeline: &Pipeline<P>) {
    let _ = pass.bind(pipeline);
}

fn a_generic_helper_binds<P: Program>(bound: &mut Bound<'_, P>, cull: &Group<Cull>) {
    let _ = bound.group(cull);
}

fn it_says_which_group<P: Program, const SET: usize>(bound: &mut Bound<'_, P>, cull: &Group<Cull>)
where
    P::Bindings: HasGroup<Cull, SET>,
{
    let _ = bound.group(cull);
}

program! {
    struct CountAndList {
        compute: inline "#version 450\nbuffer Visible { uint count; uint list[]; };\nvoid main() { list[count] = 1; }",
        bindings: Cull,
    }
    struct Twice { compute: inline "#version 450\nvoid main() {}", bindings: (dynamic, dynamic) }
}

fn main() {}
