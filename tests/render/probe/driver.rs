//! The backend traits, passed on to the real backend.
//!
//! Every `unsafe` here is sound for one reason: the arguments are the core's, unchanged, and the
//! results are the backend's. A failure is injected before the real call, so it has run nothing.

#![expect(unsafe_op_in_unsafe_fn, clippy::undocumented_unsafe_blocks, reason = "see above")]

use std::any::Any;
use std::ptr::NonNull;
use std::sync::Arc;

use lockstride::driver::*;
use lockstride::{Error, ErrorKind, IndexType, Result, SamplerDesc, TextureDesc, VertexFormat};

use super::window::MockSwapchain;
use super::{Plant, Probe, Watched};

pub(super) struct Probed {
    real: Box<dyn Driver>,
    probe: Probe,
    submitted: u64,
    completed: u64,
}

impl Probed {
    pub(super) fn new(real: Box<dyn Driver>, probe: &Probe) -> Self {
        Self { real, probe: probe.clone(), submitted: 0, completed: 0 }
    }
}

unsafe impl Driver for Probed {
    fn info(&self) -> DeviceInfo {
        self.real.info()
    }

    unsafe fn factory(&self, cache: Option<&[u8]>) -> Box<dyn Factory> {
        self.probe.state().cache = cache.map(Vec::from);
        Box::new(ProbedFactory { real: self.real.factory(cache), probe: self.probe.clone() })
    }
}

unsafe impl Indices for Probed {
    fn reads_indices(&self, ty: IndexType) -> bool {
        self.real.reads_indices(ty)
    }
}

unsafe impl Surfaces for Probed {
    fn create_swapchain(&mut self, _: Window) -> Result<Box<dyn Swapchain>> {
        self.probe.attempt("create_swapchain")?;
        Ok(Box::new(MockSwapchain::new(&self.probe)))
    }
}

unsafe impl Queue for Probed {
    unsafe fn submit(
        &mut self,
        serial: u64,
        list: &List,
        recorder: Option<&mut dyn Recorder>,
    ) -> Result<()> {
        self.probe.attempt("submit")?;
        let mut used = Vec::new();
        let real = match recorder.and_then(|recorder| (recorder as &mut dyn Any).downcast_mut()) {
            Some(ProbedRecorder { real, used: recorded, .. }) => {
                used.append(recorded);
                Some(&mut **real as &mut dyn Recorder)
            }
            None => {
                self.probe.note_uses(list, &mut used);
                None
            }
        };
        assert_alive(&used);
        self.real.submit(serial, list, real)?;
        self.submitted = serial;
        self.probe.state().in_flight.extend(used.into_iter().map(|buffer| (serial, buffer)));
        Ok(())
    }

    unsafe fn wait(&mut self, serial: u64) -> Result<u64> {
        let mut state = self.probe.state();
        state.check_in_flight();
        match state.plant {
            Some(Plant::FailingWaits) => return Err(Error::new(ErrorKind::OutOfMemory, "no wait")),
            Some(Plant::Reset) => {
                state.in_flight.clear();
                return self.real.wait(self.submitted).map(|_| u64::MAX);
            }
            _ => {}
        }
        if matches!(state.fault, Some((_, ErrorKind::DeviceLost))) {
            drop(state);
            // A lost device runs nothing more.
            self.real.wait(self.submitted)?;
            self.probe.state().in_flight.clear();
            return self.probe.attempt("wait").map(|()| self.submitted);
        }
        let done = self.real.wait(serial)?;
        self.completed = if state.slow { self.completed.max(serial) } else { done };
        state.in_flight.retain(|&(serial, _)| serial > self.completed);
        match state.plant {
            // The real GPU has finished, so only the probe's slow one is hurt.
            Some(Plant::EarlyFree) => self.real.wait(self.submitted),
            _ => Ok(self.completed),
        }
    }

    fn collect(&mut self) {
        self.real.collect();
        self.probe.state().check_in_flight();
    }

    fn nanoseconds(&self, start: u64, end: u64) -> u64 {
        self.real.nanoseconds(start, end)
    }
}

struct ProbedFactory {
    real: Box<dyn Factory>,
    probe: Probe,
}

unsafe impl Factory for ProbedFactory {
    fn create_recorder(&self) -> Result<Option<Box<dyn Recorder>>> {
        let Some(real) = self.real.create_recorder()? else { return Ok(None) };
        let token = self.probe.make("create_recorder", || Ok(Object::new(Arc::new(()))))?;
        let probe = self.probe.clone();
        Ok(Some(Box::new(ProbedRecorder { real, probe, used: Vec::new(), _token: token })))
    }

    unsafe fn upload(&self, list: &List) -> Result<bool> {
        self.probe.attempt("upload")?;
        self.real.upload(list)
    }

    fn trim(&self) {
        let mut state = self.probe.state();
        if std::mem::take(&mut state.just_failed) && !state.trim_helps {
            state.fault = Some((0, ErrorKind::OutOfMemory));
        }
        drop(state);
        self.real.trim();
    }
}

unsafe impl Buffers for ProbedFactory {
    unsafe fn create_buffer(&self, size: u32, data: &[u8], label: &str) -> Result<(Object, bool)> {
        let mut filled = false;
        let buffer = self.probe.make("create_buffer", || {
            self.real
                .create_buffer(size, data, label)
                .inspect(|made| filled = made.1)
                .map(|made| made.0)
        })?;
        self.probe.watch_buffer(&buffer);
        Ok((buffer, filled))
    }

    unsafe fn create_mapped(&self, size: u32, direction: Direction) -> Result<Object> {
        let made = self.probe.make("create_mapped", || self.real.create_mapped(size, direction));
        made.inspect(|buffer| self.probe.watch_buffer(buffer))
    }

    unsafe fn mapping(&self, buffer: &Object) -> Result<NonNull<u8>> {
        self.real.mapping(buffer)
    }
}

unsafe impl Pipelines for ProbedFactory {
    fn push_constant_bytes(&self) -> u32 {
        self.real.push_constant_bytes()
    }

    fn reads_vertex_format(&self, format: VertexFormat) -> bool {
        self.real.reads_vertex_format(format)
    }

    unsafe fn create_pipeline(&self, info: &PipelineInfo<'_>) -> Result<Object> {
        self.probe.make("create_pipeline", || self.real.create_pipeline(info))
    }

    unsafe fn create_layout(&self, bindings: &[(Class, u32)]) -> Result<Object> {
        self.probe.make("create_layout", || self.real.create_layout(bindings))
    }

    unsafe fn create_group(
        &self,
        layout: Handle,
        entries: &[Entry],
        label: &str,
    ) -> Result<Object> {
        self.probe.make("create_group", || self.real.create_group(layout, entries, label))
    }

    unsafe fn create_sampler(&self, desc: &SamplerDesc, label: &str) -> Result<Object> {
        self.probe.make("create_sampler", || self.real.create_sampler(desc, label))
    }

    fn save_cache(&self) -> Result<Option<Vec<u8>>> {
        self.probe.attempt("save_cache")?;
        self.real.save_cache()
    }
}

unsafe impl Textures for ProbedFactory {
    unsafe fn create_texture(&self, desc: &TextureDesc<'_>, zero: bool) -> Result<Object> {
        self.probe.make("create_texture", || self.real.create_texture(desc, zero))
    }

    unsafe fn create_view(&self, texture: &Object, view: &View) -> Result<Object> {
        self.probe.make("create_view", || self.real.create_view(texture, view))
    }
}

struct ProbedRecorder {
    real: Box<dyn Recorder>,
    probe: Probe,
    used: Vec<Watched>,
    /// Stands for it among the probe's objects.
    _token: Object,
}

unsafe impl Recorder for ProbedRecorder {
    unsafe fn record(&mut self, list: &List) -> Result<()> {
        self.probe.attempt("record")?;
        self.probe.note_uses(list, &mut self.used);
        assert_alive(&self.used);
        let planted = self.probe.state().plant == Some(Plant::MissingBarrier);
        if planted { self.real.record(&without_barriers(list)) } else { self.real.record(list) }
    }

    unsafe fn reset(&mut self) -> Result<()> {
        self.probe.attempt("reset")?;
        self.used.clear();
        self.real.reset()
    }
}

/// Stops before the backend is handed what no longer exists.
fn assert_alive(used: &[Watched]) {
    assert!(used.iter().all(|buffer| buffer.strong_count() > 0), "a freed buffer is used");
}

fn without_barriers(list: &List) -> List {
    let mut copy = List::default();
    let kept = list.ops.iter().filter(|op| !matches!(op, Op::Barrier { .. } | Op::Native(_)));
    // SAFETY: only raw calls own anything, so the other steps can be duplicated.
    copy.ops.extend(kept.map(|op| unsafe { std::ptr::read(op) }));
    copy.commands.clone_from(&list.commands);
    copy.targets.clone_from(&list.targets);
    copy.entries.clone_from(&list.entries);
    copy.push.clone_from(&list.push);
    copy.text.clone_from(&list.text);
    copy.mapped.clone_from(&list.mapped);
    copy
}
