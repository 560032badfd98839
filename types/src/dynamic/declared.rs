//! A program's resources as they are declared, which is how a dynamic group sees them.
//!
//! The interface lists only the members that the code uses. A group is to serve every permutation of a
//! shader, so its blocks have all their members.

use crate::shader::{Member, OwnedShader, Resource, ResourceKind, Shader, Type};

/// `shader` without its code, and with whole blocks. No two of its resources have one name.
pub fn as_declared(shader: &Shader<'_>) -> OwnedShader {
    let used = shader.interface.resources;
    let qualified = Vec::from_iter(used.iter().map(|resource| {
        let is_shared =
            used.iter().filter(|other| other.own_name() == resource.own_name()).count() > 1;
        resource
            .stages
            .iter()
            .next()
            .filter(|_| is_shared)
            .map(|stage| stage.qualify(resource.own_name()))
    }));
    // Format 2 has no whole blocks.
    let whole =
        |used| shader.blocks.iter().copied().find(|&whole| covers(whole, used)).unwrap_or(used);
    let resources =
        Vec::from_iter(used.iter().zip(&qualified).map(|(resource, qualified)| Resource {
            name: qualified.as_deref().unwrap_or(resource.name),
            kind: match resource.kind {
                ResourceKind::Uniform(ty) => ResourceKind::Uniform(whole(ty)),
                ResourceKind::Storage { ty, writable } => {
                    ResourceKind::Storage { ty: whole(ty), writable }
                }
                texture => texture,
            },
            ..*resource
        }));
    let mut declared = Shader { stages: &[], blocks: &[], ..*shader };
    declared.interface.resources = &resources;
    OwnedShader::new(&declared)
}

/// Whether `used` is `whole` less some members. Origins tell apart two stages' blocks of one name.
fn covers(whole: Type<'_>, used: Type<'_>) -> bool {
    match (whole, used) {
        (Type::Struct { name, members: all, .. }, Type::Struct { name: used, members, .. }) => {
            let is = |a: &Member<'_>, b: &Member<'_>| {
                (a.name, a.offset, a.origin) == (b.name, b.offset, b.origin) && covers(a.ty, b.ty)
            };
            name == used && members.iter().all(|member| all.iter().any(|whole| is(whole, member)))
        }
        (
            Type::Array { element, len, stride },
            Type::Array { element: used, len: count, stride: step },
        ) => (len, stride) == (count, step) && covers(*element, *used),
        _ => whole == used,
    }
}
