//! Buffers.

use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex, MutexGuard};

use glow::HasContext;
use lockstride_core::Result;
use lockstride_core::driver::{Direction, Handle, lock};

use crate::error::out_of_memory;
use crate::gpu::Gpu;
use crate::name::Name;
use crate::trash::Kind;

pub(crate) struct Buffer {
    pub(crate) name: Name,
    mapping: Option<Box<Mutex<Mapping>>>,
}

struct Mapping {
    direction: Direction,
    size: usize,
    memory: NonNull<u8>,
    /// Holds the bytes of a buffer that was made with no context at hand, until its first submit.
    heap: Vec<u8>,
}

// SAFETY: `memory` is the heap's or the driver's, and any thread may write either.
unsafe impl Send for Mapping {}

/// # Safety
///
/// `handle` names a live buffer.
#[inline(always)]
pub(crate) unsafe fn name<'a>(handle: Handle) -> &'a Name {
    // SAFETY: the caller's contract.
    &unsafe { handle.get::<Buffer>() }.name
}

impl AsRef<Name> for Buffer {
    fn as_ref(&self) -> &Name {
        &self.name
    }
}

impl Buffer {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Self {
        Self { name: Name::new(gpu, Kind::Buffer), mapping: None }
    }

    /// After a failure it is as before, so that it can be tried again.
    ///
    /// # Safety
    ///
    /// A context is current, and `contents` is null or has `size` bytes.
    #[inline]
    pub(crate) unsafe fn store(
        &self,
        size: usize,
        contents: *const u8,
        flags: u32,
        label: &str,
    ) -> Result<()> {
        let gpu = &self.name.gpu;
        // SAFETY: the caller's contract.
        unsafe {
            let name = gpu.create_named_buffer().map_err(|_| gpu.failure())?.0;
            self.name.set(name);
            gpu.label(glow::BUFFER, name, label);
            let storage = gpu.calls.named_buffer_storage;
            gpu.allocating(size as u64, || storage(name.get(), size as isize, contents, flags))
                .inspect_err(|_| self.name.discard())
        }
    }

    pub(crate) fn mapped(gpu: &Arc<Gpu>, size: u32, direction: Direction) -> Result<Self> {
        let (size, memory) = (size as usize, NonNull::dangling());
        let mapping = Box::new(Mutex::new(Mapping { direction, size, memory, heap: Vec::new() }));
        let buffer = Buffer { name: Name::new(gpu, Kind::MappedBuffer), mapping: Some(mapping) };
        // SAFETY: a context is current when this runs, and the buffer is new.
        let mapped = gpu.now(|| unsafe {
            gpu.trash.delete_mapped(gpu);
            buffer.map()
        })?;
        if !mapped && direction != Direction::Download {
            let mut mapping = buffer.mapping();
            mapping.heap.try_reserve_exact(size).map_err(|_| out_of_memory())?;
            mapping.heap.resize(size, 0);
            mapping.memory = NonNull::new(mapping.heap.as_mut_ptr()).expect("it has an allocation");
        }
        Ok(buffer)
    }

    pub(crate) fn memory(&self) -> NonNull<u8> {
        self.mapping().memory
    }

    fn mapping(&self) -> MutexGuard<'_, Mapping> {
        lock(self.mapping.as_ref().expect("the core asks only of mapped buffers"))
    }

    /// Moves a mapped buffer that is still on the heap into the driver's memory.
    ///
    /// # Safety
    ///
    /// The context is current, and nothing refers to the old mapping.
    pub(crate) unsafe fn map(&self) -> Result<()> {
        if self.name.get().is_some() {
            return Ok(());
        }
        let (gpu, mut mapping) = (&self.name.gpu, self.mapping());
        let (access, hint) = match mapping.direction {
            Direction::Upload => (glow::MAP_WRITE_BIT, glow::CLIENT_STORAGE_BIT),
            Direction::Stream => (glow::MAP_WRITE_BIT, 0),
            Direction::Download => (glow::MAP_READ_BIT, glow::CLIENT_STORAGE_BIT),
        };
        let access = access | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
        let contents = if mapping.heap.is_empty() { ptr::null() } else { mapping.heap.as_ptr() };
        // SAFETY: the caller's contract. The heap has `size` bytes, if any.
        let mapped = unsafe {
            self.store(mapping.size, contents, access | hint, "").and_then(|()| {
                let memory = (gpu.calls.map_named_buffer_range)(
                    self.name.raw(),
                    0,
                    mapping.size as isize,
                    access,
                );
                NonNull::new(memory).ok_or_else(|| gpu.failure())
            })
        };
        // After a failure it is as before, so that the next submit can try again.
        mapping.memory = mapped.inspect_err(|_| self.name.discard())?;
        mapping.heap = Vec::new();
        Ok(())
    }
}
