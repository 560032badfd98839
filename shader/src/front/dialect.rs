//! Words that mean one thing in OpenGL's GLSL and another, or nothing, in Vulkan's.

use lockstride_types::shader::Stage;

use super::tokens::{Edits, Token, tokens};

/// OpenGL's old sampling functions. Vulkan's GLSL has types of these names.
const OLD_FUNCTIONS: &[&str] = &["texture2D", "texture3D", "textureCube"];
const FRAG_COLOR: &str = "fragColor_";

/// Rewrites preprocessed text, keeping every token on its line.
///
/// A name that is in the way gets a `_` at its end, which matching ignores.
pub(super) fn adapt(text: &str, stage: Stage) -> String {
    let tokens = tokens(text);
    let pairs = || tokens.iter().zip(tokens.iter().skip(1).map(|next| next.text));
    let is_old_call = |token: &Token<'_>, next| next == "(" && OLD_FUNCTIONS.contains(&token.text);
    let has_old_calls = pairs().any(|(token, next)| is_old_call(token, next));
    let sampler_is_a_name =
        pairs().any(|(token, next)| token.text == "sampler" && [";", ",", ")"].contains(&next));

    let mut edits = Edits::default();
    let mut has_frag_color = false;
    for (token, next) in pairs() {
        match token.text {
            _ if is_old_call(token, next) => edits.replace(token.range(), "texture"),
            "texture" if has_old_calls && next != "(" => edits.replace(token.range(), "texture_"),
            "sampler" if sampler_is_a_name => edits.replace(token.range(), "sampler_"),
            // glslang declares it for Vulkan, but aborts the process when it is called.
            "memoryBarrierAtomicCounter" => edits.replace(token.range(), "memoryBarrierBuffer"),
            "gl_FragColor" if stage == Stage::Fragment => {
                edits.replace(token.range(), FRAG_COLOR);
                has_frag_color = true;
            }
            _ => {}
        }
    }
    if has_frag_color {
        edits.insert(tokens[0].offset, format!("out highp vec4 {FRAG_COLOR}; "));
    }
    // The profile adds only fixed-function state, which is then undeclared where it is used.
    let directives = &text[..tokens.first().map_or(0, |first| first.offset)];
    if let Some(start) = directives.find(" compatibility\n") {
        edits.replace(start..start + " compatibility".len(), " core");
    }
    edits.apply(text)
}
