//! Finding a value in a block by its GLSL path, such as `lights[2].colour`.

use crate::shader::{Member, Origin, Scalar, Type};
use crate::{Error, ErrorKind, Result};

/// The value at `path` in `block`, as a member of it. An empty path is the whole block.
pub(super) fn find<'a>(block: Type<'a>, path: &'a str) -> Result<Member<'a>> {
    let mut found = Member { name: path, offset: 0, ty: block, origin: Origin::NONE };
    let mut rest = path;
    while !rest.is_empty() {
        let so_far = &path[..path.len() - rest.len()];
        if let Some((index, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            let Type::Array { element, len, stride } = found.ty else {
                return Err(mismatch(format_args!(
                    "`{so_far}` is no array, so it has no `[{index}]`"
                )));
            };
            let Some(len) = len else { return Err(unsized_array(so_far)) };
            let index =
                index.parse::<u32>().ok().filter(|&index| index < len).ok_or_else(|| {
                    let message = format_args!("`[{index}]` is not among the {len} of `{so_far}`");
                    Error::new(ErrorKind::OutOfRange, message)
                })?;
            (found.offset, found.ty, rest) = (found.offset + index * stride, *element, after);
            continue;
        }
        let name = if so_far.is_empty() { Some(rest) } else { rest.strip_prefix('.') };
        let name = name.filter(|name| !name.starts_with(['.', '[']) && !name.is_empty());
        let name = name
            .ok_or_else(|| mismatch(format_args!("`{path}` is no path like `lights[0].colour`")))?;
        let (name, after) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
        let members = found.ty.members();
        let Some(member) = members.iter().find(|member| member.name == name) else {
            let names = Vec::from_iter(members.iter().map(|member| member.name));
            let owner = if so_far.is_empty() { "the block".into() } else { format!("`{so_far}`") };
            return Err(mismatch(format_args!("{owner} has no member `{name}`; it has {names:?}")));
        };
        let origin = if member.origin.line == 0 { found.origin } else { member.origin };
        found = Member { name: path, offset: found.offset + member.offset, ty: member.ty, origin };
        rest = after;
    }
    match found.ty {
        Type::Array { len: None, .. } => Err(unsized_array(path)),
        _ => Ok(found),
    }
}

/// Calls `each` with the type and offset of every scalar in a value, in the order of GLSL's
/// constructors.
pub(super) fn scalars(ty: Type<'_>, offset: u32, each: &mut impl FnMut(Scalar, usize)) {
    let size = |scalar| if scalar == Scalar::F64 { 8 } else { 4 };
    match ty {
        Type::Vector(scalar, count) => {
            (0..count).for_each(|at| each(scalar, (offset + at * size(scalar)) as usize));
        }
        Type::Matrix { scalar, columns, rows, stride, row_major } => {
            let [across, down] =
                if row_major { [size(scalar), stride] } else { [stride, size(scalar)] };
            for at in 0..columns * rows {
                each(scalar, (offset + at / rows * across + at % rows * down) as usize);
            }
        }
        Type::Array { element, len, stride } => {
            (0..len.unwrap_or(0)).for_each(|at| scalars(*element, offset + at * stride, each));
        }
        Type::Struct { members, .. } => {
            members.iter().for_each(|member| scalars(member.ty, offset + member.offset, each));
        }
    }
}

pub(super) fn mismatch(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Mismatch, message)
}

fn unsized_array(path: &str) -> Error {
    let message =
        format_args!("`{path}` has no length of its own: append its elements to the block's bytes");
    Error::new(ErrorKind::OutOfRange, message)
}
