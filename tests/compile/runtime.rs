//! GLSL compiled at run time.

use std::fs;
use std::path::Path;

use lockstride::runtime::{self, Source, Sources, Stage};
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
    let everything = |shader: &lockstride::driver::shader::Shader<'_>| format!("{shader:?}");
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

#[test]
fn a_running_program_saves_what_the_build_would() {
    assert_eq!(runtime::save(runtime::reload(Tinted).unwrap()), runtime::save(Tinted));
}

#[test]
fn a_saved_program_is_stale_after_any_change_that_matters() {
    let (first, second) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let sources = |folder: &Path| {
        let main = Source::file(folder.join("a.comp"));
        Sources::new("A").directory(folder).stage(Stage::Compute, main).define("N", "1")
    };
    let main = "#version 450\n#include \"b.glsl\"\n";
    fs::write(first.path().join("a.comp"), main).unwrap();
    fs::write(first.path().join("b.glsl"), "void main() {}").unwrap();
    let file = runtime::save(runtime::compile::<Tinted>(&sources(first.path())).unwrap());
    let saved = runtime::load::<Tinted>(&file).unwrap();
    assert_eq!(saved.files(), ["a.comp", "b.glsl"].map(Path::new));

    // Another checkout, as Windows makes one.
    let (folder, same) = (second.path(), sources(second.path()));
    fs::write(folder.join("a.comp"), format!("\u{feff}{}", main.replace('\n', "\r\n"))).unwrap();
    assert!(saved.is_stale(&same), "an include is missing");
    fs::write(folder.join("b.glsl"), "void main() {}").unwrap();
    assert!(!saved.is_stale(&same));

    assert!(saved.is_stale(&same.clone().define("M", "1")));
    assert!(saved.is_stale(&same.clone().stage(Stage::Compute, Source::Inline(main.into()))));
    assert!(
        saved.is_stale(
            &same.clone().stage(Stage::Compute, Source::file(first.path().join("a.comp")))
        )
    );
    fs::write(folder.join("b.glsl"), "void main() { }").unwrap();
    assert!(saved.is_stale(&same));
}

#[cfg(unix)]
#[test]
fn a_saved_program_follows_a_link_to_a_file_that_it_has_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("high.glsl"), "#undef N\n#define N 2").unwrap();
    fs::write(path("low.glsl"), "#undef N\n#define N 1").unwrap();
    std::os::unix::fs::symlink(path("high.glsl"), path("now.glsl")).unwrap();
    let main = "#version 450\n#include \"high.glsl\"\n#include \"now.glsl\"\nvoid main() {}";
    let sources = Sources::new("A")
        .directory(folder.path())
        .stage(Stage::Compute, Source::Inline(main.into()));
    let program = runtime::compile::<Tinted>(&sources).unwrap();
    assert!(!program.is_stale(&sources));
    fs::remove_file(path("now.glsl")).unwrap();
    std::os::unix::fs::symlink(path("low.glsl"), path("now.glsl")).unwrap();
    assert!(program.is_stale(&sources));
}

#[test]
fn many_threads_compile_permutations_at_once() {
    let permutation = |number: u32| {
        let mut sources = runtime::sources(Tinted);
        sources.defines[0].1 = format!("{number}.0");
        runtime::save(runtime::compile::<Tinted>(&sources).unwrap())
    };
    let together = std::thread::scope(|scope| {
        let jobs = Vec::from_iter((0..16).map(|number| scope.spawn(move || permutation(number))));
        Vec::from_iter(jobs.into_iter().map(|job| job.join().unwrap()))
    });
    assert_eq!(together, Vec::from_iter((0..16).map(permutation)));
    assert_ne!(together[0], together[1]);
}
