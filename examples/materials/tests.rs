use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use lockstride::*;

use crate::common::{self, Example};
use crate::harness::{Image, Outcome, read_texture};
use crate::{Flags, Materials};

on_both_backends!(every_material_of_the_library_shows, edits_are_followed_and_broken_ones_survived);

const SIZE: [u32; 2] = [800, 300];

fn every_material_of_the_library_shows(device: &Device) -> Outcome {
    let flags =
        Flags { library: Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/materials/library") };
    let image =
        Image { size: SIZE, pixels: common::render::<Materials>(device, &flags, SIZE, [1.0; 2])? };
    let [hologram, marble, tiles] = [430, 540, 650].map(|x| image.at(x, 140));
    assert_result!(hologram[2] > hologram[0] + 40, "the hologram is blue: {hologram:?}");
    assert_result!(marble[..3].iter().all(|&channel| channel > 60), "marble is light: {marble:?}");
    assert_result!(tiles[0] > tiles[2] + 20, "tiles are warm: {tiles:?}");
    Ok(())
}

fn edits_are_followed_and_broken_ones_survived(device: &Device) -> Outcome {
    let folder = tempfile::tempdir()?;
    let write = |name, text: &str| fs::write(folder.path().join(name), text);
    let shader =
        |body| format!("#version 450\nuniform Paint {{ vec3 colour; }};\nout vec4 pixel;\n{body}");
    let material =
        |colour| format!(r#"{{"shader": "flat.frag", "blocks": {{"Paint": {colour}}}}}"#);
    write("flat.frag", &shader("void main() { pixel = vec4(colour, 1); }"))?;
    write("Flat.JSON", &format!("\u{feff}{}\r\n", material(r#"{"colour": [1, 0, 0]}"#)))?;

    let target = device.texture(&TextureDesc::target(Format::Rgba8Unorm, SIZE))?;
    let mut example =
        Materials::new(device, target.formats(), &Flags { library: folder.path().into() })?;
    // Draws until the material's error and first value are as given, and returns the sphere's colour.
    let mut settle =
        |error: Option<&str>, red: f64, has_uniforms: bool| -> common::Result<[u8; 4]> {
            let deadline = Instant::now() + Duration::from_secs(120);
            loop {
                let mut encoder = device.encoder();
                example.draw(device, &mut encoder, &target, 0.0)?;
                let pixels = read_texture(device, encoder, &target)?;
                let entry = &example.library.entries[0];
                let material = entry.material.as_ref().ok_or("it has loaded once")?;
                let reported = match (&entry.error, error) {
                    (Some(text), Some(word)) => text.contains(word),
                    (text, word) => text.is_none() && word.is_none(),
                };
                let values = (
                    material.blocks[0].values.numbers("colour")?[0],
                    !material.uniforms.members().is_empty(),
                );
                if reported && values == (red, has_uniforms) {
                    return Ok(Image { size: SIZE, pixels }.at(540, 150));
                }
                assert!(Instant::now() < deadline, "the edit was never seen: {:?}", entry.error);
            }
        };
    assert_result_eq!(settle(None, 1.0, false)?, [255, 0, 0, 255]);
    write("Flat.JSON", &material(r#"{"colour": [0, 1, 0]}"#))?;
    assert_result_eq!(settle(None, 0.0, false)?, [0, 255, 0, 255]);
    write("flat.frag", &shader("void main() { pixel = oops; }"))?;
    assert_result_eq!(settle(Some("oops"), 0.0, false)?, [0, 255, 0, 255]);
    write(
        "flat.frag",
        &shader("uniform float blue = 1;\nvoid main() { pixel = vec4(colour.rg, blue, 1); }"),
    )?;
    assert_result_eq!(settle(None, 0.0, true)?, [0, 255, 255, 255]);
    write("Flat.JSON", &material(r#"{"color": [1, 1, 1]}"#))?;
    assert_result_eq!(
        settle(Some(r#"no member `color`; it has ["colour"]"#), 0.0, true)?,
        [0, 255, 255, 255]
    );
    Ok(())
}
