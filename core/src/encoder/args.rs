//! The arguments of indirect draws and dispatches, as both APIs read them from a buffer.

use lockstride_types::Block;
use lockstride_types::shader::{Member, Origin, Type};

macro_rules! args {
    ($(#[$doc:meta] $name:ident { $(#[$field_doc:meta] $field:ident: $ty:ty,)* })*) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[repr(C)]
        pub struct $name {
            $(#[$field_doc] pub $field: $ty,)*
        }

        // SAFETY: it is `repr(C)` and all 32-bit integers.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for $name {}
        // SAFETY: it describes each field where it lies.
        #[diagnostic::do_not_recommend]
        unsafe impl Block for $name {
            const TYPE: Type<'static> = Type::Struct {
                name: stringify!($name),
                size: size_of::<Self>() as u32,
                members: &[$(Member {
                    name: stringify!($field),
                    offset: std::mem::offset_of!(Self, $field) as u32,
                    ty: <$ty>::TYPE,
                    origin: Origin::NONE,
                }),*],
            };
        }
    )*};
}

args! {
    /// One indirect draw of vertices.
    DrawArgs {
        /// The number of vertices.
        vertex_count: u32,
        /// The number of instances.
        instance_count: u32,
        /// The first vertex.
        first_vertex: u32,
        /// The first instance.
        first_instance: u32,
    }
    /// One indirect draw of indices.
    DrawIndexedArgs {
        /// The number of indices.
        index_count: u32,
        /// The number of instances.
        instance_count: u32,
        /// The first index.
        first_index: u32,
        /// Added to each index.
        base_vertex: i32,
        /// The first instance.
        first_instance: u32,
    }
    /// One indirect dispatch.
    DispatchArgs {
        /// Workgroups along x.
        x: u32,
        /// Workgroups along y.
        y: u32,
        /// Workgroups along z.
        z: u32,
    }
}
