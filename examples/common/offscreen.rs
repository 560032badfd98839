//! Drawing to a PNG file.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use lockstride::{Backend, Device, Format, TextureDesc};

use super::flags::{Backends, Flags, NAME};
use super::{Example, Result};

type Pixel = [u8; 4];

/// Draws a frame at each of `times`, and returns the last one's pixels, top row first.
pub(crate) fn render<E: Example>(
    device: &Device,
    flags: &E::Flags,
    size: [u32; 2],
    times: impl IntoIterator<Item = f32>,
) -> Result<Vec<Pixel>> {
    let format = if E::SRGB { Format::Rgba8Srgb } else { Format::Rgba8Unorm };
    let target = device.texture(&TextureDesc::target(format, size).label("picture"))?;
    let mut example = E::new(device, target.formats(), flags)?;
    for time in times {
        let mut encoder = device.encoder();
        example.draw(device, &mut encoder, &target, time)?;
        device.submit(encoder)?;
    }
    let mut encoder = device.encoder();
    let pixels = encoder.read_texture(&target)?;
    device.submit(encoder)?;
    Ok(pixels.wait(device)?)
}

pub(super) fn save<E: Example>(backends: Backends, flags: &Flags<E::Flags>) -> Result {
    let render_on = |backend| {
        let device = Device::headless(backend)?;
        println!("{} on {}", device.adapter().api, device.adapter().name);
        let frames = 0..flags.frames.unwrap_or(1);
        let times = frames.map(|frame| flags.time.unwrap_or(frame as f32 / 60.0));
        render::<E>(&device, &flags.own, flags.size, times)
    };
    let [width, height] = flags.size;
    let (pixels, size) = match backends {
        Backends::One(backend) => (render_on(backend)?, flags.size),
        Backends::Both => {
            let (left, right) = (render_on(Backend::Gl)?, render_on(Backend::Vulkan)?);
            println!("{}", compare(&left, &right));
            let rows = left.chunks(width as usize).zip(right.chunks(width as usize));
            (Vec::from_iter(rows.flat_map(<[_; 2]>::from)).concat(), [2 * width, height])
        }
    };
    let path = std::path::absolute(flags.out.clone().unwrap_or(format!("{NAME}.png").into()))?;
    write_png(&path, size, &pixels)
        .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}

/// How OpenGL's picture and Vulkan's differ. Two that show nothing would agree, and prove nothing.
pub(crate) fn compare(left: &[Pixel], right: &[Pixel]) -> String {
    let is_blank = |pixels: &[Pixel]| pixels.iter().all(|pixel| *pixel == pixels[0]);
    let blank = match [left, right].map(is_blank) {
        [true, true] => Some("both pictures are"),
        [true, false] => Some("OpenGL's picture is"),
        [false, true] => Some("Vulkan's picture is"),
        [false, false] => None,
    };
    if let Some(which) = blank {
        return format!("not compared: {which} blank, with one colour all over");
    }
    let differing = left.iter().zip(right).filter(|(a, b)| a != b).count();
    let channels = left.as_flattened().iter().zip(right.as_flattened());
    let most = channels.map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0);
    let by = if most == 0 { String::new() } else { format!(", by at most {most}/255") };
    format!("{differing} of {} pixels differ{by}", left.len())
}

/// Alpha is left out, as a window leaves it out.
fn write_png(path: &Path, [width, height]: [u32; 2], pixels: &[Pixel]) -> Result {
    let mut png = png::Encoder::new(BufWriter::new(File::create(path)?), width, height);
    png.set_color(png::ColorType::Rgb);
    png.set_compression(png::Compression::Fast);
    let rgb = Vec::from_iter(pixels.iter().map(|&[r, g, b, _]| [r, g, b]));
    let mut writer = png.write_header()?;
    writer.write_image_data(rgb.as_flattened())?;
    Ok(writer.finish()?)
}
