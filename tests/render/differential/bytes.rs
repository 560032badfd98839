//! A texture as plain bytes, which predicts what copies leave in it.

use std::ops::Range;

use lockstride::*;

use super::texels;

/// The colour, the depth or the stencil values of a texture.
#[derive(Clone)]
pub(super) struct Plane {
    desc: TextureDesc<'static>,
    mips: Vec<Vec<u8>>,
}

impl Plane {
    /// Zeros. `desc.format` says how large a texel of this plane is.
    pub(super) fn new(desc: TextureDesc<'static>) -> Self {
        let bytes = |mip| blocks(desc.format, desc.mip_size(mip)) * desc.format.block_bytes();
        Self { desc, mips: (0..desc.mips).map(|mip| vec![0; bytes(mip) as usize]).collect() }
    }

    pub(super) fn read(&self, region: Region) -> Vec<u8> {
        let mip = &self.mips[region.mip as usize];
        self.rows(region).into_iter().flat_map(|row| &mip[row]).copied().collect()
    }

    pub(super) fn write(&mut self, region: Region, mut bytes: &[u8]) {
        for row in self.rows(region) {
            let given = bytes.split_off(..row.len()).expect("the bytes cover the region");
            self.mips[region.mip as usize][row].copy_from_slice(given);
        }
    }

    /// Where each row of blocks of `region` lies in its mip.
    fn rows(&self, Region { mip, origin, size }: Region) -> Vec<Range<usize>> {
        let (format, [width, height, _]) = (self.desc.format, self.desc.mip_size(mip));
        let [width, height, x, y, columns, rows] =
            [width, height, origin[0], origin[1], size[0], size[1]]
                .map(|texels| texels.div_ceil(format.block_side()));
        let byte = |block: u32| (block * format.block_bytes()) as usize;
        let layers = origin[2]..origin[2] + size[2];
        let starts = layers.flat_map(|z| (y..y + rows).map(move |y| (z * height + y) * width + x));
        starts.map(|start| byte(start)..byte(start + columns)).collect()
    }

    /// Checks that `region`, which is whole images, holds the mip before it made smaller.
    pub(super) fn check_filtered(&self, region: Region) -> Result<(), String> {
        let (format, is_volume) = (self.desc.format, self.desc.dimension == Dimension::D3);
        let [from, to] = [region.mip - 1, region.mip].map(|mip| self.desc.mip_size(mip));
        let [larger, smaller] = [region.mip - 1, region.mip]
            .map(|mip| texels::decode(format, &self.mips[mip as usize]));
        let channels = format.channels();
        let odd_sides = (0..3).filter(|&axis| from[axis] % to[axis] != 0).count();
        let layers = region.origin[2]..region.origin[2] + region.size[2];
        let image = to[0] * to[1] * channels;
        for index in layers.start * image..layers.end * image {
            let (texel, channel) = (index / channels, index % channels);
            let at = [texel % to[0], texel / to[0] % to[1], texel / to[0] / to[1]];
            let [xs, ys, zs] = [0, 1, 2].map(|axis| taps(at[axis], from[axis], to[axis]));
            let (mut filtered, mut least, mut most) = (0.0, f32::MAX, f32::MIN);
            for (z, y, x) in triples(&zs, &ys, &xs) {
                let source = ((z.0 * from[1] + y.0) * from[0] + x.0) * channels + channel;
                let value = larger[source as usize].value;
                filtered += x.1 * y.1 * z.1 * value;
                (least, most) = (least.min(value), most.max(value));
            }
            // Weights other than a half may be rounded to sixteenths.
            let slack = odd_sides as f32 * (most - least) / 16.0;
            // OpenGL leaves the filter of a volume's odd sides to the driver.
            if !(is_volume && odd_sides > 0) {
                (least, most) = (filtered - slack, filtered + slack);
            }
            let texels::Channel { value, step } = smaller[index as usize];
            if !(least - step - 0.01..=most + step + 0.01).contains(&value) {
                let mip = region.mip;
                return Err(format!(
                    "channel {channel} of {at:?} in mip {mip} is {value}, not {filtered}"
                ));
            }
        }
        Ok(())
    }
}

/// The number of texels or compressed blocks in a box.
pub(super) fn blocks(format: Format, [width, height, depth]: [u32; 3]) -> u32 {
    width.div_ceil(format.block_side()) * height.div_ceil(format.block_side()) * depth
}

/// A texel along one side, and its weight.
type Tap = (u32, f32);

/// The texels of a side of `from` that lie under texel `at` of a side of `to`, with the weights of
/// a linear filter.
fn taps(at: u32, from: u32, to: u32) -> Vec<Tap> {
    let centre = (at as f32 + 0.5) * from as f32 / to as f32;
    let under = at * from / to..((at + 1) * from).div_ceil(to);
    under.map(|texel| (texel, (1.0 - (texel as f32 + 0.5 - centre).abs()).max(0.0))).collect()
}

fn triples<'a>(a: &'a [Tap], b: &'a [Tap], c: &'a [Tap]) -> impl Iterator<Item = (Tap, Tap, Tap)> {
    a.iter().flat_map(move |&a| b.iter().flat_map(move |&b| c.iter().map(move |&c| (a, b, c))))
}
