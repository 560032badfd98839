//! Files, includes and defines.

use std::fs;
use std::path::PathBuf;

use super::*;

const MAIN: &str = "#version 330 core\n#include \"lib/a.glsl\"\nvoid main() { gl_Position = at; }";

/// A folder that lasts as long as a test.
struct Folder(PathBuf);

impl Folder {
    fn new(test: &str) -> Self {
        let name = format!("lockstride-{}-{test}", std::process::id());
        Self(std::env::temp_dir().join(name))
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn sources(&self) -> Sources {
        let source = Source::File { path: self.0.join("main.vert"), name: "main.vert".into() };
        Sources::new("Test").stage(Stage::Vertex, source)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

#[test]
fn includes_are_relative_to_their_file_and_keep_their_lines() {
    let folder = Folder::new("relative");
    folder.write("lib/a.glsl", "// a\n#include <é/b.glsl>\n\nin vec4 at;");
    folder.write("lib/é/b.glsl", "/* two\nlines */\nuniform float k;\n");
    for version in ["140", "330 core", "450"] {
        let main = "// c\n#include \"lib/a.glsl\"\nin vec4 to;
            void main() { gl_Position = at * to * k; }";
        folder.write("main.vert", format!("// licence\n\n#version {version}\n{main}"));
        check(&folder.sources(), |Shader { interface, .. }| {
            let origins = [interface.inputs[0].origin, interface.inputs[1].origin];
            let origins = origins.into_iter().chain([interface.push.members[0].origin]);
            let places = origins.map(|at| format!("{}:{}", at.file.replace('\\', "/"), at.line));
            assert_eq!(Vec::from_iter(places), ["lib/a.glsl:4", "main.vert:6", "lib/é/b.glsl:3"]);
        });
    }
    assert_eq!(compile(&folder.sources()).unwrap().files().len(), 3);
}

#[test]
fn an_error_in_an_include_quotes_it_and_lists_the_files() {
    let folder = Folder::new("error");
    folder.write("main.vert", MAIN).write("lib/a.glsl", "\nin vec4 at\nfloat x;");
    refused(&folder.sources(), &["a.glsl:3: syntax error", "\n    float x;"]);
    let error = compile(&folder.sources()).unwrap_err();
    assert_eq!(error.messages()[0].stage, Some(Stage::Vertex));
    assert_eq!(error.files(), [folder.0.join("lib/a.glsl"), folder.0.join("main.vert")]);
}

#[test]
fn missing_files_are_named() {
    let folder = Folder::new("missing");
    refused(&folder.sources(), &["cannot read `main.vert`"]);
    refused(&folder.write("main.vert", MAIN).sources(), &["main.vert:2: cannot read `lib/a.glsl`"]);
}

#[test]
fn files_as_editors_save_them_compile_alike() {
    let folder = Folder::new("saved");
    let compiled = |change: &dyn Fn(&str) -> Vec<u8>| {
        folder.write("main.vert", change(MAIN)).write("lib/a.glsl", change("\nin vec4 at;"));
        compile(&folder.sources())
            .unwrap()
            .with_shader(|shader| format!("{:?}", (shader.stages, shader.interface)))
    };
    let clean = compiled(&|text| text.into());
    assert_eq!(compiled(&|text| text.replace('\n', "\r\n").into()), clean);
    assert_eq!(compiled(&|text| text.replace('\n', "\r").into()), clean);
    assert_eq!(compiled(&|text| format!("\u{feff}{text}").into()), clean);
    assert_eq!(compiled(&|text| text.replace("lib/", "lib\\").into()), clean);
    assert_eq!(compiled(&|text| [text.as_bytes(), b" // caf\xe9 \xff"].concat()), clean);
    folder.write("main.vert", Vec::from_iter(MAIN.encode_utf16().flat_map(u16::to_le_bytes)));
    refused(&folder.sources(), &["`main.vert`", "UTF-16"]);
}

#[test]
fn a_cycle_is_an_error_unless_it_is_guarded() {
    let folder = Folder::new("cycle");
    let again = "#include \"b.glsl\"\n#include \"b.glsl\"\n";
    folder.write("main.vert", MAIN).write("lib/b.glsl", "#include \"../lib/a.glsl\"");
    refused(
        &folder.write("lib/a.glsl", again).sources(),
        &["include cycle: lib/a.glsl -> ", "b.glsl -> "],
    );
    for (open, close) in [("#ifndef A\n#define A", "#endif"), ("#pragma once", "")] {
        folder.write("lib/a.glsl", format!("{open}\n{again}in vec4 at;\n{close}"));
        check(&folder.sources(), |shader| assert_eq!(shader.interface.inputs.len(), 1));
    }
}

#[test]
fn includes_may_nest_64_deep() {
    let folder = Folder::new("deep");
    folder.write("main.vert", MAIN.replace("lib/a", "1"));
    for depth in 1..=64 {
        folder.write(&format!("{depth}.glsl"), format!("#include \"{}.glsl\"", depth + 1));
    }
    refused(&folder.write("65.glsl", "in vec4 at;").sources(), &["64.glsl:1", "more than 64 deep"]);
    folder.write("64.glsl", "in vec4 at;");
    check(&folder.sources(), |shader| {
        assert_eq!(shader.interface.inputs[0].origin.file, "64.glsl")
    });
}

#[test]
fn too_much_text_is_refused() {
    let folder = Folder::new("large");
    folder.write("main.vert", MAIN).write("lib/a.glsl", vec![b' '; (16 << 20) + 1]);
    refused(&folder.sources(), &["main.vert:2", "16 MiB"]);

    folder.write("main.vert", MAIN.replace("lib/a", "0")).write("40.glsl", "");
    for depth in 0..40 {
        let twice = format!("#include \"{}.glsl\"\n", depth + 1).repeat(2);
        folder.write(&format!("{depth}.glsl"), twice);
    }
    refused(&folder.sources(), &["more than 10000 times"]);
}

#[test]
fn inline_text_includes_from_its_directory() {
    let folder = Folder::new("inline");
    folder.write("lib/a.glsl", "in vec4 at;");
    let sources = sources(&[(Stage::Vertex, MAIN)]).directory(&folder.0);
    check(&sources, |shader| assert_eq!(shader.interface.inputs[0].name, "at"));
}

#[test]
fn a_define_is_one_line_that_moves_no_other() {
    let text = "in TYPE at;\nvoid main() { gl_Position = vec4(at, 1); }";
    let sources = || sources(&[(Stage::Vertex, text)]);
    check(&sources().define("TYPE", "vec3").define("EMPTY", ""), |shader| {
        let input = shader.interface.inputs[0];
        assert_eq!((input.components, input.origin.line), (3, 2));
    });
    for value in ["vec3\n#define X", "vec3\r", "vec3 /*", "vec3 \\", "\0"] {
        refused(&sources().define("TYPE", value), &["`TYPE`", "one line"]);
    }
    for name in ["", "A B", "1A", "A\n"] {
        refused(&sources().define(name, "1"), &["not a GLSL identifier"]);
    }
    refused(&sources().define("TYPE", "vec2").define("TYPE", "vec3"), &["<defines>", "TYPE"]);
}
