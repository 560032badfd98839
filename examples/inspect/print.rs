//! The interface as comments, and the types that fit it as Rust.

use lockstride::driver::matching::Signature;
use lockstride::driver::shader::{Interface, Origin, ResourceKind, Scalar, Type};
use lockstride::reflect::Binding;
use lockstride::{Dimension, Layout};

use crate::Files;
use crate::fit::{Memory, Structs, size};

const POD: &str = "#[repr(C)]\n#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, ";

pub(crate) fn interface(interface: &Interface<'_>) -> String {
    let mut text = String::new();
    let mut row = |what: String, name: &str, Origin { file, line }: Origin<'_>| {
        text += &format!("// {what:<22} {name:<24} {}:{line}\n", file.escape_debug());
    };
    for input in interface.inputs {
        row(format!("input, location {}", input.location), input.name, input.origin);
    }
    for member in interface.push.members {
        row(format!("push, offset {}", member.offset), member.name, member.origin);
    }
    for resource in interface.resources {
        let (what, block) = match resource.kind {
            ResourceKind::Uniform(block) => ("uniform block", block.members()),
            ResourceKind::Storage { ty, .. } => ("storage block", ty.members()),
            ResourceKind::Sampled { .. } => ("sampler", &[][..]),
            ResourceKind::Image { .. } => ("image", &[][..]),
        };
        row(what.into(), resource.own_name(), resource.origin);
        for member in block {
            row(format!("  offset {}", member.offset), member.name, member.origin);
        }
    }
    for output in interface.outputs {
        row(format!("output, location {}", output.location), output.name, output.origin);
    }
    let constants = interface.constants.iter().map(|constant| format!("// {constant:?}\n"));
    let stages = [
        interface.tessellation.map(|stage| format!("// {stage:?}\n")),
        interface.geometry.map(|stage| format!("// {stage:?}\n")),
        interface.workgroup.map(|stage| format!("// {stage:?}\n")),
    ];
    text.extend(constants.chain(stages.into_iter().flatten()));
    text
}

pub(crate) fn types(structs: &Structs, signature: &Signature<'_>) -> String {
    let streams = signature.streams.unwrap_or_default().iter().map(vertex);
    let blocks = structs.blocks.iter().map(|&(ty, memory)| block(ty, memory));
    let groups = signature.groups.iter().map(|group| {
        let fields: String = group.bindings.iter().map(binding).collect();
        format!("\n#[derive(lockstride::Bindings)]\nstruct {} {{\n{fields}}}\n", group.name)
    });
    streams.chain(blocks).chain(groups).collect()
}

pub(crate) fn program(name: &str, files: &Files<'_>, signature: &Signature<'_>) -> String {
    let stages =
        files.stages.values().map(|(key, path)| format!("{key}: {:?}", path.to_string_lossy()));
    let mut keys: Vec<String> = stages.collect();
    if !files.defines.is_empty() {
        let defines = files.defines.iter().map(|(name, value)| format!("{name}: {value:?}"));
        keys.push(format!("defines: {{ {} }}", Vec::from_iter(defines).join(", ")));
    }
    keys.extend(
        signature
            .streams
            .unwrap_or_default()
            .iter()
            .map(|stream| format!("input: {}", stream.name)),
    );
    if let Some(push) = signature.push.filter(|&push| !push.members().is_empty()) {
        keys.push(format!("push: {}", rust(push)));
    }
    match Vec::from_iter(signature.groups.iter().map(|group| group.name))[..] {
        [] => {}
        [group] => keys.push(format!("bindings: {group}")),
        ref groups => keys.push(format!("bindings: ({})", groups.join(", "))),
    }
    let keys: String = keys.iter().map(|key| format!("        {key},\n")).collect();
    format!("\nlockstride::program! {{\n    struct {name} {{\n{keys}    }}\n}}\n")
}

/// The fields of a `repr(C)` struct, with each gap named.
#[derive(Default)]
struct Padded {
    text: String,
    end: u32,
}

impl Padded {
    fn pad_to(&mut self, offset: u32) {
        if offset > self.end {
            self.text += &format!("    _pad{}: [u32; {}],\n", self.end, (offset - self.end) / 4);
        }
    }

    fn field(&mut self, offset: u32, size: u32, declaration: &str) {
        self.pad_to(offset);
        self.text += &format!("    {declaration},\n");
        self.end = offset + size;
    }

    fn finish(mut self, derive: &str, name: &str, size: u32) -> String {
        self.pad_to(size);
        format!("\n{POD}lockstride::{derive})]\nstruct {name} {{\n{}}}\n", self.text)
    }
}

fn vertex(layout: &Layout<'_>) -> String {
    let (mut fields, mut next_location) = (Padded::default(), 0);
    for columns in layout.attributes.chunk_by(|a, b| a.name == b.name) {
        let (first, count) = (columns[0], columns.len() as u32);
        let column = rust(Type::Vector(first.format.scalar(), first.format.components()));
        let ty = if count == 1 { column } else { format!("[{column}; {count}]") };
        let mut declaration = format!("{}: {ty}", first.name);
        if first.location != next_location {
            declaration.insert_str(0, &format!("#[vertex(location = {})]\n    ", first.location));
        }
        fields.field(first.offset, count * first.format.size(), &declaration);
        next_location = first.location + count * first.format.locations();
    }
    fields.finish("Vertex", layout.name, layout.stride)
}

fn block(ty: Type<'_>, memory: Memory) -> String {
    let declarations =
        ty.members().iter().map(|field| format!("{}: {}", field.name, rust(field.ty)));
    if memory == Memory::Push {
        let fields: String = declarations.map(|field| format!("    {field},\n")).collect();
        return format!(
            "\n#[derive(Clone, Copy, lockstride::Block)]\nstruct {} {{\n{fields}}}\n",
            rust(ty)
        );
    }
    let mut fields = Padded::default();
    for (field, declaration) in ty.members().iter().zip(declarations) {
        fields.field(field.offset, size(field.ty), &declaration);
    }
    fields.finish("Block", &rust(ty), size(ty))
}

fn binding(binding: &Binding<'_>) -> String {
    let shape = |dimension| match dimension {
        Dimension::D2 => "2D",
        Dimension::D2Array => "2DArray",
        Dimension::Cube => "Cube",
        Dimension::CubeArray => "CubeArray",
        Dimension::D3 => "3D",
    };
    let ty = match binding.kind {
        ResourceKind::Uniform(ty) => format!("Uniform<{}>", rust(ty)),
        ResourceKind::Storage { ty, writable: false } => format!("Storage<{}>", rust(ty)),
        ResourceKind::Storage { ty, writable: true } => format!("StorageMut<{}>", rust(ty)),
        ResourceKind::Sampled { dimension, scalar, shadow, multisampled } => {
            let sample = match scalar {
                _ if shadow => "<lockstride::Shadow>".into(),
                Scalar::F32 => String::new(),
                _ => format!("<{}>", rust(Type::Vector(scalar, 1))),
            };
            format!("Sampler{}{}{sample}", shape(dimension), if multisampled { "Ms" } else { "" })
        }
        ResourceKind::Image { dimension, format, .. } => {
            let format = format.expect("`fit` gives every image a format");
            format!("Image{}<lockstride::texel::{format:?}>", shape(dimension))
        }
    };
    match binding.count {
        1 => format!("    {}: lockstride::{ty},\n", binding.name),
        count => format!("    {}: [lockstride::{ty}; {count}],\n", binding.name),
    }
}

fn rust(ty: Type<'_>) -> String {
    let scalar = |scalar: Scalar| format!("{scalar:?}").to_lowercase();
    match ty {
        Type::Vector(component, 1) => scalar(component),
        Type::Vector(component, count) => format!("[{}; {count}]", scalar(component)),
        // Only a matrix type can say that it is stored by rows.
        Type::Matrix { scalar: component, columns, rows, .. } => {
            let shape =
                if rows == columns { rows.to_string() } else { format!("{rows}x{columns}") };
            format!("mint::RowMatrix{shape}<{}>", scalar(component))
        }
        Type::Array { element, len, .. } => format!("[{}; {}]", rust(*element), len.unwrap_or(1)),
        Type::Struct { name, .. } => name.into(),
    }
}
