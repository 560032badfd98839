//! The `ui` example's egui painter, against computed pixels.

use egui::epaint::{ImageDelta, Primitive};
use egui::{ClippedPrimitive, Color32, ColorImage, Mesh, TextureId, TextureOptions, TexturesDelta};
use lockstride::*;

use crate::examples::ui::painter::Painter;
use crate::harness::{Image, Outcome, assert_fails, read_texture};

on_both_backends!(meshes_are_textured_clipped_and_blended, a_checkbox_shows_a_click);

fn rect([left, top, right, bottom]: [f32; 4]) -> egui::Rect {
    egui::Rect::from_x_y_ranges(left..=right, top..=bottom)
}

fn meshes_are_textured_clipped_and_blended(device: &Device) -> Outcome {
    const ID: TextureId = TextureId::Managed(1);
    let quad = |place, uv, tint, clip| {
        let mut mesh = Mesh::with_texture(ID);
        mesh.add_rect_with_uv(rect(place), rect(uv), tint);
        ClippedPrimitive { clip_rect: rect(clip), primitive: Primitive::Mesh(mesh) }
    };
    let (all, top_left) = ([0.0, 0.0, 1.0, 1.0], [0.0, 0.0, 0.5, 0.5]);
    let veil = Color32::from_rgba_premultiplied(0, 0, 0, 128);
    let primitives = [
        quad([0.0, 0.0, 4.0, 4.0], all, Color32::WHITE, [-9.0, -9.0, 3.0, 99.0]),
        quad([0.0, 6.0, 8.0, 8.0], top_left, veil, [2.0, 0.0, 99.0, 7.0]),
        quad([0.0, 0.0, 8.0, 8.0], all, Color32::WHITE, [5.0, 5.0, 4.0, 4.0]),
    ];
    // Half of white is 128 where blending sees the encoded values, and 187 where it does not.
    for (format, veiled) in [(Format::Rgba8Unorm, 127), (Format::Rgba8Srgb, 187)] {
        let target = device.texture(&TextureDesc::target(format, [16, 16]))?;
        let (mut painter, mut encoder) =
            (Painter::new(device, target.formats())?, device.encoder());
        let mut changes = TexturesDelta::default();
        let grey = ColorImage::filled([2, 2], Color32::from_gray(100));
        let red = ColorImage::filled([1, 1], Color32::RED);
        changes.push(ID, ImageDelta::full(grey, TextureOptions::NEAREST));
        changes.push(ID, ImageDelta::partial([1, 0], red, TextureOptions::NEAREST));
        changes.free(ID);
        painter.update(device, &mut encoder, changes)?;
        painter.paint(&mut encoder.render(target.clear([1.0; 4]))?, &primitives, 2.0)?;

        // A freed texture lasts for its frame and no longer.
        painter.update(device, &mut encoder, TexturesDelta::default())?;
        let late = painter.paint(&mut encoder.render(target.keep())?, &primitives, 2.0);
        assert_fails(late, ErrorKind::Missing, &["Managed(1)"]);

        let image = Image { size: [16, 16], pixels: read_texture(device, encoder, &target)? };
        image.assert_close(&Image::from_fn([16, 16], |x, y| match (x, y) {
            (4..6, 0..4) => [255, 0, 0, 255],
            (0..6, 0..8) => [100, 100, 100, 255],
            (4.., 12..14) => [veiled, veiled, veiled, 255],
            _ => [255; 4],
        }));
    }
    Ok(())
}

fn a_checkbox_shows_a_click(device: &Device) -> Outcome {
    let target = device.texture(&TextureDesc::target(Format::Rgba8Unorm, [96, 32]))?;
    let (context, mut checked) = (egui::Context::default(), false);
    let mut painter = Painter::new(device, target.formats())?;
    let mut frame = |events| -> Result<Vec<[u8; 4]>> {
        let screen_rect = Some(rect([0.0, 0.0, 96.0, 32.0]));
        let input = egui::RawInput { screen_rect, events, ..Default::default() };
        let output = context.run_ui(input, |ui| {
            let label = egui::RichText::new("Green").color(Color32::GREEN);
            let label = if checked { label } else { "Plain".into() };
            ui.checkbox(&mut checked, label);
        });
        let mut encoder = device.encoder();
        painter.update(device, &mut encoder, output.textures_delta)?;
        let primitives = context.tessellate(output.shapes, 1.0);
        painter.paint(&mut encoder.render(target.clear([0.0; 4]))?, &primitives, 1.0)?;
        read_texture(device, encoder, &target)
    };
    let green = |pixels: Vec<[u8; 4]>| pixels.iter().filter(|p| p[0] == 0 && p[1] > 128).count();
    assert_eq!(green(frame(vec![])?), 0);
    for pressed in [true, false] {
        let (pos, button) = (egui::pos2(7.0, 9.0), egui::PointerButton::Primary);
        let modifiers = Default::default();
        frame(vec![egui::Event::PointerButton { pos, button, pressed, modifiers }])?;
    }
    // The new letters reach the font's texture as a partial update. A solid box would be over 300.
    let letters = green(frame(vec![])?);
    assert_result!((20..200).contains(&letters), "{letters} pixels are green");
    Ok(())
}
