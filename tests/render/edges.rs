//! Corners where the two specifications part ways, or where a driver may forgive too much.

use std::cell::RefCell;

use lockstride::*;

use crate::fixtures::*;
use crate::harness::{BACKENDS, Image, Outcome, assert_fails, open, read_texture, run};

on_both_backends! {
    the_first_program_of_a_device_enables_its_clip_distances,
    one_layer_of_any_shape_joins_a_plain_target,
    layered_targets_need_one_shape,
    depth_has_no_generated_mips,
}

/// llvmpipe clips by every distance when none is enabled, so it takes a second program to tell.
fn the_first_program_of_a_device_enables_its_clip_distances(device: &Device) -> Outcome {
    macro_rules! clipped {
        ($name:ident $count:literal) => {
            program! {
                struct $name {
                    vertex: inline r"#version 450
                        out float gl_ClipDistance[COUNT];
                        void main() {
                            gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);
                            gl_ClipDistance[COUNT - 1] = 1;
                            gl_ClipDistance[0] = gl_Position.x;
                        }",
                    fragment: inline r"#version 450
                        out vec4 color;
                        void main() { color = vec4(1); }",
                    defines: { COUNT: $count },
                }
            }
        };
    }
    clipped!(One 1);
    clipped!(Two 2);
    let (one, two) = (device.pipeline(One, &rgba8_desc())?, device.pipeline(Two, &rgba8_desc())?);
    let image = Image::draw(device, [2, 1], |pass| {
        pass.bind(&one)?.draw(Draw::count(3))?;
        pass.bind(&two)?.draw(Draw::count(3)).map(drop)
    })?;
    assert_result_eq!(image.pixels, [BLACK, WHITE].map(rgba8));
    Ok(())
}

fn one_layer_of_any_shape_joins_a_plain_target(device: &Device) -> Outcome {
    let desc = |format| TextureDesc::target(format, [2, 2]);
    let (color, depth) = (desc(Format::Rgba8Unorm), desc(Format::Depth32Float));
    for (color, depth) in [(color.array(1), depth), (color, depth.array(1))] {
        let (color, depth) = (device.texture(&color)?, device.texture(&depth)?);
        let formats = color.formats().with(depth.format());
        let (flat, mut encoder) =
            (device.pipeline(Flat, &PipelineDesc::new(formats))?, device.encoder());
        let mut pass = encoder.render([color.clear(RED), depth.clear_depth(1.0)])?;
        Quad::new(GREEN).column(1, 2).draw(&mut pass.bind(&flat)?)?;
        drop(pass);
        let pixels: Vec<[u8; 4]> = read_texture(device, encoder, &color)?;
        assert_result_eq!(pixels, [RED, GREEN, RED, GREEN].map(rgba8));
    }
    Ok(())
}

fn layered_targets_need_one_shape(device: &Device) -> Outcome {
    let desc = TextureDesc::target(Format::Rgba8Unorm, [1, 1]);
    let (cube, array) = (device.texture(&desc.cube())?, device.texture(&desc.array(6))?);
    let mut encoder = device.encoder();
    let mixed = encoder.render([cube.clear(RED), array.clear(RED)]);
    assert_fails(mixed, ErrorKind::Usage, &["Cube", "D2Array", "`Texture::view`"]);

    let faces = cube.view(Dimension::D2Array, .., ..)?;
    encoder.render([faces.clear(GREEN), array.clear(RED)])?;
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &cube)?, [rgba8(GREEN); 6]);
    Ok(())
}

fn depth_has_no_generated_mips(device: &Device) -> Outcome {
    for &format in Format::ALL.iter().filter(|format| !format.is_color()) {
        let support = device.format_support(format);
        assert!(!support.contains(FormatSupport::GENERATE_MIPS), "{format:?}");
    }
    let depth = device.texture(&TextureDesc::target(Format::Depth16Unorm, [4, 4]).all_mips())?;
    assert_fails(device.encoder().generate_mips(&depth), ErrorKind::Format, &["Depth16Unorm"]);
    Ok(())
}

#[test]
fn samplers_stop_at_the_limit_and_dropped_ones_make_room() {
    let mut limits = Limits::PORTABLE;
    limits.max_samplers = 2;
    for backend in BACKENDS {
        run(backend, DeviceDesc::default().limits(limits), |device| {
            let make = || device.sampler(&SamplerDesc::LINEAR);
            let (_first, second) = (make()?, make()?);
            assert_fails(
                make(),
                ErrorKind::Limit { name: "max_samplers", value: 3, limit: 2 },
                &[],
            );
            drop(second);
            Ok((0..4).try_for_each(|_| make().map(drop))?)
        });
    }
}

#[test]
fn a_device_may_live_until_its_thread_ends() {
    thread_local! {
        static KEPT: RefCell<Option<(Device, Texture, Encoder)>> = const { RefCell::new(None) };
    }
    for backend in BACKENDS {
        let work = move || {
            // Destructors run in reverse, so this one outlasts the backend's and the driver's.
            KEPT.set(None);
            let device = open(backend, &DeviceDesc::default());
            assert_usable(&device).unwrap();
            let (target, mut encoder) = (rgba8_target(&device, [1, 1]).unwrap(), device.encoder());
            encoder.render(target.clear(RED)).unwrap();
            KEPT.set(Some((device, target, encoder)));
        };
        std::thread::spawn(work).join().unwrap();
    }
}

#[test]
fn a_lost_opengl_context_is_no_success_and_no_lack_of_memory() -> Outcome {
    // A lost context ignores every call, and may tell of its reset only once.
    use std::cell::Cell;
    use std::ffi::{CStr, c_void};

    thread_local!(static STATUS: Cell<u32> = const { Cell::new(0) });
    extern "system" fn reset_status() -> u32 {
        STATUS.take()
    }
    extern "system" fn no_fence(_: u32, _: u32) -> *const c_void {
        std::ptr::null()
    }
    extern "system" fn no_names(_: i32, _: *mut u32) {}

    let context = crate::examples::glow_context::Context::new()?;
    let loader = |name: &CStr| match name.to_bytes() {
        b"glGetGraphicsResetStatus" => reset_status as *const c_void,
        b"glFenceSync" => no_fence as *const c_void,
        b"glCreateBuffers" => no_names as *const c_void,
        _ => context.function(name),
    };
    let first_calls: [fn(&Device) -> Result<()>; 2] = [
        |device| device.submit(device.encoder()).map(drop),
        |device| device.buffer(&[0u32; 4]).map(drop),
    ];
    for first_call in first_calls {
        let owner = open(Backend::Gl, &DeviceDesc::default());
        let make_current = move || gl::interop::with_context(&owner, |_| ());
        // SAFETY: the device keeps the context's owner, and each stand-in has its call's signature.
        let device =
            unsafe { gl::interop::adopt_context(make_current, loader, &DeviceDesc::default()) }?;
        STATUS.set(gl::glow::GUILTY_CONTEXT_RESET);
        assert_fails(first_call(&device), ErrorKind::DeviceLost, &[]);
        assert_fails(device.submit(device.encoder()), ErrorKind::DeviceLost, &[]);
    }
    Ok(())
}

#[test]
fn a_poll_makes_the_opengl_views_of_other_threads() {
    run(Backend::Gl, DeviceDesc::default(), |device| {
        let texture = device.texture(&TextureDesc::sampled(Format::R8Unorm, [2, 2]).mips(2))?;
        device.wait()?;
        let view = std::thread::spawn(move || texture.mip(1)).join().unwrap()?;
        device.poll()?;
        Ok(gl::interop::raw_texture(&view).map(drop)?)
    });
}
