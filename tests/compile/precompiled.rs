//! A library with a precompiled program, built by Cargo as its users would: with no compiler.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SHADERS: &str = "tests/compile/shaders";
const STORED: &str = "tests/render/stored";
const FILES: [&str; 6] = [
    "tinted.rs",
    "tinted.lockstride",
    "tinted.vert",
    "tinted.frag",
    "common/place.glsl",
    "common/depth.glsl",
];

struct Library(PathBuf);

impl Library {
    /// A checkout as Windows makes one, of a crate that renames lockstride and forbids `unsafe`.
    /// Its binary draws with the stored programs.
    fn check_out() -> Self {
        let library = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join("bibliothèque"));
        fs::create_dir_all(library.0.join(SHADERS).join("common")).unwrap();
        let manifest = format!(
            "[package]\nname = 'library'\nedition = '2021'\n\
             [lib]\npath = '{SHADERS}/tinted.rs'\n\
             [[bin]]\nname = 'draw'\npath = '{STORED}/draw.rs'\nrequired-features = ['draw']\n\
             [features]\ndraw = ['gfx/gl', 'gfx/vk']\n\
             [dependencies]\n\
             gfx = {{ package = 'lockstride', path = {ROOT:?}, default-features = false }}\n\
             [lints.rust]\nunsafe_code = 'forbid'\n\
             [workspace]\n"
        );
        fs::write(library.0.join("Cargo.toml"), manifest).unwrap();
        fs::copy(Path::new(ROOT).join("Cargo.lock"), library.0.join("Cargo.lock")).unwrap();
        FILES.into_iter().for_each(|file| library.write(file, str::to_owned));
        fs::create_dir_all(library.0.join(STORED)).unwrap();
        for file in fs::read_dir(Path::new(ROOT).join(STORED)).unwrap() {
            library.copy(&Path::new(STORED).join(file.unwrap().file_name()), str::to_owned);
        }
        library
    }

    fn write(&self, file: &str, edit: impl FnOnce(&str) -> String) {
        self.copy(&Path::new(SHADERS).join(file), edit);
    }

    fn copy(&self, file: &Path, edit: impl FnOnce(&str) -> String) {
        let text = edit(&fs::read_to_string(Path::new(ROOT).join(file)).unwrap());
        let text: String = text.lines().flat_map(|line| [line, "\r\n"]).collect();
        fs::write(self.0.join(file), format!("\u{feff}{text}")).unwrap();
    }

    /// What Cargo printed.
    fn cargo(&self, command: &str) -> Result<String, String> {
        let output = Command::new(env!("CARGO"))
            .args(command.split(' ').chain(["--offline"]))
            .env("CARGO_TARGET_DIR", self.0.join("target"))
            .env_remove("LOCKSTRIDE_PRECOMPILE")
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() { Ok(text) } else { Err(text) }
    }

    /// Asserts that a build that has just passed fails after this edit alone.
    #[track_caller]
    fn refuses(&self, file: &str, [from, to]: [&str; 2], words: &[&str]) {
        self.cargo("check").unwrap_or_else(|output| panic!("{output}"));
        self.write(file, |text| text.replacen(from, to, 1));
        let output = self.cargo("check").expect_err("the edit went unnoticed");
        for word in words.iter().chain(&["due to 1 previous error"]) {
            assert!(output.contains(word), "{word:?} is missing from: {output}");
        }
        self.write(file, str::to_owned);
    }
}

#[test]
fn a_library_builds_and_draws_without_the_compiler_and_keeps_its_checks() {
    let library = Library::check_out();
    let tree = library.cargo("tree").unwrap();
    assert!(tree.contains("lockstride-shader-macro"), "{tree}");
    assert!(!tree.contains("glslang") && !tree.contains("spirv-cross"), "{tree}");

    let remedy = "LOCKSTRIDE_PRECOMPILE=1 cargo check";
    library.refuses("tinted.rs", ["[f32; 4]", "[u32; 4]"], &["Paint::tint", "tinted.frag:3"]);
    library.refuses("common/depth.glsl", ["0.5", "0.25"], &["is stale", remedy]);
    library.refuses("tinted.rs", ["STRENGTH: 0.5", "STRENGTH: 1.0"], &["is stale", remedy]);
    library.refuses("tinted.lockstride", ["size : 16", "size : 32"], &["is stale", remedy]);
    library.refuses("tinted.lockstride", ["format ", "format 0."], &["has format 0.", remedy]);
    library.refuses("tinted.lockstride", ["checksum", "<<<<<<<"], &["is damaged", remedy]);
    library.refuses(
        "tinted.rs",
        ["push:", "structs: { push as P }, push:"],
        &["has format 2", remedy],
    );
    library.refuses("tinted.rs", ["precompiled:", "// "], &["`glsl` feature"]);

    let drawn = library.cargo("run --features draw").unwrap_or_else(|output| panic!("{output}"));
    assert_eq!(drawn.matches("drew and summed").count(), 2, "{drawn}");
}
