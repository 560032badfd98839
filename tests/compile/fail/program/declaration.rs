use lockstride::program;

struct Plain;

program! {
    struct UnknownKey { vertex: "a.vert", pixel: "a.frag", input: [f32; 2] }
    struct RepeatedKey { vertex: "a.vert", vertex: "b.vert" }
    struct NoString { vertex: a.vert, fragment: "a.frag" }
    struct NoComma { vertex: "a.vert" fragment: "a.frag" }
    struct NoBraces { vertex: "a.vert", defines: [LIGHTS] }
    struct Suffix { vertex: "a.vert", defines: { LIGHTS: 4usize, SHADOWS } }
    struct NoInline {
        vertex: r"#version 450
            void main() {}",
    }
    struct NotMadeYet { vertex: "a.vert", precompiled: "a.lockstride" }

    struct NotAVertex { vertex: inline "#version 450\nvoid main() {}", input: Plain }
    struct NotABlock { vertex: inline "#version 450\nvoid main() {}", push: Plain }
    struct NotBindings { vertex: inline "#version 450\nvoid main() {}", bindings: Plain }
    struct NoSuchType { vertex: inline "#version 450\nvoid main() {}", input: Absent }
}

fn main() {
    let _ = (UnknownKey, RepeatedKey, NoString, NoComma, NoBraces, Suffix, NoInline, NotMadeYet);
}
