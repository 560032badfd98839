//! The rules that only layouts made at run time reach, and the limits. Tests with real GLSL and
//! derived types are in the `lockstride` crate.

use super::names::Fit;
use super::*;
use crate::shader::{Input, Member, Origin, Push, Scalar};
use crate::{Attribute, VertexFormat};

const NOTHING: Interface<'static> = Interface::NONE;
const NO_TYPES: Signature<'static> =
    Signature { streams: None, defaults: &[], push: Some(<() as crate::Block>::TYPE), groups: &[] };
const FLOAT: Type<'static> = Type::Vector(Scalar::F32, 1);

fn vec4(name: &str, location: u32, located: bool) -> Input<'_> {
    let origin = Origin { file: "a.vert", line: 2 };
    Input { name, location, located, scalar: Scalar::F32, components: 4, columns: 1, origin }
}

fn attribute(name: &str, location: u32) -> Attribute<'_> {
    Attribute::new(name, 0, VertexFormat::Float32x4).at(location)
}

/// The name of what feeds each column, or the message.
fn feed(inputs: &[Input<'_>], attributes: &[Attribute<'_>], defaults: &[&str]) -> String {
    let streams = [Layout::new("mesh", 16, attributes)];
    let signature = Signature { streams: Some(&streams), defaults, ..NO_TYPES };
    let name = |link: &InputLink| match link.source {
        InputSource::Stream { attribute, .. } => attributes[attribute].name.to_owned(),
        InputSource::Default(index) => format!("default {}", defaults[index]),
    };
    match link(&Interface { inputs, ..NOTHING }, &signature) {
        Ok(links) => Vec::from_iter(links.inputs.iter().map(name)).join(", "),
        Err(mismatch) => mismatch.to_string(),
    }
}

fn member<'a>(name: &'a str, offset: u32, ty: Type<'a>) -> Member<'a> {
    Member { name, offset, ty, origin: Origin::NONE }
}

fn push(members: &[Member<'_>], fields: &[Member<'_>]) -> Result<Vec<[u32; 3]>, String> {
    let interface = Interface { push: Push { size: 64, members, ..Push::NONE }, ..NOTHING };
    let push = Type::Struct { name: "Draw", size: 64, members: fields };
    let links =
        link(&interface, &Signature { push: Some(push), ..NO_TYPES }).map_err(|e| e.to_string())?;
    Ok(links.push.iter().map(|copy| [copy.from, copy.to, copy.len]).collect())
}

#[test]
fn names_fit_by_degrees() {
    for (glsl, rust, fit) in [
        ("view_pos", "view_pos", Fit::Exact),
        ("viewPos", "view_pos", Fit::Folded),
        ("lights[0].shadowMap", "lights_0_shadow_map", Fit::Folded),
        ("aNormal", "a_normal", Fit::Folded),
        ("aNormal", "normal", Fit::Prefixed),
        ("in_normal", "NORMAL", Fit::Prefixed),
        ("u_material.diffuse", "material_diffuse", Fit::Prefixed),
        ("index", "dex", Fit::No),
        ("uv", "v", Fit::No),
        ("lightColor", "color", Fit::No),
        ("scale", "u_scale", Fit::No),
        ("u_scale", "v_scale", Fit::No),
        ("a", "", Fit::No),
        ("", "", Fit::No),
        ("aGröße", "größe", Fit::Prefixed),
    ] {
        assert_eq!(Fit::of(glsl, rust), fit, "{glsl} and {rust}");
    }
}

#[test]
fn the_closest_name_wins() {
    let attributes = [attribute("pos", 0), attribute("a_pos", 1), attribute("aPos", 2)];
    let input = [vec4("aPos", 0, false)];
    assert_eq!(feed(&input, &attributes, &[]), "aPos");
    assert_eq!(feed(&input, &attributes[..2], &[]), "a_pos");
    assert_eq!(feed(&input, &attributes[..1], &[]), "pos");
}

#[test]
fn a_default_feeds_only_what_no_stream_has() {
    let (mesh, defaults) = ([attribute("position", 0)], ["colour", "position"]);
    for located in [false, true] {
        let inputs = [vec4("aPosition", 0, located), vec4("aColour", 1, located)];
        assert_eq!(feed(&inputs, &mesh, &defaults), "position, default colour");
    }
    assert_eq!(feed(&[vec4("colour", 0, true)], &mesh, &defaults), "position");
    let misplaced = feed(&[vec4("position", 1, true)], &mesh, &defaults);
    assert!(misplaced.contains("is at location 1, but `mesh::position` is at 0"), "{misplaced}");
}

#[test]
fn a_matrix_takes_all_its_columns_from_one_place() {
    let model = [Input { columns: 2, ..vec4("model", 0, true) }];
    assert_eq!(feed(&model, &[attribute("x", 0), attribute("y", 1)], &[]), "x, y");
    assert_eq!(feed(&model, &[attribute("x", 5)], &["model"]), "default model, default model");
    assert!(feed(&model, &[attribute("x", 0)], &["model"]).contains("reads location 1"));
    assert!(feed(&model, &[attribute("model", 0), attribute("y", 1)], &[]).contains("2 columns"));
}

#[test]
fn only_a_lone_vec4_is_completed() {
    let short = |format| [0, 1].map(|location| Attribute::new("p", 0, format).at(location));
    let input = vec4("p", 0, false);
    assert_eq!(feed(&[input], &short(VertexFormat::Float32x2)[..1], &[]), "p");
    for (input, format) in [
        (input, VertexFormat::Float32),
        (Input { columns: 2, ..input }, VertexFormat::Float32x3),
        (Input { scalar: Scalar::F64, ..input }, VertexFormat::Float64x2),
    ] {
        assert!(feed(&[input], &short(format), &[]).contains("but `mesh::p` gives"));
    }
}

#[test]
fn a_wide_attribute_takes_two_locations() {
    let wide = Attribute::new("wide", 0, VertexFormat::Float64x3).at(0);
    assert!(feed(&[], &[wide, attribute("next", 1)], &[]).contains("both at location 1"));
    assert_eq!(feed(&[vec4("p", 2, true)], &[wide, attribute("next", 2)], &[]), "next");
}

#[test]
fn extreme_layouts_get_a_message() {
    let many = Vec::from_iter((0..100_000).map(|location| attribute("a", location)));
    assert_eq!(feed(&[], &many, &[]), "the vertex streams have more than 128 attributes");

    let long = "é".repeat(5000);
    let message = feed(&[vec4("p", 0, false)], &[attribute(&long, u32::MAX)], &[]);
    assert!(message.starts_with("the shader's `p` (a.vert:2) has no field"));
    assert!(message.len() <= 2048);
}

#[test]
fn push_copies_never_cross_padding() {
    let members = [member("a", 0, FLOAT), member("b", 4, FLOAT), member("c", 12, FLOAT)];
    assert_eq!(push(&members, &members), Ok(vec![[0, 0, 8], [12, 12, 4]]));
    let packed = [member("c", 0, FLOAT), member("a", 4, FLOAT), member("b", 8, FLOAT)];
    assert_eq!(push(&members, &packed), Ok(vec![[4, 0, 8], [0, 12, 4]]));
}

#[test]
fn one_field_may_feed_two_spellings_but_not_two_prefixes() {
    let scale = [member("scale", 0, FLOAT)];
    let two = |a, b| [member(a, 0, FLOAT), member(b, 4, FLOAT)];
    assert_eq!(push(&two("u_scale", "uScale"), &scale), Ok(vec![[0, 0, 4], [0, 4, 4]]));
    assert!(push(&two("scale", "v_scale"), &scale).unwrap_err().contains("would both read"));
    let similar = push(&two("viewPos", "x"), &two("view_pos", "viewpos"));
    assert!(similar.unwrap_err().contains("fits both"));
}

/// This would never finish if the matcher visited each element.
const _: () = {
    const ROW: Type<'_> = Type::Array { element: &FLOAT, len: Some(1 << 14), stride: 4 };
    const GRID: Type<'_> = Type::Array { element: &ROW, len: Some(1 << 14), stride: 4 << 14 };
    let members = &[Member { name: "grid", offset: 0, ty: GRID, origin: Origin::NONE }];
    let interface = Interface { push: Push { members, ..Push::NONE }, ..NOTHING };
    assert!(check_push(&interface, &Signature { push: Some(GRID), ..NO_TYPES }).is_ok());
};
