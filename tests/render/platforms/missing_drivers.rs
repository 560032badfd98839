//! Machines that lack an API, made with the variables of Linux's two loaders.

use lockstride::*;

use crate::common;
use crate::examples::triangle::Triangle;
use crate::harness::{self, Outcome, assert_fails};

const NO_VULKAN: [(&str, &str); 2] =
    [("VK_ICD_FILENAMES", "no-such-driver.json"), ("VK_DRIVER_FILES", "no-such-driver.json")];
const NO_GL: [(&str, &str); 1] = [("__EGL_VENDOR_LIBRARY_FILENAMES", "no-such-driver.json")];

/// Asserts that the default choice of backend opens `api`, and draws.
fn assert_falls_to(api: Api) -> Outcome {
    assert!(Backend::Auto.adapters()?.iter().all(|adapter| adapter.api == api));
    harness::run(Backend::Auto, DeviceDesc::default(), |device| {
        assert_eq!(device.adapter().api, api);
        let pixels = common::render::<Triangle>(device, &(), [8, 8], [0.0])?;
        assert_result!(harness::close(pixels[0], [128, 255, 51, 255]) && pixels[36] != pixels[0]);
        Ok(())
    });
    Ok(())
}

#[test]
fn no_usable_driver_says_what_was_tried_and_why() -> Outcome {
    harness::with_env(&[&NO_VULKAN[..], &NO_GL].concat(), || {
        let error = Device::headless(Backend::Auto).expect_err("there is no driver");
        assert_eq!(error.kind(), ErrorKind::NoDriver);
        for api in ["Vulkan: ", "OpenGL: "] {
            let text = error.to_string();
            let why = text.lines().find_map(|line| line.trim().strip_prefix(api));
            assert!(why.is_some_and(|why| why.len() > 10), "{text}");
        }
        assert_fails(Backend::Auto.adapters(), ErrorKind::NoDriver, &["Vulkan", "OpenGL"]);
        Ok(())
    })
}

#[test]
fn a_machine_with_only_opengl_works() -> Outcome {
    harness::with_env(&NO_VULKAN, || {
        assert_fails(Device::headless(Backend::Vulkan), ErrorKind::NoDriver, &["Vulkan"]);
        assert_falls_to(Api::Gl)
    })
}

#[test]
fn a_machine_with_only_vulkan_works() -> Outcome {
    harness::with_env(&NO_GL, || {
        assert_fails(Device::headless(Backend::Gl), ErrorKind::NoDriver, &["OpenGL"]);
        assert_falls_to(Api::Vulkan)
    })
}
