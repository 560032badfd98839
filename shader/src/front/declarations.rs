//! What the source says about its global declarations that SPIR-V does not: where each stands, and
//! which members were `bool`s or samplers.

use std::collections::HashMap;
use std::rc::Rc;

use super::files::Files;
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
    pub initialised: bool,
}

/// The global declarations of one stage.
#[derive(Default)]
pub(crate) struct Declarations {
    variables: HashMap<String, Declaration>,
    /// By `in`, `out`, `uniform` or `buffer`, and block name.
    blocks: HashMap<(String, String), Declaration>,
    structs: HashMap<String, Rc<[Declaration]>>,
}

impl Declarations {
    /// Reads source that glslang has accepted.
    pub(super) fn scan(tokens: &[Token<'_>], files: &Files) -> Self {
        let mut scanner = Scanner { tokens, files, found: Self::default() };
        while !scanner.tokens.is_empty() {
            let variables = scanner.statement();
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

    fn skip_past(&mut self, end: &str) {
        self.skip_to(&[end]);
        self.next();
    }

    /// Reads one declaration or function, and gives the variables or members that it declares.
    fn statement(&mut self) -> Vec<(String, Declaration)> {
        let mut declared = Vec::new();
        // Qualifiers, then the type, then the name that is being declared.
        let mut words: Vec<Token<'_>> = Vec::new();
        let mut body = None;
        let mut initialised = false;
        while let Some(token) = self.next() {
            match token.text {
                "layout" if self.next_is("(") => {
                    self.next();
                    self.skip_past(")");
                }
                "(" => {
                    self.skip_past(")");
                    self.skip_to(&["{", ";"]);
                    if self.next().is_some_and(|token| token.text == "{") {
                        self.skip_past("}");
                    }
                    break;
                }
                "[" => self.skip_past("]"),
                "=" => {
                    self.skip_to(&[",", ";"]);
                    initialised = true;
                }
                "{" => {
                    body = Some(self.body(&words));
                    words.drain(..words.len().saturating_sub(1));
                }
                "," | ";" => {
                    if let [.., ty, name] = words[..] {
                        let members = body.as_ref().or(self.found.structs.get(ty.text)).cloned();
                        let declaration =
                            self.declaration(name, ty.text, members.unwrap_or_default());
                        declared.push((
                            name.text.to_owned(),
                            Declaration { initialised, ..declaration },
                        ));
                    }
                    words.pop();
                    initialised = false;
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

    /// Reads the members of the struct or block that `words` introduce.
    fn body(&mut self, words: &[Token<'_>]) -> Rc<[Declaration]> {
        let mut members = Vec::new();
        while !self.tokens.is_empty() && !self.next_is("}") {
            members.extend(self.statement().into_iter().map(|(_, member)| member));
        }
        self.next();
        let members: Rc<[Declaration]> = members.into();
        let find = |any: &[&str]| words.iter().find(|word| any.contains(&word.text));
        if let Some(&name) = words.last() {
            if find(&["struct"]).is_some() {
                self.found.structs.insert(name.text.to_owned(), members.clone());
            } else if let Some(storage) = find(&["in", "out", "uniform", "buffer"]) {
                let block = self.declaration(name, name.text, members.clone());
                self.found.blocks.insert((storage.text.to_owned(), name.text.to_owned()), block);
            }
        }
        members
    }

    fn declaration(&self, name: Token<'_>, ty: &str, members: Rc<[Declaration]>) -> Declaration {
        Declaration {
            place: self.files.place(name.label, name.line),
            order: name.offset,
            type_name: ty.to_owned(),
            members,
            initialised: false,
        }
    }
}
