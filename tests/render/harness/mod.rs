//! Opens validated devices, and compares pixels.

#![allow(dead_code, reason = "which helpers are used depends on the features")]

#[macro_use]
mod comparisons;
mod drivers;

use std::process::Command;
use std::sync::{Arc, Mutex};

use bytemuck::AnyBitPattern;
pub(crate) use comparisons::draws;
pub(crate) use drivers::is_defeated_by;
use lockstride::*;

/// What a test body returns.
pub(crate) type Outcome = std::result::Result<(), Box<dyn std::error::Error>>;

pub(crate) const BACKENDS: [Backend; 2] = [Backend::Gl, Backend::Vulkan];

const INSTALL: &str = "These tests need OpenGL 4.5, Vulkan 1.3 and the Vulkan validation layer. \
    `./dev test` installs them on Debian and Ubuntu: libegl1 libegl-mesa0 libgl1-mesa-dri \
    libvulkan1 mesa-vulkan-drivers vulkan-validationlayers";

/// Makes `name::gl` and `name::vk` tests of each `fn name(device: &Device) -> Outcome`.
///
/// `name: GEOMETRY` says that the body needs that capability: see [`run_needing`].
macro_rules! on_both_backends {
    ($($name:ident $(: $($capability:ident)|+)?),* $(,)?) => {$(
        mod $name {
            use lockstride::{Backend, Capabilities};
            const NEEDS: Capabilities = Capabilities::empty()$($(.union(Capabilities::$capability))+)?;

            #[test]
            fn gl() {
                crate::harness::run_needing(Backend::Gl, NEEDS, super::$name);
            }

            #[test]
            fn vk() {
                crate::harness::run_needing(Backend::Vulkan, NEEDS, super::$name);
            }
        }
    )*};
}

/// `LOCKSTRIDE_TEST_NO_LAYER=1` lets Vulkan run where the validation layer is not installed.
pub(crate) fn validation() -> Validation {
    // Wine lists no layers, even while the loader beneath it runs one.
    let optional = cfg!(windows) || std::env::var_os("LOCKSTRIDE_TEST_NO_LAYER").is_some();
    // With an old layer, `IfInstalled` would leave one of two parallel tests unvalidated.
    if optional && !is_layer_listed() { Validation::IfInstalled } else { Validation::Required }
}

fn is_layer_listed() -> bool {
    // SAFETY: it is the loader that lockstride uses.
    let layers =
        unsafe { ash::Entry::load().map(|entry| entry.enumerate_instance_layer_properties()) };
    let mut layers = layers.into_iter().flatten().flatten();
    layers.any(|layer| layer.layer_name_as_c_str() == Ok(c"VK_LAYER_KHRONOS_validation"))
}

/// The errors that a driver's validation has reported.
#[derive(Clone, Default)]
pub(crate) struct DriverErrors(Arc<Mutex<Vec<String>>>);

impl DriverErrors {
    /// `desc` with validation on and reporting here.
    ///
    /// `LOCKSTRIDE_TEST_STRICT=1` adds the portable limits and switches optional extensions off.
    pub(crate) fn watch(&self, mut desc: DeviceDesc) -> DeviceDesc {
        if std::env::var_os("LOCKSTRIDE_TEST_STRICT").is_some() {
            let mut limits = Limits::PORTABLE;
            // These two are capabilities more than limits.
            (limits.max_line_width, limits.max_anisotropy) = (8, 16);
            let limits = limits.strictest(&desc.limits.unwrap_or(limits));
            desc = desc.limits(limits).optional_extensions(false);
        }
        let errors = self.clone();
        desc.validation(validation()).on_message(move |level, text| {
            if level == log::Level::Error {
                errors.0.lock().unwrap().push(text.into());
            }
        })
    }

    pub(crate) fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    #[track_caller]
    pub(crate) fn assert_none(&self) {
        let errors = self.take();
        let first = errors[..errors.len().min(3)].join("\n\n");
        assert!(errors.is_empty(), "the driver reported {} errors:\n{first}", errors.len());
    }
}

/// Opens a device, or fails saying what to install.
pub(crate) fn open(backend: Backend, desc: &DeviceDesc) -> Device {
    let device = Device::new(backend, desc).unwrap_or_else(|error| panic!("{error}\n{INSTALL}"));
    drivers::announce(device.adapter());
    device
}

/// Runs `body` on a validated device. A driver error, until the device is gone, fails it.
pub(crate) fn run<T>(
    backend: Backend,
    desc: DeviceDesc,
    body: impl FnOnce(&Device) -> std::result::Result<T, Box<dyn std::error::Error>>,
) -> T {
    let errors = DriverErrors::default();
    let result = body(&open(backend, &errors.watch(desc)));
    errors.assert_none();
    result.unwrap_or_else(|error| panic!("on {backend}: {error}"))
}

/// Runs `body`. On a device that lacks what it `needs`, it must fail with the error that says so.
pub(crate) fn run_needing(backend: Backend, needs: Capabilities, body: fn(&Device) -> Outcome) {
    run(backend, DeviceDesc::default(), |device| {
        if is_defeated_by(device.adapter()) {
            return Ok(());
        }
        let outcome = body(device);
        if device.capabilities().contains(needs) {
            return outcome;
        }
        let error = outcome.expect_err("the device lacks a capability that this needs");
        assert_eq!(error.downcast::<Error>()?.kind(), ErrorKind::Unsupported);
        Ok(())
    });
}

/// Runs the calling test again in a process of its own, with these variables set.
pub(crate) fn with_env(variables: &[(&str, &str)], body: impl FnOnce() -> Outcome) -> Outcome {
    const CHILD: &str = "LOCKSTRIDE_TEST_CHILD";
    if std::env::var_os(CHILD).is_some() {
        return body();
    }
    let test = std::thread::current().name().ok_or("a test's thread has its name")?.to_owned();
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["--exact", "--nocapture", &test]).env(CHILD, "1").envs(variables.iter().copied());
    let output = command.output()?;
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains(" 1 passed"), "{}\n{out}{err}", output.status);
    print!("{out}");
    Ok(())
}

/// Submits `encoder`, and returns the texture's first mip after it.
pub(crate) fn read_texture<T: AnyBitPattern>(
    device: &Device,
    mut encoder: Encoder,
    texture: &Texture,
) -> Result<Vec<T>> {
    let texels = encoder.read_texture(texture)?;
    device.submit(encoder)?;
    texels.wait(device)
}

/// Submits `encoder`, and returns the buffer's elements after it.
pub(crate) fn read_buffer<T: AnyBitPattern>(
    device: &Device,
    mut encoder: Encoder,
    buffer: &Buffer<T>,
) -> Result<Vec<T>> {
    let elements = encoder.read_buffer(buffer)?;
    device.submit(encoder)?;
    elements.wait(device)
}

/// The pixels of an RGBA8 picture, top row first.
#[derive(Clone, PartialEq)]
pub(crate) struct Image {
    pub(crate) size: [u32; 2],
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Image {
    /// Draws into an `Rgba8Unorm` target that starts as opaque black.
    pub(crate) fn draw(
        device: &Device,
        size: [u32; 2],
        draw: impl FnOnce(&mut Pass<'_>) -> Result<()>,
    ) -> Result<Self> {
        let target = device.texture(&TextureDesc::target(Format::Rgba8Unorm, size))?;
        let mut encoder = device.encoder();
        draw(&mut encoder.render(target.clear([0.0, 0.0, 0.0, 1.0]))?)?;
        Ok(Self { size, pixels: read_texture(device, encoder, &target)? })
    }

    /// The picture in which pixel `(x, y)` is `pixel(x, y)`.
    pub(crate) fn from_fn(size: [u32; 2], pixel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        let positions = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y)));
        Self { size, pixels: positions.map(|(x, y)| pixel(x, y)).collect() }
    }

    pub(crate) fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[(y * self.size[0] + x) as usize]
    }

    /// Asserts that every channel is within 1/255 of `expected`.
    #[track_caller]
    pub(crate) fn assert_close(&self, expected: &Self) {
        assert_eq!(self.size, expected.size);
        for (index, (&got, &wanted)) in (0..).zip(self.pixels.iter().zip(&expected.pixels)) {
            let (x, y) = (index % self.size[0], index / self.size[0]);
            assert_result!(close(got, wanted), "pixel ({x}, {y}) is {got:?}, not {wanted:?}");
        }
    }
}

/// Whether every channel is within 1/255.
pub(crate) fn close(a: [u8; 4], b: [u8; 4]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 1)
}

/// Asserts that a call failed with this kind, and that its message has each of `words`.
#[track_caller]
pub(crate) fn assert_fails<T>(result: Result<T>, kind: ErrorKind, words: &[&str]) {
    let Err(error) = result else { panic!("expected a {kind:?} error") };
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is missing from: {error}");
    }
}
