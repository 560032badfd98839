//! Which layouts become structs, and under what names.

use std::collections::BTreeSet;

use lockstride_types::shader::{Member, Shader, Type};
use syn::ext::IdentExt;
use syn::{Error, Ident, Result};

use super::request::{Request, identifier};
use crate::parse::Declaration;

/// A GLSL struct or block that has a Rust type.
pub(super) struct Found<'a> {
    pub(super) layout: Type<'a>,
    pub(super) name: Ident,
    /// What asked for it, or for the struct that holds it.
    pub(super) request: &'a Request,
    pub(super) is_nested: bool,
}

impl Found<'_> {
    /// The type to use, when none is to be made.
    pub(super) fn existing(&self) -> Option<&syn::Type> {
        self.request.existing.as_ref()
    }
}

/// What was asked for, and then the structs inside those.
pub(super) fn all<'a>(declaration: &'a Declaration, shader: &Shader<'a>) -> Result<Vec<Found<'a>>> {
    let mut known = Vec::new();
    shader.blocks.iter().for_each(|&block| add_structs(block, &mut known));

    let mut all: Vec<Found<'a>> = Vec::new();
    for request in &declaration.structs {
        let (layout, name) = (layout(request, &known)?, request.name.clone());
        add(&mut all, Found { layout, name, request, is_nested: false }, declaration)?;
    }
    let mut next = 0;
    while let Some(&Found { layout, request, .. }) = all.get(next) {
        next += 1;
        for layout in layout.members().iter().map(|member| innermost(member.ty)) {
            let is_new =
                request.existing.is_none() && !all.iter().any(|it| same(it.layout, layout));
            if let (Type::Struct { name, .. }, true) = (layout, is_new) {
                let mut name = identifier(name);
                name.set_span(request.name.span());
                add(&mut all, Found { layout, name, request, is_nested: true }, declaration)?;
            }
        }
    }
    Ok(all)
}

fn add<'a>(all: &mut Vec<Found<'a>>, new: Found<'a>, declaration: &Declaration) -> Result<()> {
    let (rust, glsl) = (&new.name, name(new.layout));
    let rival = all.iter().find(|old| old.name == *rust && old.existing().is_none());
    let message = match rival {
        _ if new.existing().is_none() && *rust == declaration.name => {
            format!("`{rust}` is also the program's name: write `{glsl} as Name`")
        }
        Some(old) if name(old.layout) == glsl && !same(old.layout, new.layout) => two_layouts(glsl),
        Some(_) if new.existing().is_none() => {
            format!("two structs would be called `{rust}`: write `{glsl} as Name`")
        }
        _ => {
            all.push(new);
            return Ok(());
        }
    };
    Err(Error::new(rust.span(), message))
}

fn two_layouts(glsl: &str) -> String {
    format!(
        "`{glsl}` has more than one layout, as in std140 and std430 or in two stages\n\
         help: name each by where it lies, as in `Block.member as Name`, or `push as Name`"
    )
}

fn layout<'a>(request: &Request, known: &[Type<'a>]) -> Result<Type<'a>> {
    let (first, path) = (&request.path[0], &request.path[1..]);
    let wanted = first.unraw().to_string();
    let mut layout = match Vec::from_iter(known.iter().filter(|&&it| name(it) == wanted))[..] {
        [&layout] => layout,
        [] => {
            let names = list(known.iter().map(|&layout| name(layout)));
            let message = format!("the code uses no block or struct `{wanted}`; it has {names}");
            return Err(Error::new(first.span(), message));
        }
        _ => return Err(Error::new(first.span(), two_layouts(&wanted))),
    };
    for step in path {
        let inner = layout.members().iter().map(|member| (member.name, innermost(member.ty)));
        let structs = Vec::from_iter(inner.filter(|(_, ty)| matches!(ty, Type::Struct { .. })));
        let Some(&(_, inner)) = structs.iter().find(|(name, _)| step.unraw() == name) else {
            let (owner, names) = (name(layout), list(structs.iter().map(|&(name, _)| name)));
            let message =
                format!("`{owner}` has no member `{step}` that is a struct; it has {names}");
            return Err(Error::new(step.span(), message));
        };
        layout = inner;
    }
    Ok(layout)
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names = Vec::from_iter(BTreeSet::from_iter(names.map(|name| format!("`{name}`"))));
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

fn add_structs<'a>(ty: Type<'a>, known: &mut Vec<Type<'a>>) {
    if matches!(ty, Type::Struct { .. }) && !known.iter().any(|&other| same(other, ty)) {
        known.push(ty);
        ty.members().iter().for_each(|member| add_structs(innermost(member.ty), known));
    }
}

/// Equality, wherever each was declared.
pub(super) fn same(a: Type<'_>, b: Type<'_>) -> bool {
    match (a, b) {
        (Type::Struct { name, size, members }, Type::Struct { name: n, size: s, members: m }) => {
            let agree = |(a, b): (&Member<'_>, &Member<'_>)| {
                (a.name, a.offset) == (b.name, b.offset) && same(a.ty, b.ty)
            };
            (name, size, members.len()) == (n, s, m.len()) && members.iter().zip(m).all(agree)
        }
        (Type::Array { element, len, stride }, Type::Array { element: e, len: n, stride: s }) => {
            (len, stride) == (n, s) && same(*element, *e)
        }
        _ => a == b,
    }
}

pub(super) fn innermost(ty: Type<'_>) -> Type<'_> {
    if let Type::Array { element, .. } = ty { innermost(*element) } else { ty }
}

pub(super) fn name(ty: Type<'_>) -> &str {
    if let Type::Struct { name, .. } = ty { name } else { "" }
}
