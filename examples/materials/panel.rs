//! Widgets for whatever members a shader has.

use egui::{CollapsingHeader, DragValue, Ui};
use lockstride::DynamicBlock;
use lockstride::reflect::{Member, Scalar, Type};

use crate::library::Library;

pub(crate) fn show(ui: &mut Ui, library: &mut Library) {
    ui.add_space(8.0);
    ui.heading("Materials");
    for entry in &mut library.entries {
        let name = entry.path.file_stem().unwrap_or_default().to_string_lossy();
        CollapsingHeader::new(name).default_open(true).show(ui, |ui| {
            if let Some(error) = &entry.error {
                ui.colored_label(ui.visuals().error_fg_color, error);
            }
            let Some(material) = &mut entry.material else { return };
            block(ui, &mut material.uniforms);
            for uniform in &mut material.blocks {
                CollapsingHeader::new(&uniform.name)
                    .default_open(true)
                    .show(ui, |ui| block(ui, &mut uniform.values));
            }
            for (name, file) in &material.textures {
                ui.label(format!("{name}: {file}"));
            }
        });
    }
}

fn block(ui: &mut Ui, block: &mut DynamicBlock) {
    for Member { name, ty, .. } in block.clone().members() {
        value(ui, block, name, *ty);
    }
}

fn value(ui: &mut Ui, block: &mut DynamicBlock, path: &str, ty: Type<'_>) {
    match ty {
        Type::Struct { members, .. } => {
            members
                .iter()
                .for_each(|member| value(ui, block, &format!("{path}.{}", member.name), member.ty));
        }
        Type::Array { element, len, .. } => {
            (0..len.unwrap_or(0))
                .for_each(|at| value(ui, block, &format!("{path}[{at}]"), *element));
        }
        Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => {
            let mut numbers = block.numbers(path).expect("the path comes from the block");
            ui.horizontal_wrapped(|ui| {
                edit(ui, scalar, path, &mut numbers);
                ui.label(path).on_hover_text(ty.to_string());
            });
            // What the member cannot hold, such as a negative `uint`, leaves it as it was.
            let _ = block.set_numbers(path, &numbers);
        }
    }
}

fn edit(ui: &mut Ui, scalar: Scalar, path: &str, numbers: &mut [f64]) {
    if let [red, green, blue] = numbers
        && path.to_lowercase().ends_with("colour")
    {
        let mut colour = [*red, *green, *blue].map(|channel| channel as f32);
        if ui.color_edit_button_rgb(&mut colour).changed() {
            [*red, *green, *blue] = colour.map(f64::from);
        }
        return;
    }
    for number in numbers {
        match scalar {
            Scalar::Bool => {
                let mut on = *number != 0.0;
                ui.checkbox(&mut on, "");
                *number = on.into();
            }
            Scalar::I32 | Scalar::U32 => {
                _ = ui.add(DragValue::new(number).speed(0.1).max_decimals(0))
            }
            Scalar::F32 | Scalar::F64 => {
                _ = ui.add(DragValue::new(number).speed(0.01).max_decimals(3))
            }
        }
    }
}
