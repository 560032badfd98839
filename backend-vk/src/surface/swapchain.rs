//! Swapchains.
//!
//! Acquiring and presenting each submit one barrier of their own, so a frame's image is an ordinary
//! target to the encoders in between.

use std::sync::Arc;

use ash::{khr, vk};
use lockstride_core::driver::{self, Acquired, Object, PresentMode, SwapchainDesc, Window};
use lockstride_core::{Error, ErrorKind, Format, Result, TextureDesc};

use super::fit::Fit;
use super::window::Surface;
use crate::convert::{self, During};
use crate::gpu::{Gpu, Owner};
use crate::recorder::chain::command_buffers;
use crate::step::image_barrier;
use crate::texture::{Image, Memory};

/// A hidden window may never free an image. After this long the frame is skipped.
const ACQUIRE_TIMEOUT_NS: u64 = 1_000_000_000;
const DRAWING: vk::PipelineStageFlags2 = vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT;
const EVERYTHING: vk::PipelineStageFlags2 = vk::PipelineStageFlags2::ALL_COMMANDS;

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
    fit: Fit,
    /// Whether acquiring the current image said that it is suboptimal.
    suboptimal: bool,
    outdated: bool,
}

pub(crate) struct Swapchain {
    configured: Option<Configured>,
    surface: Arc<Surface>,
    gpu: Arc<Gpu>,
}

impl Swapchain {
    pub(crate) fn new(gpu: &Arc<Gpu>, window: Window) -> Result<Self> {
        let surface = Arc::new(Surface::new(&gpu.instance, window)?);
        if !surface.is_reached_from(gpu.physical.raw, gpu.family) {
            let why = "this device cannot present to that window";
            return Err(Error::new(ErrorKind::Unsupported, why));
        }
        Ok(Self { configured: None, surface, gpu: gpu.clone() })
    }
}

// SAFETY: an image is drawn only after its semaphore, and presented only after its drawing.
unsafe impl driver::Swapchain for Swapchain {
    fn format(&self, srgb: bool) -> Result<Format> {
        let offered = self.surface.formats(self.gpu.physical.raw)?;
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

    unsafe fn configure(&mut self, desc: &SwapchainDesc) -> Result<([u32; 2], Vec<Object>)> {
        let (gpu, format) = (&self.gpu, self.format(desc.srgb)?);
        // SAFETY: once the queue is idle nothing uses the old chain, and the new one is what the
        // surface allows.
        unsafe {
            gpu.queue_wait_idle(*gpu.queue.lock()).during("vkQueueWaitIdle")?;
            let allowed = self.surface.capabilities(gpu.physical.raw)?;
            let info = self.describe(desc, format, &allowed)?;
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
            let frames = (0..desc.frames_in_flight).map(|_| {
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
                fit: Fit::new(&allowed),
                suboptimal: false,
                outdated: false,
            });
            let desc = TextureDesc::target(format, size);
            let texture = |image| {
                Image::new(gpu, image, &desc, Memory::Borrowed(chain.clone())).into_object()
            };
            Ok((size, images.into_iter().map(texture).collect::<Result<_>>()?))
        }
    }

    unsafe fn acquire(&mut self) -> Result<Acquired> {
        let Some(this) = self.configured.as_mut().filter(|this| !this.outdated) else {
            return Ok(Acquired::Outdated);
        };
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
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(Acquired::Outdated),
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => return Ok(Acquired::TimedOut),
                acquired => {
                    let (image, suboptimal) = acquired.during("vkAcquireNextImageKHR")?;
                    this.suboptimal = suboptimal;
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
            Ok(Acquired::Image(image))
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
        let presented = unsafe {
            gpu.reset_fences(&[done]).during("vkResetFences")?;
            submit(
                gpu,
                this.transitions[2 * image + 1],
                vk::SubmitInfo2::default().signal_semaphore_infos(&signal),
                done,
            )?;
            this.chain.calls.queue_present(*gpu.queue.lock(), &info)
        };
        this.frame = (this.frame + 1) % this.frames.len();
        this.outdated = if presented == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            true
        } else if presented.during("vkQueuePresentKHR")? || this.suboptimal {
            this.fit.has_changed(&self.surface.capabilities(gpu.physical.raw)?)
        } else {
            this.fit.count_optimal_frame();
            false
        };
        Ok(())
    }
}

impl Swapchain {
    fn describe(
        &self,
        desc: &SwapchainDesc,
        format: Format,
        allowed: &vk::SurfaceCapabilitiesKHR,
    ) -> Result<vk::SwapchainCreateInfoKHR<'static>> {
        let modes = self.surface.present_modes(self.gpu.physical.raw)?;
        let (least, most) = (allowed.min_image_extent, allowed.max_image_extent);
        let extent = match allowed.current_extent.width {
            // The window takes whatever size it is given.
            u32::MAX => vk::Extent2D {
                width: desc.size[0].max(least.width).min(most.width),
                height: desc.size[1].max(least.height).min(most.height),
            },
            _ => allowed.current_extent,
        };
        let wanted: &[_] = match desc.mode {
            PresentMode::Fifo => &[],
            PresentMode::Mailbox => &[vk::PresentModeKHR::MAILBOX],
            PresentMode::Immediate => &[vk::PresentModeKHR::IMMEDIATE, vk::PresentModeKHR::MAILBOX],
        };
        let mode = wanted.iter().copied().find(|mode| modes.contains(mode));
        // With the least number, one image can be acquired. Each further one is a frame that can queue.
        let images = (allowed.min_image_count + desc.frames_in_flight - 1).max(2);
        let most_images =
            if allowed.max_image_count == 0 { u32::MAX } else { allowed.max_image_count };
        // The lowest bit is opaque, where that is offered.
        let alpha = 1 << allowed.supported_composite_alpha.as_raw().trailing_zeros().min(3);
        let upright = allowed.supported_transforms.contains(vk::SurfaceTransformFlagsKHR::IDENTITY);
        Ok(vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.raw)
            .min_image_count(images.min(most_images))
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
        // SAFETY: the lock guards the queue. If the wait fails, nothing runs any more.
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
