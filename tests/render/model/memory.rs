//! The model: every resource is an array of words, and work changes them when it is submitted.

use std::ops::Range;

/// Words of one array.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub(super) array: usize,
    pub(super) range: Range<usize>,
}

impl Span {
    /// Its first `len` words.
    pub(super) fn first(&self, len: usize) -> Self {
        Self { array: self.array, range: self.range.start..self.range.start + len }
    }

    pub(super) fn len(&self) -> usize {
        self.range.len()
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.array == other.array && self.range.clone().any(|word| other.range.contains(&word))
    }
}

/// What one recorded call does. Writes, draws and readbacks are all copies.
#[derive(Debug)]
pub(super) enum Effect {
    /// Copies all of the first over the start of the second.
    Copy(Span, Span),
    /// Runs [`Accumulate`](crate::fixtures::Accumulate) with these terms and sums.
    Accumulate(Span, Span),
}

#[derive(Default)]
pub(super) struct Memory(Vec<Vec<u32>>);

impl Memory {
    pub(super) fn add(&mut self, words: &[u32]) -> Span {
        self.0.push(words.into());
        Span { array: self.0.len() - 1, range: 0..words.len() }
    }

    pub(super) fn get(&self, span: &Span) -> &[u32] {
        &self.0[span.array][span.range.clone()]
    }

    pub(super) fn apply(&mut self, effect: &Effect) {
        let (Effect::Copy(from, to) | Effect::Accumulate(from, to)) = effect;
        let source = self.get(from).to_vec();
        for (word, new) in self.0[to.array][to.range.clone()].iter_mut().zip(source) {
            *word = match effect {
                Effect::Copy(..) => new,
                Effect::Accumulate(..) => word.wrapping_mul(3).wrapping_add(new),
            };
        }
    }
}
