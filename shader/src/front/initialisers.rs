//! The values of uniforms that have an initialiser.
//!
//! glslang drops such an initialiser. So the stage is also compiled with those uniforms as plain
//! variables, which makes glslang work out their values.

use std::collections::HashMap;
use std::ops::Range;

use super::tokens::Edits;
use crate::spirv::Module;

/// The words of each uniform's scalars, in order. `None` if its initialiser is not constant.
pub(crate) type Values = HashMap<String, Option<Vec<u32>>>;

/// The uniforms of a stage that have an initialiser.
#[derive(Default)]
pub(super) struct Initialised {
    /// Each name, and where the length goes if it is an array that leaves it to the initialiser.
    pub uniforms: Vec<(String, Option<usize>)>,
    /// The tokens that make them uniforms.
    pub qualifiers: Vec<Range<usize>>,
}

impl Initialised {
    /// The text with plain variables for the uniforms.
    pub(super) fn as_variables(&self, text: &str) -> String {
        let mut edits = Edits::default();
        self.qualifiers.iter().for_each(|token| edits.replace(token.clone(), ""));
        edits.apply(text)
    }

    /// Reads the values from the compiled form of [`Self::as_variables`]. Also gives the text with
    /// the array lengths that they imply.
    pub(super) fn evaluate(&self, module: &Module, text: &str) -> (Values, String) {
        let stored = module.first_values();
        let (mut values, mut edits) = (Values::new(), Edits::default());
        for (name, open_length) in &self.uniforms {
            let constant = stored.get(name.as_str()).copied();
            values.insert(name.clone(), constant.and_then(|constant| module.words(constant)));
            if let Some((constant, offset)) = constant.zip(*open_length) {
                edits.insert(offset, module.global(constant).operands.len().to_string());
            }
        }
        (values, edits.apply(text))
    }
}
