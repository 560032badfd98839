//! Sizes at the far ends: nothing at all, the device's limits, and the largest integers.

use std::ops::Bound::{Excluded, Unbounded};

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    empty_work_does_nothing,
    huge_buffers_and_slices_are_refused,
    huge_textures_and_regions_are_refused,
    huge_draws_and_dispatches_are_refused,
    the_longest_textures_work,
);

const MAX: u32 = u32::MAX;

/// Asserts that the error names this limit, in its kind and in its message.
#[track_caller]
fn past<T>(result: Result<T>, wanted: &str) {
    let Err(error) = result else { panic!("expected to be past `{wanted}`") };
    let ErrorKind::Limit { name, value, limit } = error.kind() else { panic!("{error:?}") };
    assert!(name == wanted && value > limit, "{error:?}");
    let words = [name.into(), value.to_string(), limit.to_string()];
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
}

fn empty_work_does_nothing(device: &Device) -> Outcome {
    let (plot, texture) = (device.pipeline(Plot, &row_desc())?, rgba8_target(device, [2, 2])?);
    let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
    let (none, words) = (device.buffer::<u32>(&[])?, device.buffer(&[5; 4])?);
    assert!(none.is_empty() && device.buffer(BufferDesc::<u8>::zeroed(0))?.is_empty());
    device.submit(device.encoder())?;

    let mut encoder = device.encoder();
    let nothing = encoder.transient::<u32>(&[])?;
    let edge = Region::new([2, 0], [0, 2]);
    for empty in [&none, &words.slice(4..)?] {
        encoder.write_buffer(empty, &[])?;
        encoder.copy_buffer(nothing, empty)?;
        encoder.copy_buffer(empty, &words)?;
        encoder.copy_buffer_to_texture(empty, &texture, edge)?;
        encoder.copy_texture_to_buffer(&texture, edge, empty)?;
    }
    encoder.write_region::<u8>(&texture, edge, &[])?;
    encoder.copy_region(&texture, edge, &texture, edge)?;
    encoder.generate_mips(&texture)?;
    let readbacks = [encoder.read_buffer(&none)?, encoder.read_region(&texture, edge)?];
    let operands = Operands::new(&device.buffer(&[1])?, &words);
    encoder.compute(&accumulate)?.group_once(&operands)?.dispatch([1, 0, 1])?;
    drop(encoder.compute(&accumulate)?);
    let row = draw_row(device, encoder, |pass| {
        let (mut bound, vertices) = (pass.bind(&plot)?, words.cast::<Number>()?);
        bound.draw(&none.cast()?)?.draw(Draw::indexed(&vertices, &none))?;
        bound.draw(Draw::new(&vertices).range(4..4))?.draw(Draw::new(&vertices).instances(3..3))?;
        bound.draw_many(&vertices, [])?.draw_many(&none.cast()?, [Part::ALL])?;
        bound.draw_indirect(&vertices, &none.cast()?).map(drop)
    })?;
    assert_eq!(row, [0; 8]);
    assert!(readbacks.iter().all(|readback| readback.wait(device).unwrap().is_empty()));
    assert_result_eq!(read_buffer(device, device.encoder(), &words)?, [5; 4]);
    Ok(())
}

#[expect(clippy::reversed_empty_ranges, reason = "that is the mistake")]
fn huge_buffers_and_slices_are_refused(device: &Device) -> Outcome {
    let most = device.limits().max_resource_bytes as usize;
    // Times 16, some of these would wrap to nothing.
    for len in [most / 16 + 1, 1 << 28, MAX as usize, usize::MAX / 16 + 1, usize::MAX] {
        past(device.buffer(BufferDesc::<[u32; 4]>::zeroed(len)), "max_resource_bytes");
    }
    assert_fails(device.buffer(&[(); 3]), ErrorKind::Size, &["0 bytes"]);
    assert_fails(device.encoder().transient(&[(); usize::MAX]), ErrorKind::Size, &["0 bytes"]);
    // The system hands out untouched zeros for nothing.
    let data = vec![0_u8; most + 1];
    past(device.buffer(&data), "max_resource_bytes");
    past(device.encoder().transient(&data), "max_resource_bytes");

    let (words, wraps) = (device.buffer(&[0_u32; 4])?, (MAX as usize).saturating_add(1));
    for slice in [
        words.slice(..usize::MAX),
        words.slice(..=usize::MAX),
        words.slice(usize::MAX..),
        words.slice((Excluded(usize::MAX), Unbounded)),
        words.slice(wraps..),
        words.slice(..1 << 30),
        words.slice(3..2),
    ] {
        assert_fails(slice, ErrorKind::OutOfRange, &["the 4 of"]);
    }
    assert_fails(words.cast::<()>(), ErrorKind::Size, &[]);
    assert_fails(device.encoder().write_buffer(&words.cast()?, &data), ErrorKind::OutOfRange, &[]);
    Ok(assert_usable(device)?)
}

fn huge_textures_and_regions_are_refused(device: &Device) -> Outcome {
    let (limits, desc) = (device.limits(), |size| TextureDesc::sampled(Format::Rgba32Float, size));
    for past_limit in [|limit: u32| limit + 1, |_| 1 << 31, |_| MAX] {
        let side = past_limit(limits.max_texture_size);
        past(device.texture(&desc([1, side]).all_mips()), "max_texture_size");
        past(device.texture(&desc([past_limit(limits.max_cube_size); 2]).cube()), "max_cube_size");
        let depth = past_limit(limits.max_volume_size);
        past(device.texture(&desc([1, 1]).volume(depth)), "max_volume_size");
        let layers = past_limit(limits.max_texture_layers);
        past(device.texture(&desc([1, 1]).array(layers)), "max_texture_layers");
        past(device.texture(&desc([1, 1]).cube_array(layers)), "max_texture_layers");
    }
    let largest = desc([limits.max_texture_size; 2]).array(limits.max_texture_layers);
    past(device.texture(&largest), "max_resource_bytes");
    assert_fails(device.texture(&desc([4, 4]).mips(MAX)), ErrorKind::Size, &[]);
    for samples in [1 << 8, 1 << 31, MAX] {
        let desc = TextureDesc::target(Format::Rgba8Unorm, [1, 1]).samples(samples);
        assert_fails(device.texture(&desc), ErrorKind::Samples, &[]);
    }

    let texture = device.texture(&desc([4, 4]).array(2).mips(2))?;
    let (view, mut encoder) = (texture.view(Dimension::D2Array, 1.., 1..)?, device.encoder());
    assert_fails(view.mip(MAX), ErrorKind::OutOfRange, &[]);
    assert_fails(view.layer(MAX), ErrorKind::OutOfRange, &[]);
    for region in [
        view.region(MAX),
        Region::new([MAX, 0], [2, 1]),
        Region::new([0, 2], [1, MAX]),
        Region::new([0, 0], [1, 1]).layer(MAX),
        Region { mip: 0, origin: [0; 3], size: [MAX; 3] },
        Region { mip: 0, origin: [0; 3], size: [MAX, MAX, 0] },
    ] {
        assert_fails(encoder.read_region::<u8>(&view, region), ErrorKind::OutOfRange, &[]);
        assert_fails(encoder.write_region::<u8>(&view, region, &[]), ErrorKind::OutOfRange, &[]);
        assert_fails(
            encoder.copy_region(&view, region, &texture, region),
            ErrorKind::OutOfRange,
            &[],
        );
    }
    let target = rgba8_target(device, [1, 1])?;
    past(encoder.render([target.keep(); 300]), "max_color_targets");
    let formats = TargetFormats::new([Format::Rgba8Unorm; 300]);
    past(device.pipeline(Flat, &PipelineDesc::new(formats)), "max_color_targets");
    device.submit(encoder)?;
    Ok(assert_usable(device)?)
}

#[expect(clippy::reversed_empty_ranges, reason = "that is the mistake")]
fn huge_draws_and_dispatches_are_refused(device: &Device) -> Outcome {
    let (plot, vertices) = (device.pipeline(Plot, &row_desc())?, device.buffer(&numbers([1; 4]))?);
    let indices = device.buffer(&[0_u32; 4])?.slice(1..)?;
    let row = draw_row(device, device.encoder(), |pass| {
        let mut bound = pass.bind(&plot)?;
        for range in [0..MAX, MAX - 1..MAX, MAX..MAX, 1 << 31..(1 << 31) + 1, MAX..1] {
            for mesh in [None, Some(&indices)].map(|indices| Draw::indexed(&vertices, indices)) {
                assert_fails(bound.draw(mesh.range(range.clone())), ErrorKind::OutOfRange, &[]);
                assert_fails(bound.draw(mesh.instances(range.clone())), ErrorKind::OutOfRange, &[]);
                let parts = [Part::ALL, Part::new(range.clone())];
                assert_fails(bound.draw_many(mesh, parts), ErrorKind::OutOfRange, &[]);
            }
        }
        // Some devices draw these parts one by one.
        let endless = std::iter::repeat_n(Part::ALL, usize::MAX);
        let narrow = Draw::indexed(&vertices, bound.transient(&[0_u8])?);
        past(bound.draw_many(narrow, endless), "max_resource_bytes");
        for count in [1 << 28, usize::MAX] {
            past(
                bound.draw_many(&vertices, std::iter::repeat_n(Part::ALL, count)),
                "max_resource_bytes",
            );
        }
        for rect in [Rect::new([MAX, 0], [2, 1]), Rect::new([1, 0], [MAX, 1])] {
            assert_fails(bound.viewport(rect), ErrorKind::OutOfRange, &[]);
        }
        Ok(())
    })?;
    assert_eq!(row, [0; 8]);

    let flat = device.pipeline(Flat, &rgba8_desc())?;
    Image::draw(device, [1, 1], |pass| {
        let mut bound = pass.bind(&flat)?;
        assert_fails(
            bound.push(&Quad::new(RED))?.draw(Draw::count(MAX)),
            ErrorKind::OutOfRange,
            &[],
        );
        Ok(())
    })?;
    Ok(assert_usable(device)?)
}

fn the_longest_textures_work(device: &Device) -> Outcome {
    let side = device.limits().max_texture_size;
    let flat = device.pipeline(Flat, &rgba8_desc())?;
    for size in [[side, 1], [1, side]] {
        let image = Image::draw(device, size, |pass| Quad::new(RED).draw(&mut pass.bind(&flat)?))?;
        assert_result!(image.pixels == vec![rgba8(RED); side as usize], "{size:?}");
    }
    Ok(())
}

#[test]
fn the_portable_limits_can_be_enforced() {
    for backend in BACKENDS {
        run(backend, DeviceDesc::default().limits(Limits::PORTABLE), |device| {
            past(
                device.texture(&TextureDesc::sampled(Format::R8Unorm, [4097, 1])),
                "max_texture_size",
            );
            let words = device.buffer(BufferDesc::<u32>::zeroed(4 * 65536))?;
            let block = Uniform::<[u32; 4097]>::from_bytes(&words.cast()?);
            past(device.group(&Source { source: block }), "max_uniform_bytes");
            let shifted = device.group(&Source { source: Storage::new(&words.slice(32..)?) });
            assert_fails(shifted, ErrorKind::Alignment, &["storage_alignment", "256"]);

            let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
            let mut encoder = device.encoder();
            for workgroups in [[65536, 1, 1], [0, MAX, 1], [1, 1, 65536]] {
                past(encoder.compute(&accumulate)?.dispatch(workgroups), "max_workgroups");
            }
            let (plot, vertices) = (device.pipeline(Plot, &row_desc())?, words.cast::<Number>()?);
            draw_row(device, encoder, |pass| {
                past(
                    pass.bind(&plot)?.draw_indirect(&vertices, &words.cast()?),
                    "max_indirect_draws",
                );
                Ok(())
            })?;
            Ok(assert_usable(device)?)
        });
    }
}
