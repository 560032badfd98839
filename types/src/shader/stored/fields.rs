//! The fields of a program, listed once for copies, files and constants.
//!
//! These names are those of the files, so none may change. A new field needs `= default`, which
//! is what older files mean. Files leave out a field that has its default, so an older lockstride
//! refuses only the programs that make use of it.

use bumpalo::Bump;

use super::node::{Field, Node, Stored};
use crate::shader::*;
use crate::{Dimension, Format};

macro_rules! structs {
    ($($name:ident $(<$life:lifetime>)? { $($field:ident $(= $default:expr)?),* })*) => {$(
        impl<'a> Stored<'a> for $name $(<$life>)? {
            fn node(&self) -> Node<'a> {
                let fields = vec![
                    $(Field::new(stringify!($field), &self.$field, None$(.or(Some($default)))?)),*
                ];
                Node::Record { ty: stringify!($name), variant: "", fields }
            }

            fn read(node: Node<'_>, arena: &'a Bump) -> Result<Self, String> {
                let (_, mut fields) = node.open(stringify!($name))?;
                let value = Self {
                    $($field: fields.take(stringify!($field), None$(.or(Some($default)))?, arena)?),*
                };
                fields.finish(value)
            }
        }
    )*};
}

macro_rules! enums {
    ($($name:ident $(<$($life:lifetime)? $($param:ident)?>)? {
        $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),*
    })*) => {$(
        impl<'a $($(, $param: Stored<'a>)?)?> Stored<'a> for $name $(<$($life)? $($param)?>)? {
            fn node(&self) -> Node<'a> {
                let (variant, fields) = match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => (
                        stringify!($variant),
                        vec![
                            $($(Field::new("", $item, None)),*)?
                            $($(Field::new(stringify!($field), $field, None)),*)?
                        ],
                    ),
                )*};
                Node::Record { ty: stringify!($name), variant, fields }
            }

            #[allow(unused_mut, unused_variables, reason = "some enums have no fields")]
            fn read(node: Node<'_>, arena: &'a Bump) -> Result<Self, String> {
                let (variant, mut fields) = node.open(stringify!($name))?;
                let value = match variant {
                    $(stringify!($variant) => {
                        $($(let $item = fields.take("", None, arena)?;)*)?
                        $($(let $field = fields.take(stringify!($field), None, arena)?;)*)?
                        Self::$variant $(($($item),*))? $({ $($field),* })?
                    })*
                    _ => return Err(format!("`{variant}` is no `{}`", stringify!($name))),
                };
                fields.finish(value)
            }
        }
    )*};
}

structs! {
    Shader<'a> { name, recipe = Recipe::NONE, interface, blocks = &[][..], stages }
    Recipe<'a> { compiler, sources, files }
    SourceFile<'a> { path, digest }
    Code<'a> { stage, glsl, spirv, patches = &[][..] }
    Patch { number, set_at, binding_at }
    Interface<'a> {
        inputs = &[][..], outputs = &[][..], resources = &[][..], push = Push::NONE,
        constants = &[][..], sizes = Sizes::NONE, geometry = None, tessellation = None,
        workgroup = None, varying_locations = 0, writes_point_size = false, clip_distances = 0,
        reads_draw_id = false, reads_primitive_id = false, reads_base_vertex = false,
        needs = &[][..]
    }
    Input<'a> { name, location, located, scalar, components, columns = 1, origin }
    Output<'a> { name, location, scalar, components, origin }
    Resource<'a> { name, block_name = "", kind, count = 1, stages = Stages::NONE, writes = false, origin }
    Push<'a> {
        size, members, optional = &[][..], initial = &[][..], route = Route::None,
        stages = Stages::NONE
    }
    Constant<'a> { name, id, scalar }
    Sizes<'a> { terms, ranges, shared_bytes }
    SizeRange<'a> { what, term, least, most }
    Member<'a> { name, offset, ty, origin = Origin::NONE }
    Origin<'a> { file, line }
    Geometry { input, output, max_vertices, invocations, output_components }
    Tessellation { patch_vertices, output, patch_components = 0, total_components = 0 }
    Workgroup { size, size_ids, shared_bytes }
}

enums! {
    Option<T> { None, Some(value) }
    Type<'a> {
        Vector(scalar, components),
        Matrix { scalar, columns, rows, stride, row_major },
        Array { element, len, stride },
        Struct { name, size, members }
    }
    ResourceKind<'a> {
        Uniform(ty),
        Storage { ty, writable },
        Sampled { dimension, scalar, shadow, multisampled },
        Image { dimension, scalar, format }
    }
    Term { Number { value }, Constant { id, default }, Apply { operator, terms }, Select { terms } }
    Stage { Vertex, TessControl, TessEval, Geometry, Fragment, Compute }
    Route { None, Constants, Uniform }
    Need {
        Geometry, Tessellation, Isolines, PointMode, LatePointSize, Float64, GatherOffsets,
        CubeArrays, ExtendedImageFormats, StoresWithoutFormat, ClipDistance, CullDistance,
        DrawParameters, ViewportIndex, EarlyLayer, SampleShading, InterpolationFunctions
    }
    Scalar { Bool, I32, U32, F32, F64 }
    Primitive { Points, Lines, LinesAdjacency, Triangles, TrianglesAdjacency }
    Dimension { D2, D2Array, Cube, CubeArray, D3 }
    Operator {
        IAdd, ISub, IMul, UDiv, SDiv, UMod, SMod, ShiftLeftLogical, ShiftRightLogical,
        ShiftRightArithmetic, BitwiseAnd, BitwiseOr, BitwiseXor, IEqual, INotEqual, ULessThan,
        UGreaterThan, ULessThanEqual, UGreaterThanEqual, SLessThan, SGreaterThan, SLessThanEqual,
        SGreaterThanEqual, SizeSum, SizeProduct, SizeAligned
    }
}

impl<'a> Stored<'a> for Format {
    fn node(&self) -> Node<'a> {
        Node::Record { ty: "Format", variant: self.name(), fields: Vec::new() }
    }

    fn read(node: Node<'_>, _: &Bump) -> Result<Self, String> {
        let (variant, fields) = node.open("Format")?;
        let format = Self::ALL.iter().find(|format| format.name() == variant);
        fields.finish(*format.ok_or_else(|| format!("`{variant}` is no `Format`"))?)
    }
}

impl<'a> Stored<'a> for Stages {
    fn node(&self) -> Node<'a> {
        Node::List(self.iter().map(|stage| stage.node()).collect())
            .wrapped("&")
            .wrapped("Stages::of")
    }

    fn read(node: Node<'_>, arena: &'a Bump) -> Result<Self, String> {
        Ok(<&[Stage]>::read(node, arena)?.iter().copied().fold(Self::NONE, Self::with))
    }
}
