//! The words and punctuation of preprocessed GLSL, each with its place, and edits to them.

use std::ops::Range;

/// An identifier, a keyword, a run of digits or one other character.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    /// Where it starts in the preprocessed text.
    pub offset: usize,
    /// What glslang calls its file.
    pub label: &'a str,
    pub line: u32,
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl Token<'_> {
    pub(super) fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.text.len()
    }

    pub(super) fn is_word(&self) -> bool {
        self.text.starts_with(is_word_char)
    }
}

pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let (mut label, mut line, mut end) = ("0", 0u32, 0);
    // Before GLSL 330, `#line` numbers its own line rather than the next.
    let mut numbers_next_line = true;
    for content in text.split_inclusive('\n') {
        line = line.saturating_add(1);
        end += content.len();
        let mut rest = content.trim_start();
        if let Some(version) = rest.strip_prefix("#version ") {
            numbers_next_line = !version.starts_with('1');
        } else if let Some(arguments) = rest.strip_prefix("#line ") {
            let (number, file) =
                arguments.trim().split_once(' ').unwrap_or((arguments.trim(), label));
            line = number.parse().unwrap_or(line).saturating_sub(numbers_next_line.into());
            label = file.trim_matches('"');
        }
        if rest.starts_with('#') {
            continue;
        }
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
            let (text, after) = rest.split_at(word.max(first.len_utf8()));
            tokens.push(Token { text, offset: end - rest.len(), label, line });
            rest = after.trim_start();
        }
    }
    tokens
}

/// Changes to a text, of which no two overlap.
#[derive(Default)]
pub(super) struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub(super) fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.0.push((range, text.into()));
    }

    pub(super) fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.replace(offset..offset, text);
    }

    pub(super) fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut edited, mut done) = (String::new(), 0);
        for (range, replacement) in self.0 {
            edited.extend([&text[done..range.start], &replacement]);
            done = range.end;
        }
        edited + &text[done..]
    }
}
