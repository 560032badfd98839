//! What `#[derive(Vertex)]` computes, and the rules for layouts built at run time.

#![expect(dead_code, reason = "the fields are described, never read")]

use lockstride::VertexFormat::*;
use lockstride::vertex::{MAX_ATTRIBUTES, join_streams};
use lockstride::{Attribute, Layout, PerInstance, Step, Vertex, VertexField, VertexFormat};

type Row = (&'static str, u32, u32, VertexFormat);

/// Compares the stride, and each attribute's name, location, offset and format.
#[track_caller]
pub(crate) fn assert_layout<V: Vertex>(stride: u32, expected: &[Row]) {
    let rows = V::LAYOUT.attributes.iter().map(|a| (a.name, a.location, a.offset, a.format));
    assert_eq!((V::LAYOUT.stride, &rows.collect::<Vec<_>>()[..]), (stride, expected));
    assert_eq!(V::LAYOUT.check(), Ok(()));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn alignment_gaps_are_kept() {
    #[derive(Vertex)]
    #[repr(C)]
    struct V {
        a: glam::Vec3,
        b: glam::Vec4,
    }
    assert_layout::<V>(32, &[("a", 0, 0, Float32x3), ("b", 1, 16, Float32x4)]);
}

#[test]
fn reordered_fields_keep_their_true_offsets() {
    #[derive(Vertex)]
    struct V {
        a: u8,
        b: f32,
        c: u16,
    }
    let v = V { a: 0, b: 0.0, c: 0 };
    let at = |field: *const u8| (field.addr() - (&raw const v).addr()) as u32;
    let (a, b, c) = (at(&raw const v.a), at((&raw const v.b).cast()), at((&raw const v.c).cast()));
    let expected = [("a", 0, a, Uint8), ("b", 1, b, Float32), ("c", 2, c, Uint16)];
    assert_layout::<V>(size_of::<V>() as u32, &expected);
}

#[test]
fn trailing_padding_counts_in_the_stride() {
    #[derive(Vertex)]
    #[repr(C)]
    struct V([f32; 2], [u8; 3]);
    assert_layout::<V>(12, &[("", 0, 0, Float32x2), ("", 1, 8, Uint8x3)]);
}

#[test]
fn packed_structs_work_if_aligned() {
    #[derive(Vertex)]
    #[repr(C, packed)]
    struct V([u16; 3], u8, i8, f32);
    let expected =
        [("", 0, 0, Uint16x3), ("", 1, 6, Uint8), ("", 2, 7, Sint8), ("", 3, 8, Float32)];
    assert_layout::<V>(12, &expected);
}

#[test]
fn generic_structs() {
    #[derive(Vertex)]
    struct V<T> {
        position: T,
    }
    assert_layout::<V<[f32; 2]>>(8, &[("position", 0, 0, Float32x2)]);
    assert_layout::<V<[f32; 3]>>(12, &[("position", 0, 0, Float32x3)]);

    #[derive(Vertex)]
    #[repr(C)]
    struct Mixed<'a, Space, T: Copy = u8, const N: usize = 4>
    where
        Space: ?Sized,
    {
        #[vertex(normalized)]
        colour: [T; N],
        _space: std::marker::PhantomData<&'a Space>,
    }
    assert_layout::<Mixed<'_, str>>(4, &[("colour", 0, 0, Unorm8x4)]);
    assert_layout::<Mixed<'_, (), i16, 2>>(4, &[("colour", 0, 0, Snorm16x2)]);

    #[derive(Vertex)]
    struct Borrowing<'a>(f32, #[vertex(skip)] std::marker::PhantomData<&'a ()>);
    assert_layout::<Borrowing<'_>>(4, &[("", 0, 0, Float32)]);
}

#[test]
fn skipped_fields_and_padding_take_no_location() {
    #[derive(Vertex)]
    #[repr(C)]
    struct Skipped {
        a: [f32; 2],
        #[vertex(skip)]
        id: u32,
        b: [f32; 2],
    }
    #[derive(Vertex)]
    #[repr(C)]
    struct Padded {
        a: [f32; 2],
        _pad: [bool; 4],
        b: [f32; 2],
    }
    let expected = [("a", 0, 0, Float32x2), ("b", 1, 12, Float32x2)];
    assert_layout::<Skipped>(20, &expected);
    assert_layout::<Padded>(20, &expected);
}

#[test]
fn a_matrix_takes_a_location_for_each_column() {
    #[derive(Vertex)]
    #[repr(C)]
    #[vertex(instance)]
    struct V {
        #[vertex(location = 4)]
        model: [[f32; 4]; 4],
        tint: [f32; 3],
    }
    let columns = [0, 1, 2, 3].map(|i| ("model", 4 + i, 16 * i, Float32x4));
    assert_layout::<V>(76, &[&columns[..], &[("tint", 8, 64, Float32x3)]].concat());
    assert_eq!(V::LAYOUT.step, Step::Instance);
}

#[test]
fn wide_doubles_take_two_locations() {
    #[derive(Vertex)]
    #[repr(C)]
    struct V([f64; 4], [f32; 2]);
    assert_layout::<V>(40, &[("", 0, 0, Float64x4), ("", 2, 32, Float32x2)]);
    assert_layout::<[[f64; 3]; 2]>(48, &[("", 0, 0, Float64x3), ("", 2, 24, Float64x3)]);
    assert_layout::<[[f64; 2]; 2]>(32, &[("", 0, 0, Float64x2), ("", 1, 16, Float64x2)]);
}

#[test]
fn integers_are_read_three_ways() {
    #[derive(Vertex)]
    #[repr(C)]
    struct V {
        #[vertex(scaled)]
        position: [u16; 3],
        _pad: u16,
        #[vertex(normalized)]
        normal: [i8; 3],
        joint: u8,
        uv: [half::f16; 2],
    }
    let expected = [
        ("position", 0, 0, Uscaled16x3),
        ("normal", 1, 8, Snorm8x3),
        ("joint", 2, 11, Uint8),
        ("uv", 3, 12, Float16x2),
    ];
    assert_layout::<V>(16, &expected);
}

#[test]
fn newtypes_and_foreign_types() {
    struct Unit8(u8);
    impl VertexField for Unit8 {
        const FORMAT: VertexFormat = Unorm8;
    }
    struct Foreign<const N: usize>([u32; N]);
    const COLOUR: VertexFormat = Unorm8x4Bgra;
    const LAST: u32 = 9;

    #[derive(Vertex)]
    #[repr(C)]
    struct V {
        weights: [Unit8; 4],
        #[vertex(format = Snorm10_10_10_2)]
        normal: u32,
        #[vertex(format = COLOUR)]
        colour: Foreign<1>,
        #[vertex(format = [VertexFormat::Float32x2; 2], location = LAST - 1)]
        turn: Foreign<4>,
    }
    let expected = [
        ("weights", 0, 0, Unorm8x4),
        ("normal", 1, 4, Snorm10_10_10_2),
        ("colour", 2, 8, Unorm8x4Bgra),
        ("turn", 8, 12, Float32x2),
        ("turn", 9, 20, Float32x2),
    ];
    assert_layout::<V>(28, &expected);
}

#[test]
fn the_layout_follows_the_fields_that_exist() {
    #[derive(Vertex)]
    #[repr(C)]
    struct V {
        /// Documented.
        r#type: u32,
        #[cfg(false)]
        absent: [f32; 4],
        #[cfg(test)]
        #[cfg_attr(test, vertex(normalized))]
        #[vertex(name = "aColor")]
        colour: [u8; 4],
    }
    assert_layout::<V>(8, &[("type", 0, 0, Uint32), ("aColor", 1, 4, Unorm8x4)]);
}

#[test]
fn structs_may_come_from_macros() {
    macro_rules! vertex {
        ($field:ident: $ty:ty, $location:expr, $format:expr, $name:literal) => {
            #[derive(Vertex)]
            struct V {
                #[vertex(location = $location, format = $format, name = $name)]
                $field: $ty,
            }
        };
    }
    vertex!(colour: u32, 3, Unorm8x4, "tint");
    assert_layout::<V>(4, &[("tint", 3, 0, Unorm8x4)]);
}

/// Nothing is in scope here, so the output must name everything by its whole path.
#[no_implicit_prelude]
mod reexported {
    mod engine {
        pub(super) use ::lockstride as gfx;
    }

    #[derive(engine::gfx::Vertex, engine::gfx::Block)]
    #[vertex(crate = "engine::gfx")]
    #[block(crate = "engine::gfx")]
    pub(super) struct V {
        #[vertex(location = 2)]
        position: [f32; 2],
    }

    #[derive(engine::gfx::Bindings)]
    #[bindings(crate = "engine::gfx")]
    struct Nothing;
}

#[test]
fn the_crate_may_have_another_path() {
    assert_layout::<reexported::V>(8, &[("position", 2, 0, Float32x2)]);
}

#[test]
fn bare_values_are_streams() {
    assert_layout::<f32>(4, &[("", 0, 0, Float32)]);
    assert_layout::<[f32; 3]>(12, &[("", 0, 0, Float32x3)]);
    assert_layout::<glam::Vec3A>(16, &[("", 0, 0, Float32x3)]);
    assert_layout::<PerInstance<glam::Mat3A>>(48, &[0, 1, 2].map(|i| ("", i, 16 * i, Float32x3)));
    assert_eq!(<[f32; 3]>::LAYOUT.step, Step::Vertex);
    assert_eq!(PerInstance::<[f32; 3]>::LAYOUT.step, Step::Instance);
}

#[test]
fn locations_run_on_across_streams_unless_given() {
    #[derive(Vertex)]
    struct Partly(f32, #[vertex(location = 9)] f32, f32);
    let streams = [<[f64; 4]>::LAYOUT, glam::Mat2::LAYOUT, Partly::LAYOUT, f32::LAYOUT];
    let joined: Vec<_> = join_streams(&streams).map(|(stream, a)| (stream, a.location)).collect();
    assert_eq!(joined, [(0, 0), (1, 2), (1, 3), (2, 4), (2, 9), (2, 10), (3, 11)]);
}

#[test]
fn a_layout_prints_as_a_table() {
    #[derive(Vertex)]
    #[repr(C)]
    struct Mesh {
        position: [f32; 3],
        #[vertex(normalized)]
        colour: [u8; 4],
    }
    let table = "\
Mesh: 16 bytes per vertex
  location  offset  size  format     name
         0       0    12  Float32x3  position
         1      12     4  Unorm8x4   colour";
    assert_eq!(Mesh::LAYOUT.to_string(), table);
}

#[test]
fn run_time_layouts_get_the_derives_checks() {
    let check = |stride, attributes: &[Attribute<'_>]| {
        Layout::new("mesh", stride, attributes).check().map_err(|error| error.to_string())
    };
    let uv = |offset| Attribute::new("uv", offset, Float32x2);
    for (stride, offset) in [(8, 0), (0, 4), (8, 8), (252, 100_000)] {
        assert_eq!(check(stride, &[uv(offset)]), Ok(()));
    }

    let many: Vec<_> = (0..1_000_000).map(|location| uv(0).at(location)).collect();
    assert_eq!(check(8, &many[..MAX_ATTRIBUTES]), Ok(()));
    let wide = Attribute::new("wide", 0, Float64x3);
    for (stride, attributes, message) in [
        (8, &[][..], "`mesh` has no attributes"),
        (8, &many, "`mesh` has more than 128 attributes"),
        (11, &[uv(0)], "the stride 11 is not a multiple of 4; put padding of size 1 at the end"),
        (12, &[uv(2)], "`mesh.uv` (Float32x2) is misaligned: its offset 2 is not a multiple of 4"),
        (4, &[uv(0)], "takes 8 bytes, more than the stride of 4"),
        (8, &[uv(u32::MAX - 3)], "is out of range: location 0, offset 4294967292"),
        (8, &[uv(0).at(u32::MAX)], "is out of range: location 4294967295"),
        (32, &[wide, uv(24).at(1)], "and `mesh.wide` (Float64x3) both use location 1"),
    ] {
        let error = check(stride, attributes).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn formats_have_the_enumerants_of_their_names() {
    for &format in VertexFormat::ALL {
        let name = format.name().to_uppercase();
        let (kind, shape) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap());
        let kind = kind.replace("FLOAT", "SFLOAT");
        let vk = match shape {
            "10_10_10_2" => format!("A2B10G10R10_{kind}_PACK32"),
            "10_10_10_2BGRA" => format!("A2R10G10B10_{kind}_PACK32"),
            "8X4BGRA" => format!("B8G8R8A8_{kind}"),
            _ => {
                let (bits, count) = shape.split_once('X').unwrap_or((shape, "1"));
                let (size, count) = (bits.parse::<u32>().unwrap() / 8, count.parse().unwrap());
                assert_eq!((format.components(), format.size()), (count, size * count));
                let channels = ["R", "G", "B", "A"].map(|channel| format!("{channel}{bits}"));
                format!("{}_{kind}", channels[..count as usize].concat())
            }
        };
        assert_eq!(format!("{:?}", ash::vk::Format::from_raw(format.vk())), vk);
    }

    use lockstride::vertex::GlCall::*;
    for (format, expected) in [
        (Float32x3, (Format, 3, glow::FLOAT, false)),
        (Float16x2, (Format, 2, glow::HALF_FLOAT, false)),
        (Float64x4, (LFormat, 4, glow::DOUBLE, false)),
        (Snorm8x3, (Format, 3, glow::BYTE, true)),
        (Uscaled16, (Format, 1, glow::UNSIGNED_SHORT, false)),
        (Sint16x2, (IFormat, 2, glow::SHORT, false)),
        (Sint32, (IFormat, 1, glow::INT, false)),
        (Uint32x4, (IFormat, 4, glow::UNSIGNED_INT, false)),
        (Unorm8x4Bgra, (Format, glow::BGRA as i32, glow::UNSIGNED_BYTE, true)),
        (Snorm10_10_10_2, (Format, 4, glow::INT_2_10_10_10_REV, true)),
        (Uscaled10_10_10_2, (Format, 4, glow::UNSIGNED_INT_2_10_10_10_REV, false)),
    ] {
        let gl = format.gl();
        assert_eq!((gl.call, gl.size, gl.data_type, gl.normalized), expected, "{format}");
    }
}
