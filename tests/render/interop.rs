//! Sharing a device with real glow and ash calls.

use ash::vk;
use glow::HasContext;
use lockstride::gl::interop as gl_interop;
use lockstride::vk::interop as vk_interop;
use lockstride::*;

use crate::common::{self, Example};
use crate::examples::triangle::Triangle;
use crate::harness::{DriverErrors, Outcome, assert_fails, open, read_buffer, read_texture, run};

const SIZE: [u32; 2] = [16, 16];
const GREEN: [u8; 4] = [0, 255, 0, 255];

fn target_desc() -> TextureDesc<'static> {
    TextureDesc::target(Format::Rgba8Unorm, SIZE)
}

fn triangle(device: &Device) -> common::Result<Vec<[u8; 4]>> {
    let pixels = common::render::<Triangle>(device, &(), SIZE, [0.0])?;
    assert_result!(pixels[0] != pixels[8 * 16 + 8], "the triangle shows");
    Ok(pixels)
}

/// Draws the triangle before and after `between`, and asserts that nothing changed.
fn assert_survives(device: &Device, between: impl FnOnce(&mut Encoder) -> Result<()>) -> Outcome {
    let (target, mut encoder) = (device.texture(&target_desc())?, device.encoder());
    let mut scene = Triangle::new(device, target.formats(), &())?;
    scene.draw(device, &mut encoder, &target, 1.0)?;
    between(&mut encoder)?;
    scene.draw(device, &mut encoder, &target, 0.0)?;
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &target)?, triangle(device)?);
    Ok(())
}

fn paint_green(device: &Device, target: &Texture) -> Result<()> {
    let mut encoder = device.encoder();
    encoder.render(target.clear([0.0, 1.0, 0.0, 1.0]))?;
    device.submit(encoder).map(drop)
}

fn wreck_state(gl: &glow::Context) {
    // SAFETY: the context is current, and these calls take no pointers.
    unsafe {
        gl.use_program(None);
        gl.bind_vertex_array(None);
        gl.color_mask(false, false, false, false);
        gl.enable(glow::RASTERIZER_DISCARD);
        gl.enable(glow::CULL_FACE);
        gl.cull_face(glow::FRONT_AND_BACK);
        gl.enable(glow::BLEND);
        gl.blend_func(glow::ZERO, glow::ZERO);
        gl.pixel_store_i32(glow::PACK_ROW_LENGTH, 3);
        gl.scissor(0, 0, 1, 1);
    }
}

fn gl_pixels(gl: &glow::Context, texture: glow::Texture) -> Vec<[u8; 4]> {
    let mut pixels = vec![[0; 4]; 16 * 16];
    let into = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
    // SAFETY: the context is current, and there is room for the whole texture.
    unsafe {
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        gl.get_tex_image(glow::TEXTURE_2D, 0, glow::RGBA, glow::UNSIGNED_BYTE, into);
    }
    pixels
}

#[test]
fn gl_handles_name_the_resources() {
    run(Backend::Gl, DeviceDesc::default(), |device| {
        let (buffer, target) =
            (device.buffer(&[1u8, 2, 3, 4])?.slice(2..)?, device.texture(&target_desc())?);
        paint_green(device, &target)?;
        let (raw, texture) = (gl_interop::raw_buffer(&buffer)?, gl_interop::raw_texture(&target)?);
        let mut bytes = [0; 2];
        // SAFETY: the context is current, and the buffer has these bytes.
        gl_interop::with_context(device, |gl| unsafe {
            gl.bind_buffer(glow::COPY_READ_BUFFER, Some(raw));
            gl.get_buffer_sub_data(glow::COPY_READ_BUFFER, buffer.byte_offset() as i32, &mut bytes);
            assert_result_eq!(gl_pixels(gl, texture), [GREEN; 256]);
        })?;
        assert_result_eq!(bytes, [3, 4]);
        assert_fails(vk_interop::raw_buffer(&buffer), ErrorKind::Foreign, &["Vulkan"]);
        assert_fails(vk_interop::raw_device(device), ErrorKind::Foreign, &["Vulkan"]);
        Ok(())
    });
}

#[test]
fn gl_state_is_right_after_raw_calls() {
    run(Backend::Gl, DeviceDesc::default(), |device| {
        let before = triangle(device)?;
        gl_interop::with_context(device, wreck_state)?;
        assert_result_eq!(triangle(device)?, before);
        // SAFETY: the calls only change state.
        assert_survives(device, |encoder| unsafe { gl_interop::raw_commands(encoder, wreck_state) })
    });
}

#[test]
fn gl_owner_keeps_a_wrapped_texture() {
    run(Backend::Gl, DeviceDesc::default(), |device| {
        // SAFETY: the context is current.
        let raw = gl_interop::with_context(device, |gl| unsafe {
            gl.create_named_texture(glow::TEXTURE_2D)
                .inspect(|&raw| gl.texture_storage_2d(raw, 1, glow::RGBA8, 16, 16))
        })??;
        // SAFETY: the texture is as described, and lives as long as the context.
        paint_green(device, &unsafe { gl_interop::wrap_texture(device, raw, &target_desc()) }?)?;
        device.wait()?;
        assert_eq!(device.memory().objects, 0);
        assert_result_eq!(gl_interop::with_context(device, |gl| gl_pixels(gl, raw))?, [GREEN; 256]);
        Ok(())
    });
}

#[test]
fn gl_adopts_a_context_and_leaves_it_alive() -> Outcome {
    let expected = run(Backend::Gl, DeviceDesc::default(), triangle);
    let context = std::rc::Rc::new(crate::examples::glow_context::Context::new()?);
    // SAFETY: the context is current for every call, and outlives the device.
    unsafe {
        let gl = glow::Context::from_loader_function_cstr(|name| context.function(name));

        let held = context.clone();
        let make_current =
            move || held.make_current().map_err(|e| Error::new(ErrorKind::Driver, e));
        let device = gl_interop::adopt_context(
            make_current,
            |name| context.function(name),
            &DeviceDesc::default(),
        )?;
        for _ in 0..2 {
            wreck_state(&gl);
            assert_result_eq!(triangle(&device)?, expected);
        }
        let survivor = device.buffer(&[0u8; 16])?;
        let name = gl_interop::raw_buffer(&survivor)?;
        drop(device);
        assert!(!gl.is_buffer(name), "the device deletes what it made");
        assert!(gl.is_buffer(gl.create_named_buffer()?));
        assert_eq!(gl.get_error(), glow::NO_ERROR);
    }
    Ok(())
}

/// Records a raw copy of a whole target, which is in `layout` before and after.
fn vk_read(device: &Device, image: vk::Image, layout: vk::ImageLayout) -> Result<Vec<[u8; 4]>> {
    let (pixels, mut encoder) = (device.buffer(BufferDesc::zeroed(256))?, device.encoder());
    let (buffer, source) =
        (vk_interop::raw_buffer(&pixels)?, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
    let layers = vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .layer_count(1);
    let copy = vk::BufferImageCopy::default().image_subresource(layers).image_extent(EXTENT);
    // SAFETY: the image returns to its layout, and everything outlives the wait below.
    unsafe {
        vk_interop::raw_commands(&mut encoder, move |raw, commands| {
            vk_transition(raw, commands, image, layout, source);
            raw.cmd_copy_image_to_buffer(commands, image, source, buffer, &[copy]);
            vk_transition(raw, commands, image, source, layout);
        })?;
    }
    read_buffer(device, encoder, &pixels)
}

const EXTENT: vk::Extent3D = vk::Extent3D { width: 16, height: 16, depth: 1 };

unsafe fn vk_transition(
    raw: &ash::Device,
    commands: vk::CommandBuffer,
    image: vk::Image,
    from: vk::ImageLayout,
    to: vk::ImageLayout,
) {
    let range = vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(1)
        .layer_count(1);
    let barrier = [vk::ImageMemoryBarrier2::default()
        .image(image)
        .subresource_range(range)
        .old_layout(from)
        .new_layout(to)
        .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
        .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
    // SAFETY: the caller is recording, and the image is in `from`.
    unsafe {
        raw.cmd_pipeline_barrier2(
            commands,
            &vk::DependencyInfo::default().image_memory_barriers(&barrier),
        )
    }
}

#[test]
fn vk_handles_name_the_resources() {
    run(Backend::Vulkan, DeviceDesc::default(), |device| {
        let target = device.texture(&target_desc().also(Usage::SAMPLED))?;
        paint_green(device, &target)?;
        let raw = vk_interop::raw_texture(&target)?;
        assert_result_eq!(vk_read(device, raw.image, raw.layout)?, [GREEN; 256]);
        assert_fails(gl_interop::raw_texture(&target), ErrorKind::Foreign, &["OpenGL"]);
        Ok(())
    });
}

#[test]
fn vk_state_is_right_after_raw_calls() {
    let wreck = |raw: &ash::Device, commands| {
        let speck = vk::Viewport::default().width(1.0).height(1.0);
        // SAFETY: the command buffer is recording.
        unsafe {
            raw.cmd_set_viewport(commands, 0, &[speck]);
            raw.cmd_set_scissor(commands, 0, &[vk::Rect2D::default()]);
        }
    };
    run(Backend::Vulkan, DeviceDesc::default(), |device| {
        // SAFETY: the commands only change dynamic state.
        assert_survives(device, |encoder| unsafe { vk_interop::raw_commands(encoder, wreck) })
    });
}

#[test]
fn vk_owner_keeps_a_wrapped_texture() {
    run(Backend::Vulkan, DeviceDesc::default(), |device| {
        use vk::ImageUsageFlags as Usage;
        let (raw, layout) =
            (vk_interop::raw_device(device)?.device, vk_interop::resting_layout(&target_desc()));
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(vk::Format::R8G8B8A8_UNORM)
            .extent(EXTENT)
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        // SAFETY: the image is as described and in its layout, and is destroyed after the last wait.
        unsafe {
            let image = raw.create_image(&info, None)?;
            let needs = raw.get_image_memory_requirements(image);
            let memory = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            let memory = raw.allocate_memory(
                &memory.memory_type_index(needs.memory_type_bits.trailing_zeros()),
                None,
            )?;
            raw.bind_image_memory(image, memory, 0)?;
            let mut encoder = device.encoder();
            vk_interop::raw_commands(&mut encoder, move |raw, commands| {
                vk_transition(raw, commands, image, vk::ImageLayout::UNDEFINED, layout);
            })?;
            device.submit(encoder)?;

            paint_green(device, &vk_interop::wrap_texture(device, image, &target_desc())?)?;
            device.wait()?;
            assert_eq!(device.memory().objects, 0);
            assert_result_eq!(vk_read(device, image, layout)?, [GREEN; 256]);
            raw.destroy_image(image, None);
            raw.free_memory(memory, None);
        }
        Ok(())
    });
}

#[test]
fn vk_adopts_a_device_and_leaves_it_alive() -> Outcome {
    // The logical device is made with raw ash, on a validated instance.
    let errors = DriverErrors::default();
    let host = open(Backend::Vulkan, &errors.watch(DeviceDesc::default()));
    let mut raw = vk_interop::raw_device(&host)?;
    let mut v12 = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
    let mut v13 = vk::PhysicalDeviceVulkan13Features::default()
        .dynamic_rendering(true)
        .synchronization2(true)
        .maintenance4(true)
        .robust_image_access(true)
        .shader_demote_to_helper_invocation(true)
        .shader_terminate_invocation(true);
    let queues = [vk::DeviceQueueCreateInfo::default()
        .queue_family_index(raw.queue_family)
        .queue_priorities(&[1.0])];
    // SAFETY: the device has the features that adoption needs, and outlives the adopter.
    unsafe {
        let features = raw.instance.get_physical_device_features(raw.physical_device);
        let info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features);
        raw.device = raw.instance.create_device(
            raw.physical_device,
            &info.push_next(&mut v12).push_next(&mut v13),
            None,
        )?;
        raw.queue = raw.device.get_device_queue(raw.queue_family, 0);

        let device = vk_interop::adopt_device(raw.clone(), features, &DeviceDesc::default())?;
        assert_result_eq!(triangle(&device)?, triangle(&host)?);
        let _survivor = device.buffer(&[0u8; 16])?;
        drop(device);
        // The validation layer reports anything that is left, or destroyed twice.
        raw.device.destroy_device(None);
    }
    errors.assert_none();
    Ok(())
}
