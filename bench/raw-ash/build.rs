//! Compiles the shaders to SPIR-V with lockstride's compiler, so that no other tool is needed.
//!
//! Each program has one resource, which the compiler leaves at set 0, binding 0.

use lockstride_shader::{Source, Sources, Stage};
use std::{env, fs, path::Path};

const PROGRAMS: [(&str, &[(Stage, &str)]); 3] = [
    ("draw", &[(Stage::Vertex, "draw.vert"), (Stage::Fragment, "draw.frag")]),
    ("instanced", &[(Stage::Vertex, "instanced.vert"), (Stage::Fragment, "draw.frag")]),
    ("count", &[(Stage::Compute, "count.comp")]),
];

fn main() {
    println!("cargo::rerun-if-changed=../shaders");
    let out = env::var_os("OUT_DIR").unwrap();
    for (name, stages) in PROGRAMS {
        let sources = stages.iter().fold(Sources::new(name), |sources, &(stage, file)| {
            sources.stage(stage, Source::file(Path::new("../shaders").join(file)))
        });
        let output = lockstride_shader::compile(&sources).unwrap_or_else(|error| panic!("{error}"));
        output.with_shader(|shader| {
            for code in shader.stages {
                let path = Path::new(&out).join(format!("{name}.{:?}.spv", code.stage));
                fs::write(path, code.spirv).unwrap();
            }
        });
    }
}
