//! Every texture format means what its name says: stored, sampled and cleared.

use lockstride::driver::shader::Scalar;
use lockstride::*;

use crate::fixtures::lookup::lookup;
use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    bytes_come_back_from_every_mip,
    texels_sample_as_their_format_says,
    clears_are_encoded_as_their_format_says,
    compressed_blocks_decode,
    compressed_regions_are_written_and_copied,
    half_is_128_plain_and_188_in_srgb,
    depth_and_stencil_are_cleared_read_and_sampled,
);

/// The formats that the device has this support for. The others must be refused.
fn supported(device: &Device, support: FormatSupport, usage: Usage) -> Vec<Format> {
    let (able, unable): (Vec<_>, Vec<_>) =
        Format::ALL.iter().partition(|&&format| device.format_support(format).contains(support));
    for format in unable {
        let refused = device.texture(&TextureDesc::new(format, [4, 4], usage));
        assert_fails(refused, ErrorKind::Unsupported, &[&format!("{format:?}")]);
    }
    assert!(able.len() > 30, "only {able:?} have {support:?}");
    able
}

fn sampled(device: &Device) -> Vec<Format> {
    supported(device, FormatSupport::SAMPLED, Usage::SAMPLED)
}

fn srgb_to_linear(value: f32) -> f32 {
    ((value + 0.055) / 1.055).powf(2.4)
}

/// The bytes of one texel of an uncompressed colour format, and the value that they stand for.
fn texel(format: Format) -> (Vec<u8>, [f32; 4]) {
    match format {
        Format::Rgb10A2Unorm => {
            let bits: u32 = 100 | 200 << 10 | 300 << 20 | 2 << 30;
            let value = [100.0 / 1023.0, 200.0 / 1023.0, 300.0 / 1023.0, 2.0 / 3.0];
            return (bits.to_le_bytes().into(), value);
        }
        Format::Rg11B10Float => {
            let bits: u32 = (15 << 6 | 32) | (16 << 6) << 11 | (13 << 5) << 22;
            return (bits.to_le_bytes().into(), [1.5, 2.0, 0.25, 1.0]);
        }
        _ => {}
    }
    let (name, width) = (format!("{format:?}"), format.block_bytes() / format.channels());
    let (mut bytes, mut value) = (Vec::new(), [0.0, 0.0, 0.0, 1.0]);
    for (channel, value) in value.iter_mut().enumerate().take(format.channels() as usize) {
        let small = 25 * (channel as i32 + 1);
        let (wide, most) = (small << (8 * width.min(2) - 8), (u32::MAX >> (32 - 8 * width)) as f32);
        let float = -1.25 * small as f32;
        let bits;
        (bits, *value) = match name.trim_start_matches(|c: char| !c.is_ascii_digit()) {
            "8Srgb" if channel < 3 => (wide, srgb_to_linear(wide as f32 / most)),
            "8Srgb" | "8Unorm" | "16Unorm" => (wide, wide as f32 / most),
            "8Snorm" => (-small, -small as f32 / 127.0),
            "8Uint" | "16Uint" | "32Uint" => (2 * wide, 2.0 * wide as f32),
            "8Sint" | "16Sint" | "32Sint" => (-wide, -wide as f32),
            "16Float" => (half::f16::from_f32(float).to_bits().into(), float),
            "32Float" => (float.to_bits() as i32, float),
            _ => panic!("no rule for {name}"),
        };
        bytes.extend(&bits.to_le_bytes()[..width as usize]);
    }
    if name.starts_with("Bgra") {
        value.swap(0, 2);
    }
    (bytes, value)
}

fn bytes_come_back_from_every_mip(device: &Device) -> Outcome {
    let mut rng = fastrand::Rng::with_seed(6);
    for format in sampled(device).into_iter().filter(|format| format.is_color()) {
        // Odd rows show any padding, and the small mips hold part of a block.
        let size = if format.is_compressed() { [12, 8] } else { [3, 3] };
        let desc = TextureDesc::sampled(format, size).array(2).all_mips();
        let mips = Vec::from_iter((0..desc.mips).map(|mip| {
            let [width, height, _] = desc.mip_size(mip).map(|n| n.div_ceil(format.block_side()));
            // No NaN or denormal, which a driver may store in another form.
            Vec::from_iter((0..2 * width * height * format.block_bytes()).map(|_| rng.u8(9..15)))
        }));
        let (filled, new) = (device.texture_with(&desc, &mips.concat())?, device.texture(&desc)?);
        for (mip, bytes) in (0..).zip(mips) {
            let zeros: Vec<u8> = read_texture(device, device.encoder(), &new.mip(mip)?)?;
            assert_eq!(zeros, vec![0; bytes.len()], "new {format:?}, mip {mip}");
            let got: Vec<u8> = read_texture(device, device.encoder(), &filled.mip(mip)?)?;
            assert_result_eq!(got, bytes, "{format:?}, mip {mip}");
        }
    }
    Ok(())
}

fn centre(device: &Device, texture: &Texture, scalar: Scalar) -> Result<[f32; 4]> {
    let read = match scalar {
        Scalar::U32 => lookup::<Sampler2D<u32>>,
        Scalar::I32 => lookup::<Sampler2D<i32>>,
        _ => lookup::<Sampler2D>,
    };
    Ok(read(device, texture, &SamplerDesc::NEAREST, &[[0.4, 0.4, 0.0, 0.0]])?[0])
}

fn texels_sample_as_their_format_says(device: &Device) -> Outcome {
    for format in sampled(device).into_iter().filter(|f| f.is_color() && !f.is_compressed()) {
        let (bytes, value) = texel(format);
        let texture = device.texture_with(&TextureDesc::sampled(format, [1, 1]), &bytes)?;
        println!("{format:?}");
        assert_near(&centre(device, &texture, format.scalar())?, &value, 0.002);
    }
    Ok(())
}

fn clears_are_encoded_as_their_format_says(device: &Device) -> Outcome {
    for format in supported(device, FormatSupport::TARGET, Usage::TARGET) {
        if format.is_color() {
            let (bytes, value) = texel(format);
            let load = match format.scalar() {
                Scalar::U32 => Load::Uint(value.map(|v| v as u32)),
                Scalar::I32 => Load::Sint(value.map(|v| v as i32)),
                _ => Load::Color(value),
            };
            let target = device.texture(&TextureDesc::target(format, [3, 1]))?;
            let mut encoder = device.encoder();
            encoder.render(target.attach(load))?;
            assert_result_eq!(
                read_texture::<u8>(device, encoder, &target)?,
                bytes.repeat(3),
                "{format:?}"
            );
        }
    }
    Ok(())
}

/// A block of one colour, and that colour.
fn block(format: Format) -> (u128, [f32; 4]) {
    use Format::*;
    // Both end points are equal and every index is zero.
    let rgb565: u128 = (31 << 11 | 32 << 5) * 0x1_0001;
    let twice = |value: u128, bits: u32| value | value << bits;
    let bc6h = |[r, g, b]: [u128; 3]| 0b00011 | twice(r | g << 10 | b << 20, 30) << 5;
    let half = |bits: u32| half::f16::from_bits(bits as u16).to_f32();
    let (bits, value) = match format {
        Bc1Unorm | Bc1Srgb => (rgb565, [1.0, 32.0 / 63.0, 0.0, 1.0]),
        Bc2Unorm | Bc2Srgb => (0x3333_3333_3333_3333 | rgb565 << 64, [1.0, 32.0 / 63.0, 0.0, 0.2]),
        Bc3Unorm | Bc3Srgb => (twice(102, 8) | rgb565 << 64, [1.0, 32.0 / 63.0, 0.0, 0.4]),
        Bc4Unorm => (twice(204, 8), [0.8, 0.0, 0.0, 1.0]),
        Bc4Snorm => (twice(204, 8), [-52.0 / 127.0, 0.0, 0.0, 1.0]),
        Bc5Unorm => (twice(204, 8) | twice(51, 8) << 64, [0.8, 0.2, 0.0, 1.0]),
        Bc5Snorm => (twice(204, 8) | twice(51, 8) << 64, [-52.0 / 127.0, 51.0 / 127.0, 0.0, 1.0]),
        Bc6hUfloat => {
            let decode = |end: u32| half(((end * 64 + 32) * 31) >> 6);
            (bc6h([520, 480, 0]), [decode(520), decode(480), 0.0, 1.0])
        }
        Bc6hFloat => {
            let decode = |end: u32| half(((end * 64 + 32) * 31) >> 5);
            (bc6h([1024 - 250, 240, 0]), [-decode(250), decode(240), 0.0, 1.0])
        }
        Bc7Unorm | Bc7Srgb => {
            let ends = twice(102, 7) | twice(51, 7) << 14 | twice(76, 7) << 42;
            (1 << 6 | ends << 7, [0.8, 0.4, 0.0, 152.0 / 255.0])
        }
        _ => panic!("no rule for {format:?}"),
    };
    let decode = |v: f32| if format.is_srgb() && v > 0.0 { srgb_to_linear(v) } else { v };
    (bits, [decode(value[0]), decode(value[1]), decode(value[2]), value[3]])
}

fn compressed_blocks_decode(device: &Device) -> Outcome {
    // SwiftShader decodes blocks only for draws, so this samples in one.
    let target = device.texture(&TextureDesc::target(Format::Rgba32Float, [1, 1]))?;
    let blit = device.pipeline(Textured, &PipelineDesc::new(target.formats()))?;
    for format in sampled(device).into_iter().filter(|format| format.is_compressed()) {
        let (bits, value) = block(format);
        let bytes = &bits.to_le_bytes()[..format.block_bytes() as usize];
        let texture = device.texture_with(&TextureDesc::sampled(format, [4, 4]), bytes)?;
        println!("{format:?}");
        let (source, mut encoder) = (Source::nearest(device, &texture)?, device.encoder());
        encoder.render(target.keep())?.bind(&blit)?.group_once(&source)?.draw(Draw::count(3))?;
        assert_near(&read_texture(device, encoder, &target)?, &value, 0.01);
    }
    Ok(())
}

fn compressed_regions_are_written_and_copied(device: &Device) -> Outcome {
    if !sampled(device).contains(&Format::Bc1Unorm) {
        return Ok(());
    }
    // The right column and the bottom row are partial blocks.
    let desc = TextureDesc::sampled(Format::Bc1Unorm, [10, 6]).label("bricks");
    let (from, to) = (device.texture(&desc)?, device.texture(&desc)?);
    let mut encoder = device.encoder();
    encoder.write_region(&from, Region::new([4, 4], [6, 2]), &[7_u64, 8])?;
    encoder.write_region(&from, Region::new([0, 0], [4, 4]), &[5_u64])?;
    let cut = encoder.write_region(&from, Region::new([2, 0], [4, 4]), &[5_u64]);
    assert_fails(cut, ErrorKind::Alignment, &["bricks", "2..6"]);
    encoder.copy_texture(&from, &to)?;
    encoder.copy_region(&from, Region::new([0, 0], [4, 4]), &to, Region::new([4, 0], [4, 4]))?;
    let corner = encoder.read_region::<u64>(&to, Region::new([8, 4], [2, 2]))?;
    assert_result_eq!(read_texture::<u64>(device, encoder, &to)?, [5, 5, 0, 0, 7, 8]);
    assert_result_eq!(corner.wait(device)?, [8]);
    Ok(())
}

fn half_is_128_plain_and_188_in_srgb(device: &Device) -> Outcome {
    use Format::*;
    for (format, grey) in [(Rgba8Unorm, 128), (Bgra8Unorm, 128), (Rgba8Srgb, 188), (Bgra8Srgb, 188)]
    {
        let target = device.texture(&TextureDesc::target(format, [2, 1]))?;
        let flat = device.pipeline(Flat, &PipelineDesc::new(target.formats()))?;
        let mut encoder = device.encoder();
        let quad = Quad::new([0.5; 4]).column(1, 2);
        quad.draw(&mut encoder.render(target.clear([0.5; 4]))?.bind(&flat)?)?;
        for pixel in read_texture(device, encoder, &target)? {
            assert_result!(close(pixel, [grey, grey, grey, 128]), "{format:?} has {pixel:?}");
        }
    }
    Ok(())
}

fn depth_and_stencil_are_cleared_read_and_sampled(device: &Device) -> Outcome {
    let drawable = supported(device, FormatSupport::TARGET, Usage::TARGET);
    for format in drawable.into_iter().filter(|format| !format.is_color()) {
        println!("{format:?}");
        let desc = TextureDesc::target(format, [3, 3]).also(Usage::SAMPLED);
        let [new, cleared, copy] = [(); 3].map(|()| device.texture(&desc).unwrap());
        let mut encoder = device.encoder();
        encoder.render(cleared.attach(Load::DepthStencil(0.2, 77)))?;
        encoder.copy_texture(&cleared, &copy)?;
        device.submit(encoder)?;
        for (texture, depth, stencil) in [(new, 0.0, 0), (cleared, 0.2, 77), (copy, 0.2, 77)] {
            if format == Format::Depth16Unorm {
                let wanted = (depth * 65535.0) as u16;
                assert_result_eq!(
                    read_texture::<u16>(device, device.encoder(), &texture)?,
                    [wanted; 9]
                );
            } else if format.has_depth() {
                assert_result_eq!(
                    read_texture::<f32>(device, device.encoder(), &texture)?,
                    [depth; 9]
                );
            }
            if format.has_depth() {
                assert_near(&centre(device, &texture, Scalar::F32)?, &[depth, 0.0, 0.0, 1.0], 1e-4);
            }
            if format.has_stencil() {
                let view = texture.stencil()?;
                assert_result_eq!(
                    read_texture::<u8>(device, device.encoder(), &view)?,
                    [stencil; 9]
                );
                assert_result_eq!(centre(device, &view, Scalar::U32)?[0], f32::from(stencil));
            }
        }
    }
    Ok(())
}
