//! Descriptor sets. Each layout recycles its own, so pools never fragment.

use std::sync::{Arc, Mutex, Weak};

use ash::vk::{self, Handle as _};
use lockstride_core::Result;
use lockstride_core::driver::{BufferRange, Entry, Handle, Object, lock};
use slab::Slab;

use crate::buffer;
use crate::convert::During;
use crate::gpu::{Gpu, Owner};
use crate::texture::Texture;

const POOL_DESCRIPTORS: u32 = 1 << 16;

/// The layouts that exist, so that their pools can be trimmed.
#[derive(Default)]
pub(crate) struct Layouts {
    all: Mutex<Slab<Weak<Layout>>>,
}

pub(crate) struct Layout {
    pools: Mutex<Pools>,
    pub(crate) owner: Owner<vk::DescriptorSetLayout>,
    bindings: Vec<(vk::DescriptorType, u32)>,
    listed: (Arc<Layouts>, usize),
}

#[derive(Default)]
struct Pools {
    /// Each with the number of its sets that are in use.
    pools: Slab<(Owner<vk::DescriptorPool>, u32)>,
    /// Each with its pool.
    free: Vec<(vk::DescriptorSet, usize)>,
}

/// A descriptor set, which returns to its layout when dropped.
pub(crate) struct Set {
    pub(crate) raw: vk::DescriptorSet,
    pool: usize,
    layout: Arc<Layout>,
}

impl Layouts {
    pub(crate) fn create(
        self: &Arc<Self>,
        gpu: &Arc<Gpu>,
        bindings: Vec<(vk::DescriptorType, u32)>,
    ) -> Result<Arc<Layout>> {
        let described = Vec::from_iter((0..).zip(&bindings).map(|(binding, &(ty, count))| {
            let described = vk::DescriptorSetLayoutBinding::default().binding(binding);
            described
                .descriptor_type(ty)
                .descriptor_count(count)
                .stage_flags(vk::ShaderStageFlags::ALL)
        }));
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&described);
        // SAFETY: the counts are within the device's limits.
        let raw = unsafe { gpu.create_descriptor_set_layout(&info, None) };
        let owner = Owner::new(gpu, raw.during("vkCreateDescriptorSetLayout")?);
        Ok(Arc::new_cyclic(|layout| {
            let listed = (self.clone(), lock(&self.all).insert(layout.clone()));
            Layout { pools: Mutex::default(), owner, bindings, listed }
        }))
    }

    /// Destroys the pools that have no set in use.
    pub(crate) fn trim(&self) {
        let layouts = Vec::from_iter(lock(&self.all).iter().filter_map(|(_, it)| it.upgrade()));
        for layout in layouts {
            let Pools { pools, free } = &mut *lock(&layout.pools);
            pools.retain(|_, (_, in_use)| *in_use > 0);
            free.retain(|&(_, pool)| pools.contains(pool));
            free.shrink_to_fit();
        }
        lock(&self.all).shrink_to_fit();
    }
}

impl Drop for Layout {
    fn drop(&mut self) {
        let (layouts, key) = &self.listed;
        lock(&layouts.all).remove(*key);
    }
}

impl Layout {
    /// A set of `entries`.
    ///
    /// # Safety
    ///
    /// They fit the layout, and name live objects.
    pub(crate) unsafe fn set(self: &Arc<Self>, entries: &[Entry]) -> Result<Set> {
        let (raw, pool) = self.take()?;
        let set = Set { raw, pool, layout: self.clone() };
        let slots = (0..).zip(&self.bindings).flat_map(|(binding, &(ty, count))| {
            (0..count).map(move |element| (binding, element, ty))
        });
        for ((binding, element, ty), entry) in slots.zip(entries) {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set.raw)
                .dst_binding(binding)
                .dst_array_element(element)
                .descriptor_type(ty);
            let (buffer, image);
            let write = match *entry {
                Entry::Uniform(range) | Entry::Storage(range) => {
                    buffer = [buffer_info(range)];
                    write.buffer_info(&buffer)
                }
                Entry::Sampled(texture, sampler) => {
                    // SAFETY: the caller's contract.
                    image = [image_info(unsafe { Texture::get(texture) }, sampler)];
                    write.image_info(&image)
                }
                Entry::Image(texture) => {
                    // SAFETY: the caller's contract.
                    image = [image_info(unsafe { Texture::get(texture) }, Handle::NONE)];
                    write.image_info(&image)
                }
            };
            // SAFETY: a free set is in no pending command buffer, and no other thread has it.
            unsafe { self.owner.gpu.update_descriptor_sets(&[write], &[]) };
        }
        Ok(set)
    }

    fn take(&self) -> Result<(vk::DescriptorSet, usize)> {
        let (gpu, mut pools) = (&self.owner.gpu, lock(&self.pools));
        if pools.free.is_empty() {
            // Pools grow, unless that would waste much on a layout with long arrays.
            let descriptors: u32 = self.bindings.iter().map(|(_, count)| count).sum();
            let sets =
                (POOL_DESCRIPTORS / descriptors.max(1)).clamp(1, 16 << pools.pools.len().min(6));
            let sizes = self.bindings.iter().filter(|(_, count)| *count > 0);
            let sizes = sizes
                .map(|&(ty, count)| vk::DescriptorPoolSize { ty, descriptor_count: count * sets });
            // Older drivers refuse a pool with no sizes.
            let spare =
                vk::DescriptorPoolSize { ty: vk::DescriptorType::SAMPLER, descriptor_count: 1 };
            let sizes = Vec::from_iter(sizes.chain([spare]));
            let layouts = vec![self.owner.raw; sets as usize];
            // SAFETY: the pool has room for exactly these sets, and the lock guards it.
            unsafe {
                let info =
                    vk::DescriptorPoolCreateInfo::default().max_sets(sets).pool_sizes(&sizes);
                let pool = Owner::new(
                    gpu,
                    gpu.create_descriptor_pool(&info, None).during("vkCreateDescriptorPool")?,
                );
                let info = vk::DescriptorSetAllocateInfo::default()
                    .descriptor_pool(pool.raw)
                    .set_layouts(&layouts);
                let sets =
                    gpu.allocate_descriptor_sets(&info).during("vkAllocateDescriptorSets")?;
                let key = pools.pools.insert((pool, 0));
                pools.free.extend(sets.into_iter().map(|set| (set, key)));
            }
        }
        let (set, pool) = pools.free.pop().expect("just filled");
        pools.pools[pool].1 += 1;
        Ok((set, pool))
    }
}

impl Set {
    /// A group, whose handle is the `VkDescriptorSet`.
    pub(crate) fn into_object(self) -> Object {
        Object { handle: Handle(self.raw.as_raw()), owner: Arc::new(self) }
    }
}

impl Drop for Set {
    fn drop(&mut self) {
        let mut pools = lock(&self.layout.pools);
        pools.pools[self.pool].1 -= 1;
        pools.free.push((self.raw, self.pool));
    }
}

fn buffer_info(BufferRange { buffer, offset, size }: BufferRange) -> vk::DescriptorBufferInfo {
    vk::DescriptorBufferInfo {
        buffer: buffer::raw(buffer),
        offset: offset.into(),
        range: size.into(),
    }
}

fn image_info(texture: &Texture, sampler: Handle) -> vk::DescriptorImageInfo {
    let (image_view, image_layout) = (texture.sampled.raw, texture.image.resting);
    vk::DescriptorImageInfo { sampler: vk::Sampler::from_raw(sampler.0), image_view, image_layout }
}
