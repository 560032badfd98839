//! Memory stays within bounds, and comes back.

use std::thread;

use lockstride::*;

use crate::fixtures::*;
use crate::harness::*;
use crate::probe::{Probe, probed};

on_both_backends!(
    a_loader_thread_stages_within_a_budget,
    the_device_thread_stages_within_a_budget,
    small_resources_stage_within_a_budget,
    empty_compressed_textures_stage_nothing_and_are_zeros,
    polls_alone_empty_the_pool,
    the_pool_follows_changing_sizes,
    an_open_encoder_holds_nothing_newer_than_its_last_command,
    a_pass_holds_what_is_made_while_it_is_open,
);

probed!(an_allocation_is_tried_again_after_a_trim, dropped_resources_go_while_uploads_fail);

const MIB: u64 = 1 << 20;

/// No stretch of these words repeats, so a piece in the wrong place shows.
fn words(count: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(7);
    let (block, mut words) = (Vec::from_iter((0..4099).map(|_| random.u32(..))), Vec::new());
    while words.len() < count {
        words.extend_from_slice(&block);
        let end = words.len();
        words[end - 1] = end as u32;
    }
    words.truncate(count);
    words
}

fn assert_within_budget(loader: &Loader) {
    let Memory { staged_bytes, pooled_bytes, .. } = loader.memory();
    assert!(staged_bytes + pooled_bytes <= 128 * MIB, "{:?}", loader.memory());
}

/// Textures that are cut into pieces by rows, by layers and by slices, and a buffer of an odd size.
fn load(loader: &Loader, data: &[u32]) -> Result<(Vec<Texture>, Buffer<u8>)> {
    let plain = |size| TextureDesc::sampled(Format::R32Uint, size);
    let shapes = [plain([2000, 3001]), plain([700, 900]).array(9), plain([250, 250]).volume(90)];
    let mut textures = Vec::new();
    for desc in shapes.iter().cycle().take(6).chain([&plain([1500, 1500]).cube()]) {
        let texels = desc.size.iter().product::<u32>() as usize;
        textures.push(loader.texture_with(desc, &data[..texels])?);
        assert_within_budget(loader);
    }
    let buffer = loader.buffer(&bytemuck::cast_slice(data)[..20_000_003])?;
    assert_within_budget(loader);
    Ok((textures, buffer))
}

fn assert_loaded(device: &Device, data: &[u32], loaded: (Vec<Texture>, Buffer<u8>)) -> Outcome {
    let (bytes, (textures, buffer)) = (bytemuck::cast_slice::<_, u8>(data), loaded);
    for texture in textures {
        let got = read_texture::<u8>(device, device.encoder(), &texture)?;
        assert_result!(bytes.starts_with(&got), "{texture:?}");
    }
    assert_result!(bytes.starts_with(&read_buffer(device, device.encoder(), &buffer)?));
    assert_eq!(device.memory().staged_bytes, 0);
    Ok(())
}

fn a_loader_thread_stages_within_a_budget(device: &Device) -> Outcome {
    let (loader, data) = (device.loader(), words(6 * 1500 * 1500));
    // The device's thread is blocked all the while, and can submit nothing.
    let loaded = thread::scope(|scope| scope.spawn(|| load(&loader, &data)).join().unwrap())?;
    assert_loaded(device, &data, loaded)
}

fn the_device_thread_stages_within_a_budget(device: &Device) -> Outcome {
    let data = words(6 * 1500 * 1500);
    assert_loaded(device, &data, load(device, &data)?)
}

fn small_resources_stage_within_a_budget(device: &Device) -> Outcome {
    let (loader, desc) = (device.loader(), TextureDesc::sampled(Format::R8Unorm, [500, 500]));
    let load = || -> Result<Vec<Texture>> {
        let shaded = |n: u32| loader.texture_with(&desc.mips(2), &vec![n as u8; 500 * 500]);
        (0..600).map(|n| shaded(n).inspect(|_| assert_within_budget(&loader))).collect()
    };
    let textures = thread::scope(|scope| scope.spawn(load).join().unwrap())?;
    for n in [1, 300, 599] {
        let generated = read_texture::<u8>(device, device.encoder(), &textures[n].mip(1)?)?;
        assert_result!(generated.iter().all(|&texel| texel == n as u8), "texture {n}");
    }
    Ok(())
}

/// Only a GPU with memory of its own, such as `amd-new`, can tell. The figures are the process's.
#[test]
#[cfg(feature = "vk")]
fn staging_takes_no_video_memory() -> Outcome {
    use ash::vk as raw;
    with_env(&[], || {
        let device = open(Backend::Vulkan, &DeviceDesc::default().validation(Validation::Off));
        if device.adapter().kind != AdapterKind::Discrete {
            return Ok(());
        }
        let vk::interop::RawDevice { instance, physical_device, .. } =
            vk::interop::raw_device(&device)?;
        let video_bytes = || -> u64 {
            let mut budget = raw::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
            let mut query = raw::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
            // SAFETY: the device keeps its instance alive, and every desktop driver has budgets.
            unsafe { instance.get_physical_device_memory_properties2(physical_device, &mut query) };
            let heaps = query.memory_properties.memory_heaps;
            let is_local =
                |heap: &raw::MemoryHeap| heap.flags.contains(raw::MemoryHeapFlags::DEVICE_LOCAL);
            heaps
                .iter()
                .zip(budget.heap_usage)
                .filter(|(heap, _)| is_local(heap))
                .map(|(_, used)| used)
                .sum()
        };
        let (data, before) = (vec![1_u8; 48 << 20], video_bytes());
        let (buffer, mut encoder) = (device.buffer(&data)?, device.encoder());
        encoder.write_buffer(&buffer, &data)?;
        assert!(device.memory().staged_bytes >= 48 * MIB);
        let taken = video_bytes() - before;
        assert!((48 * MIB..56 * MIB).contains(&taken), "{taken} bytes");
        Ok(())
    })
}

fn empty_compressed_textures_stage_nothing_and_are_zeros(device: &Device) -> Outcome {
    let bc7 = |size| TextureDesc::sampled(Format::Bc7Unorm, size);
    let small = TextureDesc::sampled(Format::Bc1Unorm, [8, 8]).cube().all_mips();
    if device.format_support(small.format).is_empty() {
        assert_fails(device.texture(&small), ErrorKind::Format, &["Bc1Unorm"]);
        return Ok(());
    }
    for desc in [bc7([2048, 1540]).all_mips(), bc7([512, 512]).array(11).mips(2), small] {
        // The second is likely to get the memory that the first has spoiled.
        for elsewhere in [false, true, false] {
            let loader = device.loader();
            let texture = match elsewhere {
                true => thread::spawn(move || loader.texture(&desc)).join().unwrap()?,
                false => loader.texture(&desc)?,
            };
            assert_eq!(device.memory().staged_bytes, 0);
            for mip in 0..desc.mips {
                let (mut encoder, region) = (device.encoder(), texture.region(mip));
                let before = encoder.read_region::<u8>(&texture, region)?;
                device.submit(encoder)?;
                let (before, mut encoder) = (before.wait(device)?, device.encoder());
                assert_result!(before == vec![0; before.len()], "mip {mip} of {texture:?}");
                encoder.write_region(&texture, region, &vec![0xA5_u8; before.len()])?;
                device.submit(encoder)?;
            }
            drop(texture);
            device.wait()?;
        }
    }
    Ok(())
}

fn polls_alone_empty_the_pool(device: &Device) -> Outcome {
    device.encoder().transient(&[0_u8; 1000])?;
    assert_ne!(device.memory().pooled_bytes, 0);
    (0..100).try_for_each(|_| device.poll())?;
    assert_eq!(device.memory().pooled_bytes, 0);
    Ok(())
}

fn the_pool_follows_changing_sizes(device: &Device) -> Outcome {
    let data = vec![0_u8; 20 << 20];
    for size in [4, 5, 6, 7, 8, 10, 12, 14, 16, 20] {
        device.encoder().transient(&data[..size << 20])?;
        assert!(device.memory().pooled_bytes <= (32 + 20) * MIB, "{:?}", device.memory());
    }
    Ok(())
}

fn an_open_encoder_holds_nothing_newer_than_its_last_command(device: &Device) -> Outcome {
    let (used, mut open, _empty) =
        (device.buffer(&[7_u8; 16])?, device.encoder(), device.encoder());
    open.render(row_target(device)?.keep())?;
    let readback = open.read_buffer(&used)?;
    drop(used);
    device.wait()?;
    let held = device.memory().bytes;
    for _ in 0..3 {
        drop((device.buffer(&[0_u8; 1024])?, rgba8_target(device, [4, 4])?));
        device.wait()?;
        assert_eq!(device.memory().bytes, held);
    }
    device.submit(open)?;
    assert_result_eq!(readback.wait(device)?, [7; 16]);
    device.wait()?;
    assert_eq!(device.memory().bytes, 0, "an encoder with no command holds nothing");
    Ok(())
}

fn a_pass_holds_what_is_made_while_it_is_open(device: &Device) -> Outcome {
    let (plot, row) = (device.pipeline(Plot, &row_desc())?, row_target(device)?);
    let mut encoder = device.encoder();
    let mut pass = encoder.render(row.keep())?;
    pass.bind(&plot)?.draw(&device.buffer(&numbers([5]))?)?;
    device.wait()?;
    assert_eq!(device.memory().waiting_bytes, 16, "while the pass is open");
    pass.bind(&plot)?.draw(&device.buffer(&numbers([6]))?)?;
    drop(pass);
    device.wait()?;
    assert_eq!(device.memory().waiting_bytes, 32, "after it has ended");
    assert_result_eq!(read_texture::<u32>(device, encoder, &row)?[0], 6);
    Ok(())
}

fn an_allocation_is_tried_again_after_a_trim(device: Device, probe: &Probe) -> Outcome {
    let allocations: [fn(&Device) -> Result<()>; 3] = [
        |device| device.buffer(BufferDesc::<u8>::zeroed(1 << 16)).map(drop),
        |device| row_target(device).map(drop),
        |device| device.encoder().read_buffer(&device.buffer(&[0_u8; 0])?).map(drop),
    ];
    probe.state().trim_helps = true;
    for (allocate, turn) in allocations.into_iter().zip([0, 0, 1]) {
        device.encoder().transient(&vec![0_u8; 1 << 20])?;
        assert!(device.memory().pooled_bytes >= MIB);
        probe.state().fault = Some((turn, ErrorKind::OutOfMemory));
        allocate(&device)?;
        assert!(probe.state().failed.take().is_some() && device.memory().pooled_bytes < MIB);
    }
    Ok(())
}

fn dropped_resources_go_while_uploads_fail(device: Device, probe: &Probe) -> Outcome {
    let desc = TextureDesc::sampled(Format::R8Uint, [4, 4]);
    let kept = device.texture_with(&desc, &[3_u8; 16])?;
    drop((device.texture_with(&desc, &[4_u8; 16])?, device.buffer(&vec![5_u8; 100_001])?));
    probe.state().fault = Some((0, ErrorKind::OutOfMemory));
    assert_fails(device.poll(), ErrorKind::OutOfMemory, &[]);
    assert_eq!(device.memory().bytes, 16);
    assert!(device.memory().staged_bytes < 100_001, "{:?}", device.memory());
    assert_result_eq!(read_texture::<u8>(&device, device.encoder(), &kept)?, [3; 16]);
    Ok(())
}
