//! The compiler's output and messages. What the code draws is tested with the backends.

mod files;
mod interface;
mod messages;
mod push;
mod stages;

use lockstride_types::shader::Shader;
use rspirv::dr;

use crate::{Source, Sources, Stage, compile};

const VERTEX: &str = "void main() { gl_Position = vec4(0); }";

/// A program of inline stages. Text without a `#version` is GLSL 450, and starts on line 2.
fn sources(stages: &[(Stage, &str)]) -> Sources {
    stages.iter().fold(Sources::new("Test"), |sources, &(stage, text)| {
        let version = if text.contains("#version") { "" } else { "#version 450\n" };
        sources.stage(stage, Source::Inline(format!("{version}{text}")))
    })
}

fn pair(vertex: &str, fragment: &str) -> Sources {
    sources(&[(Stage::Vertex, vertex), (Stage::Fragment, fragment)])
}

fn fragment(text: &str) -> Sources {
    pair(VERTEX, text)
}

#[track_caller]
fn check(sources: &Sources, check: impl FnOnce(&Shader<'_>)) {
    match compile(sources) {
        Ok(output) => output.with_shader(check),
        Err(error) => panic!("{error}"),
    }
}

/// Asserts that there is exactly one message, and that it has each of `words`.
#[track_caller]
fn refused(sources: &Sources, words: &[&str]) {
    let error = compile(sources).expect_err("it should not compile");
    assert_eq!(error.messages().len(), 1, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is missing from: {error}");
    }
}

/// The SPIR-V of one stage, as text.
fn disassembly(shader: &Shader<'_>, stage: usize) -> String {
    rspirv::binary::Disassemble::disassemble(&dr::load_bytes(shader.stages[stage].spirv).unwrap())
}

#[test]
fn threads_compile_at_once_and_share_the_result() {
    let sources = fragment("uniform vec4 tint; out vec4 colour; void main() { colour = tint; }");
    let outputs = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| compile(&sources).unwrap())).map(|job| job.join().unwrap())
    });
    let text = |output: &crate::Output| output.with_shader(|shader| format!("{shader:?}"));
    std::thread::scope(|scope| {
        scope.spawn(|| assert!(outputs.iter().all(|output| text(output) == text(&outputs[0]))));
    });
}
