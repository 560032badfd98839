//! Writes a tree as the text of a file, or as Rust.

use std::fmt::Write;

use super::node::{Field, Node};

/// What is short enough goes on one line.
const WIDTH: usize = 100;
const BYTES_A_LINE: usize = 32;

/// Text for people to review: no type names, no defaults, and GLSL line by line.
pub(super) fn text(node: &Node<'_>) -> String {
    match node {
        Node::Number(number) => number.to_string(),
        Node::Text(text) if is_block(text) => text.lines().flat_map(|line| ["\n|", line]).collect(),
        Node::Text(text) => format!("{text:?}"),
        Node::Bytes(bytes) => group(["<", "", ">"], bytes.chunks(BYTES_A_LINE).map(hex).collect()),
        Node::List(items) => group(["[", ",", "]"], items.iter().map(text).collect()),
        Node::Record { variant, fields, .. } => match &fields[..] {
            [] => (*variant).into(),
            [Field { name: "", .. }, ..] => {
                let items = fields.iter().map(|field| text(&field.value));
                group([&format!("{variant}("), ",", ")"], items.collect())
            }
            _ => {
                let items = fields.iter().filter(|field| !field.is_default).map(|field| {
                    let value = text(&field.value);
                    let space = if value.starts_with('\n') { "" } else { " " };
                    format!("{}:{space}{value}", field.name)
                });
                group([format!("{variant} {{ ").trim_start(), ",", " }"], items.collect())
            }
        },
        Node::Wrapped(_, inner) => text(inner),
    }
}

/// Whether the text is whole lines that need no escapes.
fn is_block(text: &str) -> bool {
    text.ends_with('\n') && text.bytes().all(|byte| byte == b'\n' || !byte.is_ascii_control())
}

fn group([open, comma, close]: [&str; 3], items: Vec<String>) -> String {
    let is_short = items.iter().map(|item| item.len() + 2).sum::<usize>() <= WIDTH;
    if is_short && !items.iter().any(|item| item.contains('\n')) {
        return format!("{open}{}{close}", items.join(&format!("{comma} ")));
    }
    let mut text = open.trim_end().to_owned();
    for item in &items {
        item.lines().for_each(|line| text.extend(["\n  ", line]));
        // A comma after a block of text would be part of its last line.
        if !item.lines().last().is_some_and(|line| line.starts_with('|')) {
            text += comma;
        }
    }
    text + "\n" + close.trim_start()
}

fn hex(bytes: &[u8]) -> String {
    let mut text = String::new();
    for (index, byte) in bytes.iter().enumerate() {
        let space = if index > 0 && index % 4 == 0 { " " } else { "" };
        _ = write!(text, "{space}{byte:02x}");
    }
    text
}

/// An expression that names every field.
pub(super) fn rust(node: &Node<'_>) -> String {
    let list = |items: Vec<String>| items.join(", ");
    match node {
        Node::Number(number) => number.to_string(),
        Node::Text(text) => format!("{text:?}"),
        // One literal, where an array would cost the compiler a token for every byte.
        Node::Bytes(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
        Node::List(items) => format!("[{}]", list(items.iter().map(rust).collect())),
        Node::Record { ty, variant, fields } => {
            let colons = if ty.is_empty() || variant.is_empty() { "" } else { "::" };
            let values = fields.iter().map(|Field { name, value, .. }| match *name {
                "" => rust(value),
                name => format!("{name}: {}", rust(value)),
            });
            let [open, close] = match &fields[..] {
                [] => ["", ""],
                [Field { name: "", .. }, ..] => ["(", ")"],
                _ => [" { ", " }"],
            };
            format!("{ty}{colons}{variant}{open}{}{close}", list(values.collect()))
        }
        Node::Wrapped(wrapper, inner) => format!("{wrapper}({})", rust(inner)),
    }
}
