//! What a Vulkan driver sees of pipelines, and what becomes of its answers.

use ash::vk::{self, ObjectType};
use lockstride::*;

use super::driver::{Gpu, script, with_gpus};
use crate::fixtures::stamp::*;
use crate::fixtures::*;
use crate::harness::*;

const GPU: [Gpu; 1] = [Gpu::new(c"Plain", vk::PhysicalDeviceType::DISCRETE_GPU)];

#[test]
fn the_drivers_refusal_reaches_the_thread_that_asked() -> Outcome {
    with_gpus(&GPU, || {
        run(Backend::Vulkan, DeviceDesc::default(), |device| {
            script().pipeline_error = Some(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
            let refused = elsewhere(device, |loader| stamp(loader, 1));
            assert_fails(refused, ErrorKind::OutOfMemory, &["pipeline"]);
            script().pipeline_error = None;
            Ok(assert_stamps(device, &elsewhere(device, |loader| stamp(loader, 1))?, 1)?)
        });
        Ok(())
    })
}

#[test]
fn labels_from_other_threads_reach_the_driver() -> Outcome {
    with_gpus(&GPU, || {
        run(Backend::Vulkan, DeviceDesc::default(), |device| {
            Ok(elsewhere(device, |loader| {
                loader.sampler(&SamplerDesc::NEAREST.label("crisp"))?;
                loader.group(&Tint::new(&loader.buffer(&[RED])?))?;
                stamp(loader, 1).map(drop)
            })?)
        });
        let expected = [
            (ObjectType::SAMPLER, "crisp"),
            (ObjectType::DESCRIPTOR_SET, "Tint"),
            (ObjectType::PIPELINE, "stamp"),
        ];
        assert_eq!(script().names, expected.map(|(kind, name)| (kind, name.to_owned())));
        Ok(())
    })
}

#[test]
fn a_cache_is_made_only_when_asked_for_and_goes_only_to_its_own_build() -> Outcome {
    with_gpus(&GPU, || {
        let start = |desc| {
            let saved =
                run(Backend::Vulkan, desc, |it| Ok(stamp(it, 1).map(|_| it.pipeline_cache())?));
            let mut script = script();
            (saved, std::mem::take(&mut script.caches), std::mem::take(&mut script.cached))
        };
        let (_, caches, cached) = start(DeviceDesc::default());
        assert_eq!((caches, cached), (vec![], vec![false]));
        let (saved, caches, cached) = start(DeviceDesc::default().pipeline_cache([]));
        assert_eq!((caches, cached), (vec![0], vec![true]));

        let warm = DeviceDesc::default().pipeline_cache(saved?);
        assert!(matches!(start(warm.clone()).1[..], [size] if size >= 32));
        script().build = 1;
        assert_eq!(start(warm).1, [0]);
        Ok(())
    })
}
