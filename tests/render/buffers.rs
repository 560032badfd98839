//! Writes, copies, transient data and readback, and the order in which they run.

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    one_buffer_serves_every_use,
    single_bytes_are_written_and_copied,
    writes_run_between_the_passes_around_them,
    work_runs_in_submit_order,
    uploads_run_ahead_of_whichever_submit_is_next,
    a_discarded_encoder_does_nothing,
    transient_data_is_made_inside_a_pass,
    transient_data_spans_many_chunks,
    a_readback_can_be_polled_and_read_twice,
);

fn one_buffer_serves_every_use(device: &Device) -> Outcome {
    // Four words: the arguments of a draw, its vertices, its indices, a uniform and storage.
    let words = device.buffer(BufferDesc::<u32>::zeroed(4))?;
    let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
    let plot = device.pipeline(Plot, &row_desc())?;
    let tinted = device.pipeline(Tinted, &rgba8_desc())?;
    let mut encoder = device.encoder();
    let operands = Operands::new(&device.buffer(&[2, 1, 0, 0])?, &words);
    encoder.compute(&accumulate)?.group_once(&operands)?.dispatch([4, 1, 1])?;
    let (vertices, args) = (words.cast::<Number>()?, words.cast::<DrawArgs>()?);
    let row = draw_row(device, encoder, |pass| {
        pass.bind(&plot)?.draw_indirect(&vertices, &args).map(drop)
    })?;
    assert_result_eq!(row[..3], [2, 1, 0]);
    let row = draw_row(device, device.encoder(), |pass| {
        pass.bind(&plot)?.draw(Draw::indexed(&vertices, &words).range(1..2)).map(drop)
    })?;
    assert_result_eq!(row[..3], [0, 1, 0]);

    let mut encoder = device.encoder();
    encoder.write_buffer(&words.cast()?, &[BLUE])?;
    device.submit(encoder)?;
    let image = Image::draw(device, [1, 1], |pass| {
        pass.bind(&tinted)?.group_once(&Tint::new(&words.cast()?))?.draw(Draw::count(3)).map(drop)
    })?;
    assert_result_eq!(image.pixels, [rgba8(BLUE)]);
    Ok(())
}

fn single_bytes_are_written_and_copied(device: &Device) -> Outcome {
    let bytes = device.buffer(&[1_u8, 2, 3, 4, 5, 6, 7])?;
    let mut encoder = device.encoder();
    encoder.write_buffer(&bytes.slice(1..)?, &[20])?;
    encoder.copy_buffer(&bytes.slice(..3)?, &bytes.slice(3..)?)?;
    let transient = encoder.transient(&[8_u8, 9])?;
    encoder.copy_buffer(transient.slice(1..)?, &bytes)?;
    let middle = encoder.read_buffer(&bytes.slice(1..=5)?.slice(2..)?)?;
    assert_result_eq!(read_buffer(device, encoder, &bytes)?, [9, 20, 3, 1, 20, 3, 7]);
    assert_result_eq!(middle.wait(device)?, [1, 20, 3]);
    Ok(())
}

fn writes_run_between_the_passes_around_them(device: &Device) -> Outcome {
    let color = device.buffer(&[BLUE])?;
    let (group, tinted) =
        (device.group(&Tint::new(&color))?, device.pipeline(Tinted, &rgba8_desc())?);
    let target = rgba8_target(device, [2, 1])?;
    let mut encoder = device.encoder();
    for (x, value) in [(0, RED), (1, GREEN)] {
        encoder.write_buffer(&color, &[value])?;
        let mut pass = encoder.render(target.keep())?;
        pass.bind(&tinted)?
            .scissor(Rect::new([x, 0], [1, 1]))
            .group(&group)?
            .draw(Draw::count(3))?;
    }
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &target)?, [RED, GREEN].map(rgba8));
    Ok(())
}

fn work_runs_in_submit_order(device: &Device) -> Outcome {
    let buffer = device.buffer(&[0])?;
    let [first, second, third] = [1, 2, 3].map(|value| {
        let mut encoder = device.encoder();
        let before = encoder.read_buffer(&buffer).unwrap();
        encoder.write_buffer(&buffer, &[value]).unwrap();
        (encoder, before)
    });
    let mut seen = Vec::new();
    for (encoder, before) in [third, first, second] {
        device.submit(encoder)?;
        seen.push(before);
    }
    let seen: Result<Vec<_>> = seen.iter().map(|before| before.wait(device)).collect();
    assert_result_eq!(seen?, [[0], [3], [1]]);
    Ok(())
}

fn uploads_run_ahead_of_whichever_submit_is_next(device: &Device) -> Outcome {
    let (mut older, discarded) = (device.encoder(), device.encoder());
    let buffer = device.buffer(&[1, 2])?;
    let texture = device.texture_with(&TextureDesc::sampled(Format::R8Uint, [1, 1]), &[7_u8])?;
    drop(discarded);
    older.write_buffer(&buffer, &[5])?;
    let texel = older.read_texture::<u8>(&texture)?;
    assert_result_eq!(read_buffer(device, older, &buffer)?, [5, 2]);
    assert_result_eq!(texel.wait(device)?, [7]);
    Ok(())
}

fn a_discarded_encoder_does_nothing(device: &Device) -> Outcome {
    let (buffer, target) = (device.buffer(&[1])?, rgba8_target(device, [1, 1])?);
    let mut encoder = device.encoder();
    encoder.write_buffer(&buffer, &[2])?;
    encoder.render(target.clear(RED))?;
    drop(encoder);
    assert_result_eq!(read_buffer(device, device.encoder(), &buffer)?, [1]);
    assert_eq!(read_texture::<u32>(device, device.encoder(), &target)?, [0]);
    Ok(())
}

fn transient_data_is_made_inside_a_pass(device: &Device) -> Outcome {
    let plot = device.pipeline(Plot, &row_desc())?;
    let row = draw_row(device, device.encoder(), |pass| {
        let vertices = pass.transient(&numbers([9, 1, 2, 3, 4]))?;
        let mut bound = pass.bind(&plot)?;
        let indices = bound.transient(&[1_u16, 0, 3])?;
        bound.draw(Draw::indexed(vertices.slice(1..)?, indices.slice(1..)?)).map(drop)
    })?;
    assert_result_eq!(row[..5], [1, 0, 0, 4, 0]);

    let tinted = device.pipeline(Tinted, &rgba8_desc())?;
    let image = Image::draw(device, [3, 1], |pass| {
        let mut bound = pass.bind(&tinted)?;
        for (x, color) in (0..).zip([RED, GREEN, BLUE]) {
            let tint = Uniform::transient(bound.transient(&[color])?);
            bound
                .scissor(Rect::new([x, 0], [1, 1]))
                .group_once(&Tint { tint })?
                .draw(Draw::count(3))?;
        }
        Ok(())
    })?;
    assert_result_eq!(image.pixels, [RED, GREEN, BLUE].map(rgba8));
    Ok(())
}

fn transient_data_spans_many_chunks(device: &Device) -> Outcome {
    let mut rng = fastrand::Rng::with_seed(7);
    let data = Vec::from_iter((0..1 << 19).map(|n: u32| n.wrapping_mul(0x9E37_79B9)));
    // Large contents take another path than small ones.
    let uploaded = device.buffer(&data[..(1 << 18) + 1])?;
    assert_result!(read_buffer(device, device.encoder(), &uploaded)? == data[..uploaded.len()]);
    for _ in 0..3 {
        let (copy, mut start) = (device.buffer(BufferDesc::zeroed(data.len()))?, 0);
        let mut encoder = device.encoder();
        let mut pieces = Vec::new();
        while start < data.len() {
            let most = 1 << rng.u32(0..20);
            let end = data.len().min(start + rng.usize(1..=most));
            pieces.push((encoder.transient(&data[start..end])?, copy.slice(start..)?));
            start = end;
        }
        pieces.iter().try_for_each(|(from, to)| encoder.copy_buffer(from, to))?;
        assert_result!(read_buffer(device, encoder, &copy)? == data);
    }
    Ok(())
}

fn a_readback_can_be_polled_and_read_twice(device: &Device) -> Outcome {
    let buffer = device.buffer(&[0x0201_u16])?;
    let mut encoder = device.encoder();
    let readback = encoder.read_buffer(&buffer)?;
    device.submit(encoder)?;
    // Polling alone must bring it about.
    while !readback.is_ready(device)? {
        std::thread::yield_now();
    }
    let bytes = readback.wait_bytes(device)?;
    // Later readbacks must not take its memory.
    for _ in 0..4 {
        assert_result_eq!(read_buffer(device, device.encoder(), &device.buffer(&[7_u16])?)?, [7]);
        device.trim();
    }
    assert_result_eq!((bytes, readback.wait(device)?), (&[1, 2][..], vec![0x0201]));
    Ok(())
}
