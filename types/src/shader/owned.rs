//! A compiled program that owns its data.

use std::sync::{Arc, Mutex};
use std::{fmt, mem};

use bumpalo::Bump;

use super::Shader;
use super::stored::Stored;

/// A [`Shader`] with the memory that it borrows. Clones share it.
#[derive(Clone)]
pub struct OwnedShader(Arc<Parts>);

struct Parts {
    /// Not really `'static`: it points into the arena.
    shader: Shader<'static>,
    /// Never locked. The mutex only lets threads share what none of them touches.
    _arena: Mutex<Bump>,
}

impl OwnedShader {
    /// A deep copy.
    pub fn new(shader: &Shader<'_>) -> Self {
        Self::build(|arena| Shader::read(shader.node(), arena)).expect("a node reads back")
    }

    /// Keeps what `make` puts in an arena.
    pub(super) fn build(
        make: impl FnOnce(&Bump) -> Result<Shader<'_>, String>,
    ) -> Result<Self, String> {
        let arena = Bump::new();
        // SAFETY: `make` works for any lifetime, so its result borrows only statics and the arena's
        // chunks. Those stay in place until `Parts` drops, and `get` lends them for no longer.
        let shader = unsafe { mem::transmute::<Shader<'_>, Shader<'static>>(make(&arena)?) };
        Ok(Self(Arc::new(Parts { shader, _arena: Mutex::new(arena) })))
    }

    /// The program.
    pub fn get(&self) -> &Shader<'_> {
        &self.0.shader
    }
}

impl fmt::Debug for OwnedShader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OwnedShader").field(&self.get().name).finish()
    }
}
