//! Bad input, and proof that the harness notices a driver's complaint.

use std::ffi::OsString;

use lockstride::*;

use crate::common::{self, Example};
use crate::examples::{cube::Cube, model::Model, triangle::Triangle};
use crate::harness::{self, Image, Outcome, assert_fails};

on_both_backends!(zero_and_huge_sizes_are_refused, a_draw_past_the_end_is_refused);

#[test]
fn backend_names_parse_in_any_case() {
    for (names, backend) in [(["gl", "OpenGL"], Backend::Gl), (["VK", "vulkan"], Backend::Vulkan)] {
        assert_eq!(names.map(str::parse), [Ok(backend), Ok(backend)]);
    }
    assert_fails("metal".parse::<Backend>(), ErrorKind::UnknownBackend, &["metal", "gl", "vk"]);
}

#[test]
fn an_unknown_backend_in_the_environment_is_named() -> Outcome {
    harness::with_env(&[("LOCKSTRIDE_BACKEND", "dx12")], || {
        assert_fails(
            Backend::from_env(),
            ErrorKind::UnknownBackend,
            &["LOCKSTRIDE_BACKEND", "dx12"],
        );
        Ok(())
    })
}

fn zero_and_huge_sizes_are_refused(device: &Device) -> Outcome {
    let target = |size| device.texture(&TextureDesc::target(Format::Rgba8Unorm, size).label("sky"));
    assert_fails(target([0, 720]), ErrorKind::Size, &["sky", "0x720"]);
    let (name, limit) = ("max_texture_size", device.limits().max_texture_size.into());
    let kind = ErrorKind::Limit { name, value: u32::MAX.into(), limit };
    assert_fails(target([u32::MAX; 2]), kind, &["sky", name]);
    let huge = device.buffer(BufferDesc::<[f32; 4]>::zeroed(usize::MAX)).expect_err("too large");
    assert!(matches!(huge.kind(), ErrorKind::Limit { name: "max_resource_bytes", .. }), "{huge}");
    assert_result_eq!(Image::draw(device, [1, 1], |_| Ok(()))?.pixels, [[0, 0, 0, 255]]);
    Ok(())
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, Vertex)]
struct Position([f32; 2]);

program! {
    struct White {
        vertex: inline r"
            #version 450
            layout(location = 0) in vec2 position;
            void main() { gl_Position = vec4(position, 0.0, 1.0); }",
        fragment: inline r"
            #version 450
            out vec4 colour;
            void main() { colour = vec4(1.0); }",
        input: Position,
    }
}

fn a_draw_past_the_end_is_refused(device: &Device) -> Outcome {
    let corners = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(Position);
    let vertices = device.buffer(BufferDesc::new(&corners).label("corners"))?;
    let indices = device.buffer(BufferDesc::new(&[0_u16, 1, 2]).label("order"))?;
    let image = Image::draw(device, [2, 2], |pass| {
        let pipeline = device.pipeline(White, &PipelineDesc::new(pass.formats()))?;
        let mut bound = pass.bind(&pipeline)?;
        let past = bound.draw(Draw::new(&vertices).range(0..6));
        assert_fails(past, ErrorKind::OutOfRange, &["0..6", "3", "corners"]);
        let past = bound.draw(Draw::indexed(&vertices, &indices).range(1..u32::MAX));
        assert_fails(past, ErrorKind::OutOfRange, &["indices", "order"]);
        bound.draw(&vertices).map(drop)
    })?;
    assert_result_eq!(image.pixels, [[255; 4]; 4]);
    Ok(())
}

fn start<E: Example>(args: &[&str]) -> Outcome {
    common::start::<E>(["example"].iter().chain(args).map(OsString::from))
}

#[test]
fn an_example_explains_bad_flags() -> Outcome {
    let folder = tempfile::tempdir()?;
    let unwritable = &*format!("{}/no-such-folder/picture.png", folder.path().display());
    for (args, cause) in [
        (["--backend", "metal"], "\"metal\" is no backend"),
        (["--size", "0x720"], "sides from 1"),
        (["--size", "99999999999x1"], "sides from 1"),
        (["--size", "32767x32767"], "this device's `max_"),
        (["--time", "NaN"], "finite"),
        (["--frames", "0"], "--frames"),
        (["--size", "8x8"], "cannot write"),
    ] {
        let error = start::<Triangle>(&[args, ["--out", unwritable]].concat()).expect_err(cause);
        assert!(error.to_string().contains(cause), "{args:?} gave: {error}");
    }
    Ok(())
}

#[test]
fn an_example_takes_flags_of_its_own() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = &*format!("{}/flags.png", folder.path().display());
    let shared = ["--size", "8x8", "--time", "-1", "--out", path];
    start::<Model>(&[&shared[..], &["--indexed", "false"]].concat())?;
    start::<Cube>(&[&shared[..], &["--layout", "interleaved", "--index", "U8"]].concat())?;
    let error = start::<Cube>(&["--index", "u64"]).expect_err("there is no such index");
    assert!(error.to_string().contains("u8, u16, u32"), "{error}");
    Ok(())
}

#[test]
fn both_writes_the_two_pictures_side_by_side() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = &*format!("{}/côte à côte.png", folder.path().display());
    start::<Triangle>(&["--backend", "Both", "--size", "16X9", "--frames", "61", "--out", path])?;
    let mut png = png::Decoder::new(std::io::Cursor::new(std::fs::read(path)?)).read_info()?;
    let mut rgb = [[0; 3]; 32 * 9];
    assert_eq!(png.next_frame(rgb.as_flattened_mut())?.width, 32);
    let pixels = rgb.map(|[r, g, b]| [r, g, b, 255]).into();
    let half = harness::run(Backend::Gl, DeviceDesc::default(), |device| {
        Ok(Image {
            size: [16, 9],
            pixels: common::render::<Triangle>(device, &(), [16, 9], [1.0])?,
        })
    });
    Image { size: [32, 9], pixels }
        .assert_close(&Image::from_fn([32, 9], |x, y| half.at(x % 16, y)));
    Ok(())
}

#[test]
fn both_does_not_call_blank_pictures_equal() {
    let (black, red) = ([0, 0, 0, 255], [255, 0, 0, 255]);
    assert_eq!(common::compare(&[black, red], &[black, red]), "0 of 2 pixels differ");
    assert_eq!(
        common::compare(&[black, red], &[red, black]),
        "2 of 2 pixels differ, by at most 255/255"
    );
    for (left, right, says) in [
        ([[0; 4]; 2], [[0; 4]; 2], "both pictures are blank"),
        ([red; 2], [red; 2], "both pictures are blank"),
        ([black; 2], [black, red], "OpenGL's picture is blank"),
        ([black, red], [black; 2], "Vulkan's picture is blank"),
    ] {
        let verdict = common::compare(&left, &right);
        assert!(verdict.contains(says) && !verdict.contains("differ"), "{verdict}");
    }
}

/// Passes unless the harness sees the driver's complaint about what `fault` records.
fn plant(backend: Backend, fault: impl FnOnce(&Device, &mut Encoder) -> Result<()>) {
    harness::run(backend, DeviceDesc::default(), |device| {
        let mut encoder = device.encoder();
        fault(device, &mut encoder)?;
        Ok(device.submit(encoder)?)
    });
}

#[test]
#[cfg(feature = "gl")]
#[should_panic(expected = "GL_INVALID_ENUM")]
fn an_opengl_debug_error_fails_a_test() {
    use glow::HasContext;
    // SAFETY: OpenGL ignores a call with an unknown enumerant.
    plant(Backend::Gl, |_, encoder| unsafe {
        gl::interop::raw_commands(encoder, |gl| gl.enable(0xFFFF))
    });
}

/// These need the validation layer.
#[cfg(feature = "vk")]
mod layer {
    use super::*;

    fn negative_scissor(encoder: &mut Encoder) -> Result<()> {
        let negative = ash::vk::Rect2D::default().offset(ash::vk::Offset2D { x: -1, y: 0 });
        // SAFETY: the scissor is invalid on purpose, but no draw uses it.
        unsafe {
            vk::interop::raw_commands(encoder, move |raw, to| {
                raw.cmd_set_scissor(to, 0, &[negative])
            })
        }
    }

    #[test]
    #[should_panic(expected = "VUID-vkCmdSetScissor-x-00595")]
    fn a_validation_layer_error_fails_a_test() {
        plant(Backend::Vulkan, |_, encoder| negative_scissor(encoder));
    }

    #[test]
    #[should_panic(expected = "WRITE_AFTER_WRITE")]
    fn a_missing_barrier_fails_a_test() {
        plant(Backend::Vulkan, |device, encoder| {
            // The open encoder keeps it alive.
            let buffer = vk::interop::raw_buffer(&device.buffer(&[0_u32; 4])?)?;
            // SAFETY: the two fills race on purpose, but nothing reads the result.
            unsafe {
                vk::interop::raw_commands(encoder, move |raw, to| {
                    raw.cmd_fill_buffer(to, buffer, 0, 16, 1);
                    raw.cmd_fill_buffer(to, buffer, 0, 16, 2);
                })
            }
        });
    }

    /// An old layer can crash with two devices, so by default it gets only one.
    #[test]
    #[cfg(target_os = "linux")]
    fn an_old_validation_layer_serves_one_default_device_at_a_time() -> Outcome {
        harness::with_env(&[], || {
            // SAFETY: it is the loader that lockstride uses.
            let layers = unsafe { ash::Entry::load()?.enumerate_instance_layer_properties() }?;
            let name = Ok(c"VK_LAYER_KHRONOS_validation");
            let layer = layers.iter().find(|layer| layer.layer_name_as_c_str() == name);
            let version = layer.ok_or("the layer is not installed")?.spec_version;
            let is_old = version < ash::vk::make_api_version(0, 1, 4, 309);

            let open = || -> Result<(Device, bool)> {
                let errors = harness::DriverErrors::default();
                let desc = errors.watch(DeviceDesc::default()).validation(Validation::IfInstalled);
                let device = Device::new(Backend::Vulkan, &desc)?;
                let mut encoder = device.encoder();
                negative_scissor(&mut encoder)?;
                device.submit(encoder)?;
                Ok((device, !errors.take().is_empty()))
            };
            let (first, second) = (open()?, open()?);
            assert_eq!((first.1, second.1), (true, !is_old));
            drop(first);
            assert!(open()?.1, "the layer is free again");
            Ok(())
        })
    }
}
