//! GLSL compiled at run time.

use std::fs;
use std::path::Path;

use lockstride::runtime::{self, Source, Stage};
use lockstride::{Block, Compiled, program};

#[derive(Block)]
struct Paint {
    tint: [f32; 4],
}

program! {
    struct Tinted {
        vertex: "tests/compile/shaders/tinted.vert",
        fragment: "tests/compile/shaders/tinted.frag",
        input: [f32; 2],
        push: Paint,
        defines: { STRENGTH: 0.5 },
    }
}

#[test]
fn reloading_gives_what_the_build_gave() {
    let loaded = runtime::reload(Tinted).unwrap();
    let everything = |shader: &lockstride::shader::Shader<'_>| format!("{shader:?}");
    assert_eq!(loaded.with_shader(everything), Tinted.with_shader(everything));

    assert_eq!(loaded.files(), runtime::files(Tinted));
    let names: Vec<_> = loaded.files().iter().filter_map(|file| file.file_name()).collect();
    assert_eq!(names, ["depth.glsl", "place.glsl", "tinted.frag", "tinted.vert"]);
}

#[test]
fn a_mismatch_reads_as_it_does_at_build_time() {
    let glsl = "#version 330 core\nin vec3 position;\nvoid main() { gl_Position = position.xyzz; }";
    let sources = runtime::sources(Tinted).stage(Stage::Vertex, Source::Inline(glsl.into()));
    let error = runtime::compile::<Tinted>(&sources).unwrap_err();
    let [message] = error.messages() else { panic!("one mistake gave: {error}") };
    assert!(include_str!("fail/program/inputs.stderr").contains(message), "{message}");
}

#[test]
fn a_broken_edit_says_where_and_what_to_watch() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("broken.frag");
    fs::write(&file, "#version 330 core\nout vec4 colour;\nvoid main() { colour = tnit; }")
        .unwrap();
    let sources = runtime::sources(Tinted).stage(Stage::Fragment, Source::file(&file));
    let error = runtime::compile::<Tinted>(&sources).unwrap_err();
    assert!(error.to_string().contains("broken.frag:3"), "{error}");
    assert!(error.files().contains(&file));
}
