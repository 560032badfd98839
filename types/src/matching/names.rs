//! When a GLSL name and a Rust name mean the same thing.

/// What a GLSL name may start with and a Rust name leave out, as in `aNormal` or `u_view`.
const PREFIXES: &[&str] = &["a", "attr", "i", "in", "s", "t", "u", "v"];

const IGNORED: u8 = 0;

/// What each byte compares as. A table, since calls are slow in constant evaluation.
const FOLD: &[u8; 256] = &{
    let mut table = [IGNORED; 256];
    each!(byte, _ in &[(); 256] => {
        if !matches!(byte as u8, b'_' | b'.' | b'[' | b']') {
            table[byte] = (byte as u8).to_ascii_lowercase();
        }
    });
    table
};

/// How well two names agree, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    No,
    /// As `Folded`, once the GLSL name loses its prefix.
    Prefixed,
    /// Equal but for letter case, underscores, dots and brackets.
    Folded,
    Exact,
}

impl Fit {
    /// Compares from the end, so that what is left of `glsl` is its prefix.
    pub(super) const fn of(glsl: &str, rust: &str) -> Self {
        let (glsl, rust) = (glsl.as_bytes(), rust.as_bytes());
        let (mut head, mut rest) = (glsl, rust);
        while let [before @ .., letter] = rest {
            let letter = FOLD[*letter as usize];
            if letter != IGNORED {
                let [start @ .., other] = head else { return Self::No };
                head = start;
                match FOLD[*other as usize] {
                    IGNORED => continue,
                    other if other != letter => return Self::No,
                    _ => {}
                }
            }
            rest = before;
        }
        if head.len() == glsl.len() {
            return Self::No;
        }
        let prefix = trim(head);
        if prefix.is_empty() {
            return if equal(glsl, rust) { Self::Exact } else { Self::Folded };
        }
        // A prefix is a word of its own: `index` is not `in` and `dex`.
        if prefix.len() < head.len() || glsl[head.len()].is_ascii_uppercase() {
            each!(_, known in PREFIXES => {
                if equal(prefix, known.as_bytes()) {
                    return Self::Prefixed;
                }
            });
        }
        Self::No
    }

    /// Zero for `No`, and more for a better fit.
    pub(super) const fn score(self) -> u32 {
        self as u32
    }
}

/// Whether the names agree at all.
pub(super) const fn fits(glsl: &str, rust: &str) -> bool {
    !matches!(Fit::of(glsl, rust), Fit::No)
}

/// Whether `glsl` reaches the field `rust` only by losing its prefix, while `other`, a different
/// variable, reaches it too: `u_scale` and `v_scale` must not both read `scale`.
pub(super) const fn contested(glsl: &str, other: &str, rust: &str) -> bool {
    fits(other, rust)
        && matches!(Fit::of(glsl, rust), Fit::Prefixed)
        && Fit::of(glsl, other).score() < Fit::Folded.score()
}

/// Whether two names are written the same.
pub(crate) const fn same(a: &str, b: &str) -> bool {
    equal(a.as_bytes(), b.as_bytes())
}

/// The best of the candidates offered so far.
#[derive(Clone, Copy)]
pub(super) struct Best<T> {
    score: u32,
    pub(super) winner: Option<T>,
    /// Another candidate that is as good as the winner.
    pub(super) rival: Option<T>,
}

impl<T: Copy> Best<T> {
    pub(super) const NONE: Self = Self { score: 0, winner: None, rival: None };

    /// A score of zero never wins.
    pub(super) const fn offer(&mut self, score: u32, candidate: T) {
        if score > self.score {
            *self = Self { score, winner: Some(candidate), rival: None };
        } else if score == self.score && score > 0 {
            self.rival = Some(candidate);
        }
    }
}

const fn trim(mut name: &[u8]) -> &[u8] {
    while let [start @ .., last] = name
        && FOLD[*last as usize] == IGNORED
    {
        name = start;
    }
    name
}

const fn equal(a: &[u8], b: &[u8]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    each!(index, byte in a => {
        if *byte != b[index] {
            return false;
        }
    });
    true
}
