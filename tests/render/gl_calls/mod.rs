//! What the OpenGL backend calls, where the drivers at hand draw the same picture either way.

mod barriers;
mod programs;
mod spy;

use lockstride::gl::interop::raw_texture;
use lockstride::*;

use self::spy::{Call, Fault};
use crate::fixtures::*;
use crate::harness::*;

const DRAW: &str = "glDrawArraysInstancedBaseInstance";

fn named<'a>(calls: &'a [Call], name: &'a str) -> impl Iterator<Item = &'a [u64]> {
    calls.iter().filter(move |call| call.name.starts_with(name)).map(|call| &call.args[..])
}

/// A frame that makes nothing and reads nothing back.
fn frame(device: &Device, flat: &Pipeline<Flat>, target: &Texture) -> Result<Encoder> {
    let mut encoder = device.encoder();
    Quad::new(GREEN).draw(&mut encoder.render(target.clear(RED))?.bind(flat)?)?;
    Ok(encoder)
}

#[test]
fn runs_of_draws_become_multi_draws() -> Outcome {
    let device = spy::open()?;
    let (plot, vertices) = (device.pipeline(Plot, &row_desc())?, device.buffer(&numbers([1; 8]))?);
    let indices = device.buffer(&[0_u16, 1, 2, 3, 4, 5, 6, 7])?;
    let (row, calls) = spy::watch(None, || {
        draw_row(&device, device.encoder(), |pass| {
            let mut bound = pass.bind(&plot)?;
            for at in 0..8 {
                bound.draw(
                    Draw::indexed(&vertices, (at < 3).then_some(&indices)).range(at..at + 1),
                )?;
            }
            Ok(())
        })
    });
    assert_result_eq!(row?, [1; 8]);
    assert_eq!(Vec::from_iter(named(&calls, "glMultiDrawElements").map(|args| args[4])), [3]);
    assert_eq!(Vec::from_iter(named(&calls, "glMultiDrawArrays").map(|args| args[3])), [5]);
    Ok(())
}

#[test]
fn vertex_arrays_avoid_the_calls_that_drivers_break() -> Outcome {
    let device = spy::open()?;
    let (drawn, calls) = spy::watch(None, || {
        let (plot, indices) = (device.pipeline(Plot, &row_desc())?, device.buffer(&[0_u16])?);
        let vertices = device.buffer(&numbers([7]))?;
        let mesh = Draw::indexed(&vertices, &indices);
        draw_row(&device, device.encoder(), |pass| pass.bind(&plot)?.draw(mesh).map(drop))
    });
    assert_result_eq!(drawn?[0], 7);
    // Intel's Windows driver: each is bound before it is set up, and never given indices of zero.
    let set_up = calls.iter().position(|call| call.name == "glEnableVertexArrayAttrib").unwrap();
    assert!(
        named(&calls[..set_up], "glBindVertexArray").any(|args| args[0] == calls[set_up].args[0])
    );
    assert!(named(&calls, "glVertexArrayElementBuffer").map(|args| args[1] != 0).eq([true]));
    // Mesa's threaded dispatch: no array is null.
    let unbinds = named(&calls, "glVertexArrayVertexBuffers");
    assert!(unbinds.map(|args| !args[3..].contains(&0)).eq([true]));
    Ok(())
}

#[test]
fn clears_and_cube_maps_avoid_the_calls_that_drivers_break() -> Outcome {
    use Format::*;
    let device = spy::open()?;
    let (cubes, calls) = spy::watch(None, || {
        let mut encoder = device.encoder();
        for (format, load) in [
            (Rgba8Unorm, Load::Color(RED)),
            (R8Uint, Load::Uint([1; 4])),
            (R8Sint, Load::Sint([1; 4])),
            (Depth32FloatStencil8, Load::DepthStencil(1.0, 1)),
        ] {
            encoder.render(device.texture(&TextureDesc::target(format, [1, 1]))?.attach(load))?;
        }
        let cube = |format, side| TextureDesc::sampled(format, [side; 2]).cube();
        let plain = device.texture_with(&cube(R8Unorm, 3).all_mips(), &[9_u8; 54])?;
        let compressed = device.texture_with(&cube(Bc4Unorm, 16), &[9_u64; 96])?;
        let reads = [encoder.read_texture::<u8>(&plain)?, encoder.read_texture(&compressed)?];
        device.submit(encoder)?;
        assert_result_eq!(reads[0].wait(&device)?, [9; 54]);
        Ok::<_, Error>([plain, compressed])
    });
    assert_eq!(named(&calls, "glClearNamedFramebuffer").count(), 0);
    assert_eq!(named(&calls, "glGet").filter(|args| !args.is_empty()).count(), 2);
    for cube in cubes? {
        let name = u64::from(raw_texture(&cube)?.0.get());
        let mut transfers = calls.iter().filter(|call| call.name.contains("TextureSubImage"));
        assert!(transfers.all(|call| call.args[0] != name));
        assert!(named(&calls, "glNamedFramebufferTextureLayer").all(|args| args[2] != name));
    }
    Ok(())
}

#[test]
fn an_incomplete_framebuffer_is_an_error_and_nothing_runs() -> Outcome {
    let device = spy::open()?;
    let (flat, target) = (device.pipeline(Flat, &rgba8_desc())?, rgba8_target(&device, [1, 1])?);
    let (buffer, mut encoder) = (device.buffer(&[1_u32])?, device.encoder());
    encoder.write_buffer(&buffer, &[2])?;
    encoder.render(target.clear(RED))?;
    let (refused, _) = spy::watch(Some(Fault::Incomplete), || device.submit(encoder));
    assert_fails(refused, ErrorKind::Unsupported, &["Rgba8Unorm", "incomplete"]);
    assert_result_eq!(read_buffer(&device, device.encoder(), &buffer)?, [1]);
    let pixel = read_texture::<u8>(&device, frame(&device, &flat, &target)?, &target)?;
    assert_result_eq!(pixel, rgba8(GREEN));

    // Mips of odd sizes are made between framebuffers too.
    let odd = device.texture(&TextureDesc::sampled(Format::R8Unorm, [3, 3]).all_mips())?;
    let mut encoder = device.encoder();
    encoder.generate_mips(&odd)?;
    let (refused, _) = spy::watch(Some(Fault::Incomplete), || device.submit(encoder));
    assert_fails(refused, ErrorKind::Unsupported, &["R8Unorm", "incomplete"]);
    Ok(())
}

#[test]
fn a_draw_that_got_no_memory_fails_its_own_submit() -> Outcome {
    let device = spy::open()?;
    let (flat, target) = (device.pipeline(Flat, &rgba8_desc())?, rgba8_target(&device, [1, 1])?);
    let frame = || frame(&device, &flat, &target);
    let starved = |encoder| spy::watch(Some(Fault::NoMemoryFor(DRAW)), || device.submit(encoder)).0;
    assert_fails(starved(frame()?), ErrorKind::OutOfMemory, &["this submission"]);
    let mut encoder = frame()?;
    let pixel = encoder.read_texture::<u8>(&target)?;
    assert_fails(starved(encoder), ErrorKind::OutOfMemory, &["this submission"]);
    assert_fails(pixel.wait(&device), ErrorKind::NotSubmitted, &[]);
    device.submit(frame()?)?;
    assert_fails(starved(frame()?), ErrorKind::OutOfMemory, &["this submission"]);
    assert_result_eq!(read_texture::<u8>(&device, frame()?, &target)?, rgba8(GREEN));
    Ok(())
}

#[test]
fn a_steady_frame_asks_for_errors_once() -> Outcome {
    let device = spy::open()?;
    let (flat, target) = (device.pipeline(Flat, &rgba8_desc())?, rgba8_target(&device, [1, 1])?);
    // Waiting keeps to one frame's staging memory, since making more looks for errors too.
    let one = || device.submit(frame(&device, &flat, &target)?).and_then(|_| device.wait());
    let frames = |count| (0..count).try_for_each(|_| one());
    frames(1)?;
    let (ran, calls) = spy::watch(None, || frames(128));
    let count = |name| named(&calls, name).count();
    assert_eq!([DRAW, "glGetError", "glCheck", "glMemoryBarrier"].map(count), [128, 128, 0, 0]);
    Ok(ran?)
}

#[test]
fn a_dropped_texture_takes_its_own_framebuffers_and_no_others() -> Outcome {
    let device = spy::open()?;
    let depth = device.texture(&TextureDesc::target(Format::Depth32Float, [1, 1]))?;
    let [a, b, c] = [(); 3].map(|()| rgba8_target(&device, [1, 1]).unwrap());
    let mut encoder = device.encoder();
    for color in [&a, &b, &c] {
        encoder.render(color.keep())?;
        encoder.render([color.keep(), depth.keep()])?;
    }
    device.submit(encoder)?;
    for (texture, framebuffers) in [(a, 2), (depth, 2), (b, 1), (c, 1)] {
        drop(texture);
        let (waited, calls) = spy::watch(None, || device.wait());
        assert_eq!(waited.map(|()| named(&calls, "glDeleteFramebuffers").count())?, framebuffers);
    }
    Ok(())
}
