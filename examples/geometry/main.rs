//! Five uses of a geometry stage: curves, silhouettes, normals, sprites and shrunken triangles.

#[path = "../common/mod.rs"]
mod common;
#[cfg(test)]
#[macro_use]
#[path = "../../tests/render/harness/mod.rs"]
mod harness;
mod programs;
mod scenes;

use std::process::ExitCode;

use clap::ValueEnum;
use lockstride::{Device, Encoder, Format, Rect, TargetFormats, Texture};

use self::common::{Example, Result, Scratch};
use self::scenes::{Scene, Scenes};

const SAMPLES: u32 = 4;
const DEPTH: Format = Format::Depth32Float;

#[derive(clap::Args)]
struct Flags {
    /// Shows one scene [default: all five]
    #[arg(long, ignore_case = true)]
    scene: Option<Scene>,
}

struct Geometry {
    scenes: Scenes,
    only: Option<Scene>,
    color: Scratch,
    depth: Scratch,
}

impl Example for Geometry {
    type Flags = Flags;

    fn new(device: &Device, formats: TargetFormats, flags: &Flags) -> Result<Self> {
        let color = formats.colors().next().ok_or("the target has no colour")?;
        Ok(Self {
            scenes: Scenes::new(device, formats.with(DEPTH).with_samples(SAMPLES))?,
            only: flags.scene,
            color: Scratch::new(color, SAMPLES),
            depth: Scratch::new(DEPTH, SAMPLES),
        })
    }

    fn draw(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        target: &Texture,
        time: f32,
    ) -> Result {
        let mut pass = encoder.render([
            self.color
                .fit(device, target)?
                .clear([0.02, 0.02, 0.03, 1.0])
                .resolve(target)
                .discard(),
            self.depth.fit(device, target)?.clear_depth(1.0).discard(),
        ])?;
        if let Some(scene) = self.only {
            return Ok(self.scenes.draw(
                &mut pass,
                scene,
                Rect::new([0, 0], target.size()),
                time,
            )?);
        }
        for &scene in Scene::value_variants() {
            if let Some(panel) = panel(scene, target.size()) {
                self.scenes.draw(&mut pass, scene, panel, time)?;
            }
        }
        Ok(())
    }
}

/// Where `scene` goes among all five, if the picture has room for it.
fn panel(scene: Scene, [width, height]: [u32; 2]) -> Option<Rect> {
    const GAP: u32 = 3;
    let ([left, right], [top, bottom]) = match scene {
        Scene::Bezier => ([0, 3], [0, 1]),
        Scene::Normals => ([0, 3], [1, 2]),
        Scene::Silhouette => ([3, 7], [0, 2]),
        Scene::Sprites => ([7, 10], [0, 1]),
        Scene::Shrink => ([7, 10], [1, 2]),
    };
    let origin = [width * left / 10 + GAP, height * top / 2 + GAP];
    let end = [width * right / 10, height * bottom / 2];
    let size = [0, 1].map(|axis| end[axis].saturating_sub(origin[axis] + GAP));
    (!size.contains(&0)).then(|| Rect::new(origin, size))
}

fn main() -> ExitCode {
    common::run::<Geometry>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::{Image, Outcome};

    on_both_backends! {
        the_outline_has_no_gap: GEOMETRY,
        each_scene_shows_in_its_panel: GEOMETRY,
    }

    fn show(device: &Device, scene: Option<Scene>, size: [u32; 2]) -> Result<Image> {
        Ok(Image {
            size,
            pixels: common::render::<Geometry>(device, &Flags { scene }, size, [1.0])?,
        })
    }

    fn the_outline_has_no_gap(device: &Device) -> Outcome {
        let image = show(device, Some(Scene::Silhouette), [400, 400])?;
        let is_paper = |[red, _, blue, _]: [u8; 4]| blue > 145 && red.abs_diff(blue) < 50;
        let is_knot = |[red, green, ..]: [u8; 4]| red.saturating_sub(green) > 85;
        assert!(image.pixels.iter().filter(|&&pixel| is_knot(pixel)).count() > 20_000);
        for (x, y) in (1..399).flat_map(|x| (1..399).map(move |y| (x, y))) {
            let around = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
            let on_paper = around.iter().any(|&(x, y)| is_paper(image.at(x, y)));
            assert!(!(is_knot(image.at(x, y)) && on_paper), "no ink at ({x}, {y})");
        }
        Ok(())
    }

    fn each_scene_shows_in_its_panel(device: &Device) -> Outcome {
        let all = show(device, None, [400, 240])?;
        for &scene in Scene::value_variants() {
            let Rect { origin: [left, top], size } = panel(scene, all.size).unwrap();
            // Backdrops are symmetric, and no scene is.
            let differs = |x, y| {
                all.at(left + x, top + y)[0].abs_diff(all.at(left + size[0] - 1 - x, top + y)[0])
                    > 20
            };
            let drawn = (0..size[0]).flat_map(|x| (0..size[1]).filter(move |&y| differs(x, y)));
            assert!(drawn.count() > 500, "{scene:?}");
        }
        show(device, None, [1, 1]).map(drop)
    }
}
