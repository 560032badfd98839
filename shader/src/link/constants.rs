//! Specialization constants, over all stages.

use std::collections::HashMap;

use bumpalo::Bump;
use lockstride_types::shader::{Constant, Scalar};
use rspirv::spirv::Decoration;

use super::Unit;
use crate::error::Mistakes;
use crate::types::{Place, Type};

/// Lists each id once for every name that it has. An id that sizes a workgroup and has no name is
/// called `local_size_x`, `y` or `z`.
pub(super) fn link<'a>(
    units: &[Unit],
    size_ids: [Option<u32>; 3],
    arena: &'a Bump,
    mistakes: &mut Mistakes,
) -> &'a [Constant<'a>] {
    let mut constants = Vec::new();
    let mut firsts = HashMap::<u32, (Constant<'_>, Place)>::new();
    for unit in units {
        let module = &unit.module;
        for global in module.globals() {
            let Some((result, ty)) = global.result_id.zip(global.result_type) else { continue };
            let (name, id) = (module.name(result), module.value(result, Decoration::SpecId));
            let Some(id) = id.filter(|_| !name.is_empty()) else { continue };
            let constant = Constant { name: arena.alloc_str(name), id, scalar: unit.scalar(ty) };
            let place = unit.place_of(unit.global(name));
            let (first, at) = firsts.entry(id).or_insert_with(|| (constant, place.clone()));
            if first.scalar != constant.scalar {
                let [ty, other] =
                    [&constant, first].map(|constant| Type::Vector(constant.scalar, 1));
                let text = format!(
                    "{place}: `{ty} {name}` has `constant_id = {id}`, \
                     and so has `{other} {}` at {at}",
                    first.name
                );
                mistakes.add(unit.stage, text);
            } else if !constants.contains(&constant) {
                constants.push(constant);
            }
        }
    }
    for (name, id) in ["local_size_x", "local_size_y", "local_size_z"].into_iter().zip(size_ids) {
        if let Some(id) = id.filter(|id| !firsts.contains_key(id)) {
            constants.push(Constant { name, id, scalar: Scalar::U32 });
        }
    }
    constants.sort_by_key(|constant| constant.id);
    arena.alloc_slice_copy(&constants)
}
