//! Groups and samplers. Each class of binding has its own units, which the sets take in order.

use std::num::NonZeroU32;
use std::sync::Arc;

use glow::{HasContext, NativeSampler};
use lockstride_core::driver::{BufferRange, Class, Entry, Handle, Object};
use lockstride_core::{Result, SamplerDesc};

use crate::adapter::TEXTURE_UNITS;
use crate::gpu::Gpu;
use crate::name::Name;
use crate::texture::Texture;
use crate::trash::Kind;
use crate::{buffer, convert};

/// The uniform unit of `push` data.
pub(crate) const PUSH_UNIT: u32 = 0;

pub(crate) type Layout = Vec<(Class, u32)>;

pub(crate) struct Group {
    pub(crate) entries: Box<[Entry]>,
    /// Keeps its handle from another layout.
    pub(crate) _layout: Arc<Layout>,
}

/// The next unit of each class.
#[derive(Clone, Copy)]
pub(crate) struct Units([u32; 4]);

impl Units {
    pub(crate) const FIRST: Self = Self([PUSH_UNIT + 1, 0, 0, 0]);

    /// Takes `count` units, and returns the first.
    #[inline(always)]
    pub(crate) fn take(&mut self, class: Class, count: u32) -> u32 {
        self.0[class as usize] += count;
        self.0[class as usize] - count
    }
}

/// The sampler on each unit. Most groups share theirs, so this saves a call for each texture.
pub(crate) struct BoundSamplers([Handle; TEXTURE_UNITS]);

impl BoundSamplers {
    pub(crate) const UNKNOWN: Self = Self([Handle::NONE; _]);
}

/// # Safety
///
/// The context is current, the entries name live objects, and the units exist.
#[inline(always)]
pub(crate) unsafe fn bind(
    gpu: &Gpu,
    entries: &[Entry],
    mut units: Units,
    samplers: &mut BoundSamplers,
) {
    // SAFETY: the caller's contract.
    unsafe {
        for entry in entries {
            match *entry {
                Entry::Sampled(texture, sampler) => {
                    let unit = units.take(Class::Sampled, 1);
                    (gpu.calls.bind_texture_unit)(unit, Texture::get(texture).name.raw());
                    if std::mem::replace(&mut samplers.0[unit as usize], sampler) != sampler {
                        gpu.bind_sampler(
                            unit,
                            NonZeroU32::new(sampler.0 as u32).map(NativeSampler),
                        );
                    }
                }
                Entry::Uniform(range) => {
                    bind_range(gpu, glow::UNIFORM_BUFFER, units.take(Class::Uniform, 1), range)
                }
                Entry::Storage(range) => bind_range(
                    gpu,
                    glow::SHADER_STORAGE_BUFFER,
                    units.take(Class::Storage, 1),
                    range,
                ),
                Entry::Image(texture) => {
                    let (texture, unit) = (Texture::get(texture), units.take(Class::Image, 1));
                    let format = convert::format(texture.desc.format).internal;
                    gpu.bind_image_texture(
                        unit,
                        texture.raw(),
                        0,
                        true,
                        0,
                        glow::READ_WRITE,
                        format,
                    );
                }
            }
        }
    }
}

/// # Safety
///
/// The context is current, and the range lies in a live buffer.
#[inline(always)]
pub(crate) unsafe fn bind_range(
    gpu: &Gpu,
    target: u32,
    unit: u32,
    BufferRange { buffer, offset, size }: BufferRange,
) {
    // SAFETY: the caller's contract.
    unsafe {
        (gpu.calls.bind_buffer_range)(
            target,
            unit,
            buffer::name(buffer).raw(),
            offset as isize,
            size as isize,
        )
    }
}

/// A sampler, whose handle is its name.
///
/// # Safety
///
/// The context is current, and the description is checked.
pub(crate) unsafe fn sampler(gpu: &Arc<Gpu>, desc: &SamplerDesc, label: &str) -> Result<Object> {
    let mut name = 0;
    // SAFETY: the caller's contract.
    unsafe {
        (gpu.calls.create_samplers)(1, &mut name);
        let raw = NativeSampler(NonZeroU32::new(name).ok_or_else(|| gpu.failure())?);
        for (parameter, value) in convert::sampler(desc) {
            gpu.sampler_parameter_i32(raw, parameter, value as i32);
        }
        gpu.sampler_parameter_f32_slice(
            raw,
            glow::TEXTURE_BORDER_COLOR,
            &convert::border(desc.border),
        );
        gpu.sampler_parameter_f32(raw, glow::TEXTURE_MIN_LOD, desc.lod[0]);
        gpu.sampler_parameter_f32(raw, glow::TEXTURE_MAX_LOD, desc.lod[1]);
        if desc.anisotropy > 1 {
            gpu.sampler_parameter_f32(raw, glow::TEXTURE_MAX_ANISOTROPY, desc.anisotropy as f32);
        }
        gpu.label(glow::SAMPLER, raw.0, label);
        Ok(Object {
            handle: Handle(name.into()),
            owner: Arc::new(Name::of(gpu, Kind::Sampler, raw.0)),
        })
    }
}
