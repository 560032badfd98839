//! The binary of a crate with no shader compiler, which `tests/compile/precompiled.rs` builds.

mod programs;

use ::gfx::{self, Backend, Device, runtime};
use programs::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for backend in [Backend::Gl, Backend::Vulkan] {
        let device = Device::headless(backend)?;
        let loaded = runtime::load::<format3::Paint>(include_str!("paint.3.lockstride"))?;
        let pixels = [paint(&device, format2::Paint)?, paint(&device, format3::Paint)?, paint(&device, loaded)?];
        let sums = [sum(&device, format2::Sum)?, sum(&device, format3::Sum)?];
        if std::env::var_os("LOCKSTRIDE_TEST_NO_PIXELS").is_none() {
            assert_eq!(pixels, [PAINTED; 3]);
            assert_eq!(sums, [SUMS; 2]);
        }
        println!("{backend} drew and summed");
    }
    Ok(())
}
