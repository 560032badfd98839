//! Making and decoding the texels of any colour format.

use fastrand::Rng;
use lockstride::Format;

/// How a channel's bits are read.
#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Unorm,
    Snorm,
    Srgb,
    /// With this many bits of mantissa, below an exponent of 5 bits, or of 8 in an `f32`.
    Float(u32),
    /// Integers and compressed blocks, which nothing filters.
    Opaque,
}

/// The width in bits and the encoding of each channel, from the lowest bit up.
fn channels(format: Format) -> Vec<(u32, Encoding)> {
    use Encoding::*;
    let (name, count) = (format!("{format:?}"), format.channels());
    let bits = 8 * format.block_bytes() / count;
    let encoding = match format {
        Format::Rgb10A2Unorm => return vec![(10, Unorm), (10, Unorm), (10, Unorm), (2, Unorm)],
        Format::Rg11B10Float => return vec![(11, Float(6)), (11, Float(6)), (10, Float(5))],
        _ if format.is_compressed() => return vec![(8, Opaque); format.block_bytes() as usize],
        _ if format.is_srgb() => return vec![(8, Srgb), (8, Srgb), (8, Srgb), (8, Unorm)],
        _ if name.ends_with("Unorm") => Unorm,
        _ if name.ends_with("Snorm") => Snorm,
        _ if name.ends_with("Float") => Float(if bits == 32 { 23 } else { 10 }),
        _ => Opaque,
    };
    vec![(bits, encoding); count as usize]
}

/// The exponent of 1.0.
fn bias(mantissa: u32) -> u32 {
    if mantissa == 23 { 127 } else { 15 }
}

/// `count` texels or blocks that no driver may store in another form. So there is no NaN or
/// denormal, and no -128 in a signed normalised byte, which means the same as -127.
pub(super) fn random(rng: &mut Rng, format: Format, count: usize) -> Vec<u8> {
    let (channels, mut bytes) = (channels(format), Vec::new());
    for _ in 0..count {
        let mut texel = 0_u128;
        for &(bits, encoding) in channels.iter().rev() {
            let value = match encoding {
                Encoding::Snorm => rng.i8(-127..).cast_unsigned().into(),
                // From 1/4 up to 1.
                Encoding::Float(m) => rng.u32((bias(m) - 2) << m..bias(m) << m),
                _ => rng.u32(..) >> (32 - bits),
            };
            texel = texel << bits | u128::from(value);
        }
        bytes.extend(&texel.to_le_bytes()[..format.block_bytes() as usize]);
    }
    bytes
}

/// One channel of a texel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Channel {
    /// In linear light.
    pub(super) value: f32,
    /// The most that lies between two neighbouring values of the format, from -1 to 1.
    pub(super) step: f32,
}

/// Every channel of every texel, in the order of their bits. Integers are taken as they are.
pub(super) fn decode(format: Format, bytes: &[u8]) -> Vec<Channel> {
    let (channels, mut decoded) = (channels(format), Vec::new());
    for texel in bytes.chunks(format.block_bytes() as usize) {
        let mut rest = texel.iter().rev().fold(0, |rest, &byte| rest << 8 | u128::from(byte));
        for &(bits, encoding) in &channels {
            let most = u32::MAX >> (32 - bits);
            decoded.push(channel(rest as u32 & most, most as f32, encoding));
            rest >>= bits;
        }
    }
    decoded
}

fn channel(bits: u32, most: f32, encoding: Encoding) -> Channel {
    let fraction = bits as f32 / most;
    let (value, step) = match encoding {
        Encoding::Unorm => (fraction, 1.0 / most),
        Encoding::Snorm => (f32::from(bits as i8).max(-127.0) / 127.0, 1.0 / 127.0),
        Encoding::Srgb if fraction <= 0.04045 => (fraction / 12.92, 0.009),
        Encoding::Srgb => (((fraction + 0.055) / 1.055).powf(2.4), 0.009),
        Encoding::Float(23) => (f32::from_bits(bits), f32::EPSILON),
        // The packed floats are halves with no sign and fewer digits.
        Encoding::Float(m) => {
            (half::f16::from_bits((bits << (10 - m)) as u16).to_f32(), 0.5_f32.powi(m as i32))
        }
        Encoding::Opaque => (bits as f32, 0.0),
    };
    Channel { value, step }
}
