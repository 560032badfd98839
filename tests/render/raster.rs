//! A rasteriser in plain Rust, which computes what a scene must look like.

use glam::{Vec2, Vec3, Vec4, vec2};

use crate::harness::Image;

/// Drivers may round a vertex to 1/16 of a pixel, so each pixel is also sampled that far off centre.
const OFFSETS: [Vec2; 5] =
    [Vec2::ZERO, vec2(-0.07, -0.07), vec2(0.07, -0.07), vec2(-0.07, 0.07), vec2(0.07, 0.07)];

/// A depth and a colour.
type Sample = (f32, [f32; 3]);

pub(crate) struct Raster {
    size: [u32; 2],
    samples: Vec<[Sample; OFFSETS.len()]>,
}

impl Raster {
    pub(crate) fn new(size: [u32; 2], background: [f32; 3]) -> Self {
        Self { size, samples: vec![[(1.0, background); _]; (size[0] * size[1]) as usize] }
    }

    /// Draws a triangle given in clip space, if it is counter-clockwise and where it is nearest.
    ///
    /// `shade` gets each corner's perspective-correct weight.
    pub(crate) fn triangle(&mut self, clip: [Vec4; 3], shade: impl Fn(Vec3) -> Vec3) {
        let size = Vec2::from(self.size.map(|side| side as f32));
        let [a, b, c] = clip.map(|p| (vec2(p.x, -p.y) / p.w + 1.0) / 2.0 * size);
        let area = (b - a).perp_dot(c - a);
        // Rows count downwards, which turns the sign around.
        if area >= 0.0 {
            return;
        }
        let depths = Vec3::from(clip.map(|p| p.z / p.w));
        let inverse_w = Vec3::from(clip.map(|p| p.w.recip()));
        let (min, max) = (a.min(b).min(c).as_uvec2(), a.max(b).max(c).ceil().min(size).as_uvec2());
        for (x, y) in (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| (x, y))) {
            let samples = &mut self.samples[(y * self.size[0] + x) as usize];
            for (sample, offset) in samples.iter_mut().zip(OFFSETS) {
                let p = vec2(x as f32 + 0.5, y as f32 + 0.5) + offset;
                let (a, b, c) = (a - p, b - p, c - p);
                let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
                if weights.min_element() >= 0.0 && weights.dot(depths) < sample.0 {
                    let colour = shade(weights * inverse_w / weights.dot(inverse_w));
                    *sample = (weights.dot(depths), colour.into());
                }
            }
        }
    }

    /// The pixels with a channel that lies more than 1/255 outside what their samples span.
    pub(crate) fn misses(&self, image: &Image) -> Vec<String> {
        assert_eq!(image.size, self.size);
        let miss = |(index, (got, samples)): (u32, (&[u8; 4], &[Sample; _]))| {
            let fits = |channel: usize| {
                let wanted = |sample: &Sample| (255.0 * sample.1[channel]).round();
                let got = f32::from(got[channel]);
                samples.iter().any(|sample| wanted(sample) <= got + 1.0)
                    && samples.iter().any(|sample| wanted(sample) >= got - 1.0)
            };
            let (x, y) = (index % self.size[0], index / self.size[0]);
            let right = fits(0) && fits(1) && fits(2) && got[3] == 255;
            (!right).then(|| format!("({x}, {y}) is {got:?}, not 255 times {:?}", samples[0].1))
        };
        (0..).zip(image.pixels.iter().zip(&self.samples)).filter_map(miss).collect()
    }

    #[track_caller]
    pub(crate) fn assert_matches(&self, image: &Image) {
        let misses = self.misses(image);
        assert_result!(misses.is_empty(), "{} pixels are wrong: {}", misses.len(), misses[0]);
    }
}
