//! The binaries of linked programs, for a device that asked to keep them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use glow::{HasContext, NativeProgram, ProgramBinary};
use lockstride_core::Result;
use lockstride_core::driver::{MAX_CACHE_BYTES, lock};

#[derive(Default)]
pub(crate) struct Cache(Mutex<Binaries>);

#[derive(Default)]
struct Binaries {
    /// Shared, so that no lock is held while the driver reads one.
    by_key: BTreeMap<u128, Arc<ProgramBinary>>,
    bytes: usize,
}

impl Cache {
    /// Reads what [`save`](Self::save) wrote.
    pub(crate) fn new(mut saved: &[u8]) -> Self {
        let cache = Self::default();
        while let Some((key, binary)) = read_entry(&mut saved) {
            lock(&cache.0).insert(key, binary);
        }
        cache
    }

    /// Each binary follows its key, format and length.
    pub(crate) fn save(&self) -> Vec<u8> {
        let (binaries, mut saved) = (lock(&self.0).by_key.clone(), Vec::new());
        for (key, binary) in binaries {
            saved.extend(key.to_le_bytes());
            saved.extend(binary.format.to_le_bytes());
            saved.extend((binary.buffer.len() as u32).to_le_bytes());
            saved.extend(&binary.buffer);
        }
        saved
    }

    /// Gives `program` the binary that is kept for `key`, or else has `link` make one to keep.
    ///
    /// # Safety
    ///
    /// A context is current, and `program` is new.
    pub(crate) unsafe fn restore_or(
        &self,
        gl: &glow::Context,
        program: NativeProgram,
        key: u128,
        link: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the caller's contract. A binary goes back only in a format that the driver lists.
        unsafe {
            // Mesa lists none if it was built or started without its own cache.
            let count = gl.get_parameter_i32(glow::NUM_PROGRAM_BINARY_FORMATS);
            if count <= 0 {
                return link();
            }
            let mut formats = vec![0; count as usize];
            gl.get_parameter_i32_slice(glow::PROGRAM_BINARY_FORMATS, &mut formats);
            let kept = lock(&self.0).by_key.get(&key).cloned();
            if let Some(binary) = kept.filter(|it| formats.contains(&(it.format as i32))) {
                gl.program_binary(program, &binary);
                // A driver may refuse its own binary, for any reason.
                if gl.get_program_link_status(program) {
                    return Ok(());
                }
            }
            gl.program_binary_retrievable_hint(program, true);
            link()?;
            if let Some(binary) = gl.get_program_binary(program) {
                lock(&self.0).insert(key, binary);
            }
        }
        Ok(())
    }
}

impl Binaries {
    fn insert(&mut self, key: u128, binary: ProgramBinary) {
        if self.bytes + binary.buffer.len() > MAX_CACHE_BYTES {
            *self = Self::default();
        }
        self.bytes += binary.buffer.len();
        self.bytes -= self.by_key.insert(key, Arc::new(binary)).map_or(0, |old| old.buffer.len());
    }
}

fn read_entry(saved: &mut &[u8]) -> Option<(u128, ProgramBinary)> {
    let (key, rest) = saved.split_first_chunk()?;
    let (format, rest) = rest.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let buffer;
    (buffer, *saved) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let binary = ProgramBinary { buffer: buffer.into(), format: u32::from_le_bytes(*format) };
    Some((u128::from_le_bytes(*key), binary))
}

#[test]
fn a_full_cache_starts_afresh() {
    let mut binaries = Binaries::default();
    let half = || ProgramBinary { buffer: vec![0; MAX_CACHE_BYTES / 2], format: 1 };
    for (key, kept) in [(1, &[1][..]), (1, &[1]), (2, &[1, 2]), (3, &[3])] {
        binaries.insert(key, half());
        assert!(binaries.by_key.keys().eq(kept), "after {key}");
    }
}
