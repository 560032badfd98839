//! What the `push` block holds where Rust gives no value: the initialisers of uniforms.

use super::Unit;
use super::push::Block;
use crate::error::Mistakes;
use crate::types::{Member, Type};

/// Fills in `initial` and `optional` for a block that is laid out.
pub(super) fn fill(push: &mut Block, units: &[Unit], mistakes: &mut Mistakes) {
    for Member { name, offset, ty, .. } in &push.members {
        let mut first = None;
        for unit in units {
            let Some(words) = unit.initial.get(name) else { continue };
            let place = unit.place_of(unit.global(name));
            let why = match (words, &first) {
                (None, _) => "is not constant".to_owned(),
                (Some(words), Some((earlier, _))) if words == *earlier => continue,
                (Some(_), Some((_, at))) => format!("differs from the one at {at}"),
                (Some(words), None) if words.len() != ty.components() as usize => {
                    format!("does not fit `{ty}`, which another stage reads it as")
                }
                (Some(words), None) => {
                    first = Some((words, place));
                    continue;
                }
            };
            mistakes.add(unit.stage, format!("{place}: the initialiser of `{name}` {why}"));
        }
        if let Some((words, _)) = first {
            push.initial.resize(push.size as usize, 0);
            write(ty, &mut &words[..], &mut push.initial[*offset as usize..]);
            push.optional.push(name.clone());
        }
    }
}

/// Takes a value's words from the front of `words`, and puts each where `ty` says.
fn write(ty: &Type, words: &mut &[u32], bytes: &mut [u8]) {
    let mut repeat = |part: &Type, count: u32, stride: u32| {
        (0..count).for_each(|index| write(part, words, &mut bytes[(index * stride) as usize..]));
    };
    match *ty {
        Type::Matrix { scalar, columns, rows, stride, .. } => {
            repeat(&Type::Vector(scalar, rows), columns, stride);
        }
        Type::Array { ref element, len, stride } => repeat(element, len.unwrap_or(0), stride),
        Type::Struct { ref members, .. } => {
            for member in members {
                write(&member.ty, words, &mut bytes[member.offset as usize..]);
            }
        }
        Type::Vector(..) | Type::Hoisted => {
            let own = words.split_off(..ty.components() as usize).unwrap_or_default();
            for (to, word) in bytes.chunks_exact_mut(4).zip(own) {
                to.copy_from_slice(&word.to_ne_bytes());
            }
        }
    }
}
