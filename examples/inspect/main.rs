//! Prints a program's interface and Rust types that fit it, and builds it on each backend.
//!
//! ```text
//! cargo run --example inspect --features runtime-glsl -- examples/inspect/sample.{vert,frag}
//! ```
//!
//! What it writes to standard output is Rust, ready to paste.

mod fit;
mod names;
mod print;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lockstride::driver::matching::{Signature, link};
use lockstride::driver::shader::{Interface, Primitive, Scalar};
use lockstride::runtime::{self, Loaded, Source, Sources, Stage};
use lockstride::{
    Backend, Compiled, Device, Dynamic, DynamicBindings, DynamicBlock, Format, PipelineDesc,
    TargetFormats, Topology,
};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each stage, its key in `program!`, and the extensions of its files.
const STAGES: [(Stage, &str, [&str; 2]); 6] = [
    (Stage::Vertex, "vertex", ["vert", "vs"]),
    (Stage::TessControl, "tess_control", ["tesc", "tcs"]),
    (Stage::TessEval, "tess_eval", ["tese", "tes"]),
    (Stage::Geometry, "geometry", ["geom", "gs"]),
    (Stage::Fragment, "fragment", ["frag", "fs"]),
    (Stage::Compute, "compute", ["comp", "cs"]),
];

/// Prints a program's interface and Rust types that fit it, and builds it on each backend.
#[derive(clap::Parser)]
#[command(name = "inspect")]
struct Flags {
    /// The stages: .vert .vs, .tesc .tcs, .tese .tes, .geom .gs, .frag .fs, .comp .cs
    #[arg(required = true)]
    files: Vec<PathBuf>,

    /// Defines a macro in every stage
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    define: Vec<String>,

    /// Builds on this backend only
    #[arg(long, value_name = "gl|vk")]
    backend: Option<Backend>,
}

/// A program whose Rust types are yet to be found.
struct Unknown;

impl lockstride::Program for Unknown {
    type Input = Dynamic;
    type Push = DynamicBlock;
    type Bindings = (DynamicBindings,);
}

/// The stage files and defines of a program, as `program!` takes them.
struct Files<'a> {
    stages: BTreeMap<Stage, (&'static str, &'a Path)>,
    defines: Vec<(&'a str, &'a str)>,
}

fn main() -> ExitCode {
    let outcome = match <Flags as clap::Parser>::try_parse() {
        Ok(flags) => inspect(&flags),
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(u8::from(usage.use_stderr()));
        }
    };
    outcome.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn inspect(flags: &Flags) -> Result {
    let (program, signature, rust) = describe(flags)?;
    print!("{rust}");
    let desc = program.with_shader(|shader| {
        // The device is given no Rust types, so the printed ones are matched here.
        let fits = link(&shader.interface, &signature).map_err(|mismatch| mismatch.to_string());
        fits.map(|_| pipeline_desc(&shader.interface))
    })?;
    let desc = desc.streams(signature.streams.unwrap_or_default());
    for backend in flags.backend.map_or(vec![Backend::Gl, Backend::Vulkan], |only| vec![only]) {
        let device = Device::headless(backend)?;
        let built = device.pipeline(&program, &desc);
        built.map_err(|error| format!("on {backend}: {error}"))?;
        eprintln!("built on {backend} ({})", device.adapter().name);
    }
    Ok(())
}

/// The compiled program, types that fit it, and those types as Rust.
fn describe(flags: &Flags) -> Result<(Loaded<Unknown>, Signature<'static>, String)> {
    let files = files(flags)?;
    let stem = flags.files[0].file_stem().unwrap_or_default().to_string_lossy();
    let mut structs = fit::Structs::default();
    let name = structs.unused_name(&stem);

    let mut sources = Sources::new(name);
    for (&stage, &(_, path)) in &files.stages {
        sources = sources.stage(stage, Source::file(path));
    }
    for &(name, value) in &files.defines {
        sources = sources.define(name, value);
    }
    let program = runtime::reflect::<Unknown>(&sources)?;
    let (signature, rust) = program.with_shader(|shader| {
        let signature = structs.signature(shader);
        let types = print::types(&structs, &signature);
        let program = print::program(name, &files, &signature);
        (signature, [print::interface(&shader.interface), types, program].concat())
    });
    Ok((program, signature, rust))
}

fn files(flags: &Flags) -> Result<Files<'_>> {
    let mut stages = BTreeMap::new();
    for path in &flags.files {
        let (name, extension) = (path.display(), path.extension().unwrap_or_default());
        let is_it = |known: &&str| extension.eq_ignore_ascii_case(known);
        let Some(&(stage, key, _)) = STAGES.iter().find(|row| row.2.iter().any(is_it)) else {
            let known = STAGES.map(|row| row.2).concat().join(", .");
            return Err(format!("`{name}` is no stage: its name must end in .{known}").into());
        };
        if let Some((_, other)) = stages.insert(stage, (key, path.as_path())) {
            return Err(format!("`{}` and `{name}` are both {key} stages", other.display()).into());
        }
    }
    let defines = flags.define.iter().map(|text| text.split_once('=').unwrap_or((text, "1")));
    Ok(Files { stages, defines: defines.collect() })
}

/// Targets and a topology that suit the program.
fn pipeline_desc(interface: &Interface<'_>) -> PipelineDesc<'static> {
    if interface.workgroup.is_some() {
        return PipelineDesc::compute();
    }
    let targets = interface.outputs.iter().map(|output| output.location + 1).max().unwrap_or(0);
    let colors = (0..targets).map(|location| {
        let output = interface.outputs.iter().find(|output| output.location == location);
        match output.map(|output| output.scalar) {
            Some(Scalar::U32) => Format::Rgba32Uint,
            Some(Scalar::I32) => Format::Rgba32Sint,
            _ => Format::Rgba8Unorm,
        }
    });
    let topology = match (interface.tessellation, interface.geometry.map(|stage| stage.input)) {
        (Some(stage), _) => Topology::Patches(stage.patch_vertices),
        (_, Some(Primitive::Points)) => Topology::Points,
        (_, Some(Primitive::Lines)) => Topology::Lines,
        (_, Some(Primitive::LinesAdjacency)) => Topology::LinesAdjacency,
        (_, Some(Primitive::TrianglesAdjacency)) => Topology::TrianglesAdjacency,
        (_, Some(Primitive::Triangles) | None) => Topology::Triangles,
    };
    PipelineDesc::new(TargetFormats::new(colors).with(Format::Depth32Float)).topology(topology)
}

/// That this compiles shows that the output does, and that it fits the sample.
#[cfg(test)]
#[rustfmt::skip]
mod sample;

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    fn flags(files: [&str; 2]) -> Flags {
        let paths = files.map(|file| format!("examples/inspect/{file}"));
        Flags::parse_from(["inspect", "-D", "LIGHTS=2", &paths[0], &paths[1]])
    }

    #[test]
    fn the_sample_gives_the_checked_in_types_and_builds() -> Result {
        let flags = flags(["sample.frag", "sample.vert"]);
        assert_eq!(describe(&flags)?.2, include_str!("sample.rs").replace("\r\n", "\n"));
        inspect(&flags)
    }

    #[test]
    fn each_file_must_be_a_stage_of_its_own() {
        let error = |files| inspect(&flags(files)).unwrap_err().to_string();
        assert!(error(["sample.vert", "sample.rs"]).contains("must end in .vert, .vs"));
        assert!(error(["sample.vert", "other.VS"]).contains("both vertex stages"));
    }
}
