//! Choosing between GPUs, and working round one's driver.

use ash::vk::PhysicalDeviceType as Kind;
use lockstride::*;

use super::driver::{Gpu, script, with_gpus};
use crate::fixtures::assert_usable;
use crate::harness::{Outcome, run};

#[test]
fn power_and_name_choose_the_gpu_even_between_twins() -> Outcome {
    let twin = Gpu::new(c"Big", Kind::DISCRETE_GPU);
    with_gpus(&[Gpu::new(c"Big Brother", Kind::INTEGRATED_GPU), twin, twin], || {
        let listed = Backend::Vulkan.adapters()?;
        assert_eq!(
            Vec::from_iter(listed.iter().map(|a| &*a.name)),
            ["Big", "Big #2", "Big Brother"]
        );
        let opened = |desc| run(Backend::Auto, desc, |_| Ok(script().opened));
        let any = DeviceDesc::default;
        let first = opened(any());
        let second = opened(any().adapter("Big #2"));
        assert!(matches!([first, second], [Some(1), Some(2)] | [Some(2), Some(1)]));
        assert_eq!(opened(any().low_power(true)), Some(0));
        assert_eq!(opened(any().low_power(true).adapter("big")), first);
        Ok(())
    })
}

#[test]
fn old_intel_drivers_on_windows_go_without_robustness2() -> Outcome {
    with_gpus(&[Gpu::new(c"Iris", Kind::INTEGRATED_GPU)], || {
        for (kind, [high, low], is_used) in [
            (Kind::INTEGRATED_GPU, [100, 9955], false),
            (Kind::INTEGRATED_GPU, [101, 2114], false),
            (Kind::INTEGRATED_GPU, [101, 2115], true),
            (Kind::DISCRETE_GPU, [101, 1736], true),
        ] {
            script().gpus[0] = Gpu { intel: Some(high << 14 | low), ..Gpu::new(c"Iris", kind) };
            run(Backend::Vulkan, DeviceDesc::default(), |device| {
                let has = device.capabilities().contains(Capabilities::INDEXED_INDIRECT);
                assert_eq!(has, is_used, "on {high}.{low}");
                Ok(assert_usable(device)?)
            });
        }
        Ok(())
    })
}
