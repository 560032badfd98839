//! What the source says about its global declarations that SPIR-V does not: where each stands, and
//! which members were `bool`s or samplers.

use std::collections::HashMap;
use std::rc::Rc;

use super::files::Files;
use super::initialisers::Initialised;
use super::tokens::Token;
use crate::types::Place;

/// A variable, a block, or a member of a block or struct.
#[derive(Clone)]
pub(crate) struct Declaration {
    pub place: Place,
    /// Grows through the source.
    pub order: usize,
    pub type_name: String,
    /// The members of its type, in order.
    pub members: Rc<[Declaration]>,
    /// Whether it has a `layout(binding)`.
    pub is_bound: bool,
}

/// The global declarations of one stage.
#[derive(Default)]
pub(crate) struct Declarations {
    variables: HashMap<String, Declaration>,
    /// By `in`, `out`, `uniform` or `buffer`, and block name.
    blocks: HashMap<(String, String), Declaration>,
    structs: HashMap<String, Rc<[Declaration]>>,
    pub(super) initialised: Initialised,
}

impl Declarations {
    /// What it finds in source that glslang refuses has no meaning.
    pub(super) fn scan(tokens: &[Token<'_>], files: &Files) -> Self {
        let mut scanner = Scanner { tokens, files, found: Self::default() };
        while !scanner.tokens.is_empty() {
            let variables = scanner.statement(true);
            scanner.found.variables.extend(variables);
        }
        scanner.found
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&Declaration> {
        self.variables.get(name)
    }

    pub(crate) fn block(&self, storage: &str, name: &str) -> Option<&Declaration> {
        self.blocks.get(&(storage.to_owned(), name.to_owned()))
    }
}

struct Scanner<'a> {
    tokens: &'a [Token<'a>],
    files: &'a Files,
    found: Declarations,
}

impl<'a> Scanner<'a> {
    fn next(&mut self) -> Option<Token<'a>> {
        self.tokens.split_off_first().copied()
    }

    fn next_is(&self, text: &str) -> bool {
        self.tokens.first().is_some_and(|token| token.text == text)
    }

    /// Skips to the first of `ends` that is outside brackets, and leaves it unread.
    fn skip_to(&mut self, ends: &[&str]) {
        let mut depth = 0;
        while let Some(token) = self.tokens.first() {
            match token.text {
                text if depth == 0 && ends.contains(&text) => break,
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            self.next();
        }
    }

    /// Gives the tokens before `end`.
    fn skip_past(&mut self, end: &str) -> &'a [Token<'a>] {
        let from = self.tokens;
        self.skip_to(&[end]);
        let skipped = &from[..from.len() - self.tokens.len()];
        self.next();
        skipped
    }

    /// Reads one declaration or function, and gives the variables or members that it declares.
    fn statement(&mut self, is_global: bool) -> Vec<(String, Declaration)> {
        let mut declared = Vec::new();
        // Qualifiers, then the type, then the name that is being declared.
        let mut words: Vec<Token<'_>> = Vec::new();
        // `uniform` and all of each `layout(..)`.
        let mut qualifiers: Vec<Token<'_>> = Vec::new();
        let (mut body, mut open_length, mut is_uniform, mut is_bound) = (None, None, false, false);
        while let Some(token) = self.next() {
            match token.text {
                "layout" if self.next_is("(") => {
                    let from = self.tokens;
                    self.next();
                    is_bound |= self.skip_past(")").iter().any(|token| token.text == "binding");
                    qualifiers.push(token);
                    qualifiers.extend(&from[..from.len() - self.tokens.len()]);
                }
                "uniform" => {
                    is_uniform = true;
                    qualifiers.push(token);
                    words.push(token);
                }
                "(" => {
                    self.skip_function();
                    break;
                }
                "[" if self.skip_past("]").is_empty() => open_length = Some(token.offset + 1),
                "=" => {
                    self.skip_to(&[",", ";"]);
                    if let Some(name) = words.last().filter(|_| is_uniform) {
                        let initialised = &mut self.found.initialised;
                        initialised
                            .qualifiers
                            .extend(qualifiers.drain(..).map(|word| word.range()));
                        initialised.uniforms.push((name.text.to_owned(), open_length.take()));
                    }
                }
                "{" if is_global => {
                    body = Some(self.body(&words, is_bound));
                    words.drain(..words.len().saturating_sub(1));
                }
                "," | ";" => {
                    if let [.., ty, name] = words[..] {
                        let members = body.as_ref().or(self.found.structs.get(ty.text));
                        let members = members.cloned().unwrap_or_default();
                        let declaration = self.declaration(name, ty.text, members, is_bound);
                        declared.push((name.text.to_owned(), declaration));
                    }
                    words.pop();
                    open_length = None;
                    if token.text == ";" {
                        break;
                    }
                }
                // These two may also qualify a name that is already declared.
                "invariant" | "precise" => {}
                _ if token.is_word() => words.push(token),
                _ => {}
            }
        }
        declared
    }

    /// Skips a function or its prototype, from its first parameter on.
    fn skip_function(&mut self) {
        self.skip_past(")");
        self.skip_to(&["{", ";"]);
        if self.next().is_some_and(|token| token.text == "{") {
            self.skip_past("}");
        }
    }

    /// Reads the members of the struct or block that `words` introduce.
    fn body(&mut self, words: &[Token<'_>], is_bound: bool) -> Rc<[Declaration]> {
        let mut members = Vec::new();
        while !self.tokens.is_empty() && !self.next_is("}") {
            members.extend(self.statement(false).into_iter().map(|(_, member)| member));
        }
        self.next();
        let members: Rc<[Declaration]> = members.into();
        let find = |any: &[&str]| words.iter().find(|word| any.contains(&word.text));
        if let Some(&name) = words.last() {
            if find(&["struct"]).is_some() {
                self.found.structs.insert(name.text.to_owned(), members.clone());
            } else if let Some(storage) = find(&["in", "out", "uniform", "buffer"]) {
                let block = self.declaration(name, name.text, members.clone(), is_bound);
                self.found.blocks.insert((storage.text.to_owned(), name.text.to_owned()), block);
            }
        }
        members
    }

    fn declaration(
        &self,
        name: Token<'_>,
        ty: &str,
        members: Rc<[Declaration]>,
        is_bound: bool,
    ) -> Declaration {
        Declaration {
            place: self.files.place(name.label, name.line),
            order: name.offset,
            type_name: ty.to_owned(),
            members,
            is_bound,
        }
    }
}
