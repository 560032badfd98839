//! What `raw_ash` and `raw_glow` both draw: a ring of triangles, from two vertex streams.

use std::f32::consts::TAU;
use std::fs::File;
use std::path::PathBuf;
use std::process::ExitCode;

use bytemuck::{Pod, Zeroable};
use clap::Parser;
use lockstride::{Layout, Vertex};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
pub(crate) struct Corner {
    position: [f32; 2],
    #[vertex(normalized)]
    colour: [u8; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, Vertex)]
#[vertex(instance)]
pub(crate) struct Placement {
    #[vertex(location = 2)]
    transform: [[f32; 2]; 3],
}

pub(crate) const STREAMS: [Layout<'_>; 2] = [Corner::LAYOUT, Placement::LAYOUT];
pub(crate) const INSTANCES: u32 = 12;
pub(crate) const CORNERS: [Corner; 3] = [
    Corner { position: [0.9, -0.18], colour: [255, 0, 0, 255] },
    Corner { position: [0.9, 0.18], colour: [0, 255, 0, 255] },
    Corner { position: [0.3, 0.0], colour: [0, 0, 255, 255] },
];

pub(crate) fn placements([width, height]: [u32; 2]) -> [Placement; INSTANCES as usize] {
    let [x, y] = [width, height].map(|side| width.min(height) as f32 / side as f32);
    std::array::from_fn(|index| {
        let (sin, cos) = (TAU * index as f32 / INSTANCES as f32).sin_cos();
        Placement { transform: [[x * cos, y * sin], [x * -sin, y * cos], [0.0, 0.0]] }
    })
}

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Draws the scene at a size, and gives its RGBA rows from the top down.
type Render = fn([u32; 2]) -> Result<Vec<u8>>;

/// Draws with a raw graphics API and lockstride's derive, into a PNG file.
#[derive(Parser)]
struct Flags {
    /// The size of the picture.
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: [u32; 2],
    /// The file to write.
    #[arg(long, value_name = "FILE.png", default_value = concat!(env!("CARGO_CRATE_NAME"), ".png"))]
    out: PathBuf,
}

fn parse_size(text: &str) -> std::result::Result<[u32; 2], &'static str> {
    // Every Vulkan and OpenGL 4.5 device can draw this large.
    let side = |side: &str| side.parse().ok().filter(|side| (1..=4096).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(w, h)| Some([side(w)?, side(h)?]));
    size.ok_or("expected WIDTHxHEIGHT, each from 1 to 4096")
}

pub(crate) fn run(render: Render) -> ExitCode {
    let flags = Flags::parse();
    println!("{}\n{}", Corner::LAYOUT, Placement::LAYOUT);
    if let Err(error) = render(flags.size).and_then(|pixels| save(&flags, &pixels)) {
        eprintln!("error: cannot make {}: {error}", flags.out.display());
        return ExitCode::FAILURE;
    }
    println!("wrote {}", flags.out.display());
    ExitCode::SUCCESS
}

fn save(flags: &Flags, pixels: &[u8]) -> Result<()> {
    let mut encoder = png::Encoder::new(File::create(&flags.out)?, flags.size[0], flags.size[1]);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    Ok(writer.finish()?)
}

#[test]
fn each_triangle_has_its_corners_colours() {
    let pixels = crate::render([400, 400]).unwrap();
    let pixel = |[x, y]: [f32; 2]| {
        let [column, row] = [1.0 + x, 1.0 - y].map(|at| (at * 200.0) as usize);
        &pixels[(row * 400 + column) * 4..][..3]
    };
    assert_eq!(pixel([0.0, 0.0]), [0, 0, 0]);
    for Placement { transform: [a, b, _] } in placements([400, 400]) {
        // The point with weights 0.6, 0.2 and 0.2. Its pixel's centre is up to 0.7 pixels away.
        let found = pixel([0, 1].map(|axis| a[axis] * 0.78 + b[axis] * -0.072));
        assert!(found.iter().zip([153, 51, 51]).all(|(a, b)| a.abs_diff(b) <= 4), "{found:?}");
    }
}
