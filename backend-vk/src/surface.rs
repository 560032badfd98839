//! Windows and their swapchains.
//!
//! Acquiring and presenting each submit one barrier of their own, so a frame's image is an ordinary
//! target to the encoders in between.

use std::sync::Arc;

use ash::{khr, vk};
use lockstride_core::driver::{self, Object, Surfaces, Window};
use lockstride_core::{Error, ErrorKind, Format, Result, SurfaceDesc, TextureDesc};

use crate::convert::{self, During};
use crate::driver::Driver;
use crate::gpu::{Gpu, Owner};
use crate::instance::Instance;
use crate::recorder::command_buffers;
use crate::texture::{Image, Memory};
use crate::transfer::image_barrier;

const FRAMES_IN_FLIGHT: usize = 2;
/// A hidden window may never free an image. After this long the frame is skipped.
const ACQUIRE_TIMEOUT_NS: u64 = 1_000_000_000;
const DRAWING: vk::PipelineStageFlags2 = vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT;
const EVERYTHING: vk::PipelineStageFlags2 = vk::PipelineStageFlags2::ALL_COMMANDS;

pub(crate) struct Surface {
    raw: vk::SurfaceKHR,
    calls: khr::surface::Instance,
    _instance: Arc<Instance>,
    pub(crate) window: Window,
}

impl Surface {
    pub(crate) fn new(instance: &Arc<Instance>, window: Window) -> Result<Self> {
        let lost = |error| Error::new(ErrorKind::SurfaceLost, error);
        let (display, handle) = (
            window.display_handle().map_err(lost)?.as_raw(),
            window.window_handle().map_err(lost)?.as_raw(),
        );
        // SAFETY: the surface keeps the window and the instance alive.
        let raw = unsafe {
            ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None)
        }
        .during("creating a surface")?;
        let calls = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { raw, calls, _instance: instance.clone(), window })
    }

    pub(crate) fn is_reached_from(&self, physical: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: both come from one instance.
        unsafe {
            self.calls.get_physical_device_surface_support(physical, family, self.raw) == Ok(true)
        }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: each swapchain keeps it alive, and is gone.
        unsafe { self.calls.destroy_surface(self.raw, None) }
    }
}

/// A `VkSwapchainKHR`. Its images keep it alive.
struct Chain {
    raw: vk::SwapchainKHR,
    calls: khr::swapchain::Device,
    /// For each image: signalled when it is drawn. Presenting may wait on it until the image is
    /// acquired again, so it cannot belong to a frame in flight.
    drawn: Vec<Owner<vk::Semaphore>>,
    _gpu: Arc<Gpu>,
    _surface: Arc<Surface>,
}

impl Drop for Chain {
    fn drop(&mut self) {
        // SAFETY: the queue was idle when it was replaced or dropped, and it is unused since.
        unsafe { self.calls.destroy_swapchain(self.raw, None) }
    }
}

struct Configured {
    chain: Arc<Chain>,
    /// For each image: into and out of the attachment layout.
    transitions: Vec<vk::CommandBuffer>,
    _pool: Owner<vk::CommandPool>,
    /// Each is signalled when its image is free, and when its frame is done.
    frames: Vec<(Owner<vk::Semaphore>, Owner<vk::Fence>)>,
    frame: usize,
    outdated: bool,
}

struct Swapchain {
    configured: Option<Configured>,
    surface: Arc<Surface>,
    gpu: Arc<Gpu>,
}

// SAFETY: the swapchain stays on the device's thread, which alone uses the queue.
unsafe impl Surfaces for Driver {
    fn create_swapchain(&mut self, window: Window) -> Result<Box<dyn driver::Swapchain>> {
        let (gpu, refuse) = (self.gpu.clone(), |why| Err(Error::new(ErrorKind::Unsupported, why)));
        let Some(display) = self.display else {
            return refuse("a headless device cannot present: open it with `Device::windowed`");
        };
        display.check(&window)?;
        let surface = Arc::new(Surface::new(&gpu.instance, window)?);
        if !surface.is_reached_from(gpu.physical.raw, gpu.family) {
            return refuse("this device cannot present to that window");
        }
        Ok(Box::new(Swapchain { configured: None, surface, gpu }))
    }
}

// SAFETY: an image is drawn only after its semaphore, and presented only after its drawing.
unsafe impl driver::Swapchain for Swapchain {
    fn format(&self, srgb: bool) -> Result<Format> {
        // SAFETY: both come from one instance.
        let offered = unsafe {
            self.surface
                .calls
                .get_physical_device_surface_formats(self.gpu.physical.raw, self.surface.raw)
        };
        let offered = offered.during("listing surface formats")?;
        let wanted = if srgb {
            [Format::Bgra8Srgb, Format::Rgba8Srgb]
        } else {
            [Format::Bgra8Unorm, Format::Rgba8Unorm]
        };
        let is_offered = |&format: &Format| {
            offered.contains(&vk::SurfaceFormatKHR::default().format(convert::format(format)))
        };
        let missing = || {
            Error::new(ErrorKind::Unsupported, format_args!("the window has none of {wanted:?}"))
        };
        wanted.into_iter().find(is_offered).ok_or_else(missing)
    }

    unsafe fn configure(&mut self, desc: &SurfaceDesc) -> Result<([u32; 2], Vec<Object>)> {
        let (gpu, format) = (&self.gpu, self.format(desc.srgb)?);
        // SAFETY: once the queue is idle nothing uses the old chain, and the new one is what the
        // surface allows.
        unsafe {
            gpu.queue_wait_idle(*gpu.queue.lock()).during("vkQueueWaitIdle")?;
            let info = self.describe(desc, format)?;
            let size = [info.image_extent.width, info.image_extent.height];
            if size.contains(&0) {
                return Ok((size, Vec::new()));
            }
            // The old chain is retired even if this fails.
            let old = self.configured.take();
            let info = info
                .old_swapchain(old.as_ref().map_or(vk::SwapchainKHR::null(), |old| old.chain.raw));
            let calls = khr::swapchain::Device::new(&gpu.instance.raw, gpu);
            let raw = calls.create_swapchain(&info, None).during("vkCreateSwapchainKHR")?;
            let mut chain = Chain {
                raw,
                calls,
                drawn: Vec::new(),
                _gpu: gpu.clone(),
                _surface: self.surface.clone(),
            };
            let images = chain.calls.get_swapchain_images(raw).during("vkGetSwapchainImagesKHR")?;
            chain.drawn = images.iter().map(|_| semaphore(gpu)).collect::<Result<_>>()?;
            let chain = Arc::new(chain);

            let (_pool, transitions) = record_transitions(gpu, &images)?;
            let frames = (0..FRAMES_IN_FLIGHT).map(|_| {
                let info = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
                Ok((
                    semaphore(gpu)?,
                    Owner::new(gpu, gpu.create_fence(&info, None).during("vkCreateFence")?),
                ))
            });
            let frames = frames.collect::<Result<_>>()?;
            self.configured = Some(Configured {
                chain: chain.clone(),
                transitions,
                _pool,
                frames,
                frame: 0,
                outdated: false,
            });
            let desc = TextureDesc::target(format, size);
            let texture = |image| {
                Image::new(gpu, image, &desc, Memory::Borrowed(chain.clone())).into_object()
            };
            Ok((size, images.into_iter().map(texture).collect::<Result<_>>()?))
        }
    }

    unsafe fn acquire(&mut self) -> Result<Option<usize>> {
        let Some(this) = self.configured.as_mut().filter(|this| !this.outdated) else {
            return Ok(None);
        };
        this.frame = (this.frame + 1) % FRAMES_IN_FLIGHT;
        let (gpu, (free, done)) = (&self.gpu, &this.frames[this.frame]);
        // SAFETY: after its fence, the frame's semaphore is unsignalled and nothing waits on it.
        unsafe {
            gpu.wait_for_fences(&[done.raw], true, u64::MAX).during("vkWaitForFences")?;
            let image = match this.chain.calls.acquire_next_image(
                this.chain.raw,
                ACQUIRE_TIMEOUT_NS,
                free.raw,
                vk::Fence::null(),
            ) {
                Err(
                    vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::TIMEOUT | vk::Result::NOT_READY,
                ) => return Ok(None),
                acquired => {
                    let (image, suboptimal) = acquired.during("vkAcquireNextImageKHR")?;
                    this.outdated = suboptimal;
                    image as usize
                }
            };
            let wait = [vk::SemaphoreSubmitInfo::default().semaphore(free.raw).stage_mask(DRAWING)];
            submit(
                gpu,
                this.transitions[2 * image],
                vk::SubmitInfo2::default().wait_semaphore_infos(&wait),
                vk::Fence::null(),
            )?;
            Ok(Some(image))
        }
    }

    unsafe fn present(&mut self, image: usize) -> Result<()> {
        let (gpu, this) = (&self.gpu, self.configured.as_mut().expect("an image is acquired"));
        let (drawn, done) = ([this.chain.drawn[image].raw], this.frames[this.frame].1.raw);
        let signal =
            [vk::SemaphoreSubmitInfo::default().semaphore(drawn[0]).stage_mask(EVERYTHING)];
        let (chains, images) = ([this.chain.raw], [image as u32]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&drawn)
            .swapchains(&chains)
            .image_indices(&images);
        // SAFETY: the image is acquired. After a failure the core configures again.
        unsafe {
            gpu.reset_fences(&[done]).during("vkResetFences")?;
            submit(
                gpu,
                this.transitions[2 * image + 1],
                vk::SubmitInfo2::default().signal_semaphore_infos(&signal),
                done,
            )?;
            this.outdated |= match this.chain.calls.queue_present(*gpu.queue.lock(), &info) {
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => true,
                presented => presented.during("vkQueuePresentKHR")?,
            };
        }
        Ok(())
    }
}

impl Swapchain {
    fn describe(
        &self,
        desc: &SurfaceDesc,
        format: Format,
    ) -> Result<vk::SwapchainCreateInfoKHR<'static>> {
        let (Surface { raw, calls, .. }, physical) = (&*self.surface, self.gpu.physical.raw);
        // SAFETY: both come from one instance.
        let (allowed, modes) = unsafe {
            let allowed = calls
                .get_physical_device_surface_capabilities(physical, *raw)
                .during("querying the surface")?;
            (
                allowed,
                calls
                    .get_physical_device_surface_present_modes(physical, *raw)
                    .during("listing present modes")?,
            )
        };
        let (least, most) = (allowed.min_image_extent, allowed.max_image_extent);
        let extent = match allowed.current_extent.width {
            // The window takes whatever size it is given.
            u32::MAX => vk::Extent2D {
                width: desc.size[0].max(least.width).min(most.width),
                height: desc.size[1].max(least.height).min(most.height),
            },
            _ => allowed.current_extent,
        };
        let unsynchronised = [vk::PresentModeKHR::IMMEDIATE, vk::PresentModeKHR::MAILBOX];
        let mode = unsynchronised.into_iter().find(|mode| !desc.vsync && modes.contains(mode));
        let most_images =
            if allowed.max_image_count == 0 { u32::MAX } else { allowed.max_image_count };
        // The lowest bit is opaque, where that is offered.
        let alpha = 1 << allowed.supported_composite_alpha.as_raw().trailing_zeros().min(3);
        let upright = allowed.supported_transforms.contains(vk::SurfaceTransformFlagsKHR::IDENTITY);
        Ok(vk::SwapchainCreateInfoKHR::default()
            .surface(*raw)
            .min_image_count((allowed.min_image_count + 1).min(most_images))
            .image_format(convert::format(format))
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(if upright {
                vk::SurfaceTransformFlagsKHR::IDENTITY
            } else {
                allowed.current_transform
            })
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(mode.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true))
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: only this thread uses the queue. If the wait fails, nothing runs any more.
        let _ = unsafe { self.gpu.queue_wait_idle(*self.gpu.queue.lock()) };
    }
}

fn semaphore(gpu: &Arc<Gpu>) -> Result<Owner<vk::Semaphore>> {
    // SAFETY: the device is alive.
    let raw = unsafe { gpu.create_semaphore(&Default::default(), None) };
    Ok(Owner::new(gpu, raw.during("vkCreateSemaphore")?))
}

fn record_transitions(
    gpu: &Arc<Gpu>,
    images: &[vk::Image],
) -> Result<(Owner<vk::CommandPool>, Vec<vk::CommandBuffer>)> {
    use vk::ImageLayout as Layout;
    let (pool, buffers) = command_buffers(gpu, 2 * images.len() as u32)?;
    let range = vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(1)
        .layer_count(1);
    let barriers = images.iter().flat_map(|&image| {
        [
            image_barrier(
                image,
                range,
                [Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL],
                [DRAWING; 2],
            ),
            image_barrier(
                image,
                range,
                [Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::PRESENT_SRC_KHR],
                [EVERYTHING; 2],
            ),
        ]
    });
    for (&buffer, barrier) in buffers.iter().zip(barriers) {
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE);
        // SAFETY: the buffers are new.
        unsafe {
            gpu.begin_command_buffer(buffer, &info).during("vkBeginCommandBuffer")?;
            gpu.cmd_pipeline_barrier2(
                buffer,
                &vk::DependencyInfo::default().image_memory_barriers(&[barrier]),
            );
            gpu.end_command_buffer(buffer).during("vkEndCommandBuffer")?;
        }
    }
    Ok((pool, buffers))
}

/// # Safety
///
/// This is the device's thread, and the semaphores and fence are ready for their part.
unsafe fn submit(
    gpu: &Gpu,
    buffer: vk::CommandBuffer,
    info: vk::SubmitInfo2<'_>,
    fence: vk::Fence,
) -> Result<()> {
    let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(buffer)];
    // SAFETY: the caller's contract.
    unsafe { gpu.queue_submit2(*gpu.queue.lock(), &[info.command_buffer_infos(&buffers)], fence) }
        .during("vkQueueSubmit2")
}
