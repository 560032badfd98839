//! Reads a tree from the text of a file.
//!
//! Format 2 is a Rust expression, which is the same syntax with more in it: `&`, paths, the names
//! of structs, and byte strings. So one parser reads both.

use super::node::{Field, Node};

/// It bounds the stack that a file can take, and allows structs that are nested 60 deep.
const MAX_DEPTH: u32 = 200;

pub(super) fn parse(text: &str) -> Result<Node<'_>, String> {
    let mut parser = Parser { rest: text };
    match parser.node(0).filter(|_| parser.rest.trim_start().is_empty()) {
        Some(node) => Ok(node),
        None => Err(format!("unexpected {:?}", String::from_iter(parser.rest.chars().take(20)))),
    }
}

/// After a failure, `rest` starts near the mistake.
struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_ascii_start();
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let word;
        (word, self.rest) = text.split_at(text.bytes().take_while(is_letter).count());
        word
    }

    fn until(&mut self, end: char) -> Option<&'a str> {
        let before;
        (before, self.rest) = self.rest.split_once(end)?;
        Some(before)
    }

    fn node(&mut self, depth: u32) -> Option<Node<'a>> {
        let depth = Some(depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        self.eat("&");
        Some(if self.eat("\"") {
            Node::Text(String::from_utf8(self.quoted()?).ok()?.into())
        } else if self.eat("|") {
            Node::Text(self.block()?.into())
        } else if self.eat("b\"") {
            Node::Bytes(self.quoted()?.into())
        } else if self.eat("<") {
            Node::Bytes(self.hex()?.into())
        } else if self.eat("[") {
            Node::List(self.items("]", |parser| parser.node(depth))?)
        } else if self.rest.starts_with(|first: char| first.is_ascii_digit()) {
            Node::Number(self.word().parse().ok()?)
        } else {
            self.record(depth)?
        })
    }

    fn record(&mut self, depth: u32) -> Option<Node<'a>> {
        let mut variant = self.word();
        if self.eat("::") {
            variant = self.word();
        }
        let field = |name, value| Field { name, value, is_default: false };
        let fields = if self.eat("{") {
            self.items("}", |parser| {
                let name = parser.word();
                parser.eat(":").then_some(())?;
                Some(field(name, parser.node(depth)?))
            })?
        } else if self.eat("(") {
            self.items(")", |parser| Some(field("", parser.node(depth)?)))?
        } else if variant.is_empty() {
            return None;
        } else {
            Vec::new()
        };
        Some(Node::Record { ty: "", variant, fields })
    }

    fn items<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
            self.eat(",");
        }
        Some(items)
    }

    /// Lines that each start with `|`.
    fn block(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            text.extend([self.until('\n')?.trim_end_matches('\r'), "\n"]);
            if !self.eat("|") {
                return Some(text);
            }
        }
    }

    fn hex(&mut self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        for word in self.until('>')?.split_ascii_whitespace() {
            let (pairs, []) = word.as_bytes().as_chunks() else { return None };
            for &[high, low] in pairs {
                bytes.push(((high as char).to_digit(16)? << 4 | (low as char).to_digit(16)?) as u8);
            }
        }
        Some(bytes)
    }

    /// The rest of a string or a byte string, with Rust's escapes.
    fn quoted(&mut self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            let (plain, special) = self.rest.split_at(self.rest.find(['"', '\\'])?);
            bytes.extend(plain.as_bytes());
            if let Some(rest) = special.strip_prefix('"') {
                self.rest = rest;
                return Some(bytes);
            }
            let escape;
            (escape, self.rest) = special.split_at_checked(2)?;
            match escape.as_bytes()[1] {
                b'0' => bytes.push(0),
                b'n' => bytes.push(b'\n'),
                b'r' => bytes.push(b'\r'),
                b't' => bytes.push(b'\t'),
                byte @ (b'\\' | b'"' | b'\'') => bytes.push(byte),
                b'x' => {
                    let digits;
                    (digits, self.rest) = self.rest.split_at_checked(2)?;
                    bytes.push(u8::from_str_radix(digits, 16).ok()?);
                }
                b'u' => {
                    let code = u32::from_str_radix(self.until('}')?.strip_prefix('{')?, 16).ok()?;
                    bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes());
                }
                _ => return None,
            }
        }
    }
}
