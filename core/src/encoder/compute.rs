//! Dispatches.

use std::marker::PhantomData;

use super::bind::binding_methods;
use super::{DispatchArgs, Encoder, Recording};
use crate::driver::{BufferRange, Command};
use crate::error::{ensure, within};
use crate::pipeline::RawPipeline;
use crate::program::Invariant;
use crate::{Data, GroupLayout, Groups, Pipeline, Program, Result};

/// A compute pipeline, bound. Each dispatch sees what the one before it wrote.
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// #[derive(Bindings)]
/// struct Work {
///     numbers: StorageMut<u32>,
/// }
///
/// program! {
///     struct Double {
///         compute: inline r"#version 450
///             layout(local_size_x = 1) in;
///             buffer Numbers { uint values[]; };
///             void main() { values[gl_GlobalInvocationID.x] *= 2; }",
///         bindings: Work,
///     }
/// }
///
/// let pipeline = device.pipeline(Double, &PipelineDesc::compute())?;
/// let numbers = device.buffer(&[1, 2, 3])?;
/// let work = device.group(&Work { numbers: StorageMut::new(&numbers) })?;
///
/// let mut encoder = device.encoder();
/// encoder.compute(&pipeline)?.group(&work)?.dispatch([3, 1, 1])?;
/// let doubled = encoder.read_buffer(&numbers)?;
/// device.submit(encoder)?;
/// assert_eq!(doubled.wait(&device)?, [2, 4, 6]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
#[must_use = "binding a pipeline dispatches nothing"]
pub struct Compute<'a, P> {
    recording: &'a mut Recording,
    pipeline: &'a RawPipeline,
    dispatched: bool,
    program: Invariant<P>,
}

impl Encoder {
    /// Binds a compute pipeline, and returns the guard that dispatches it.
    pub fn compute<'a, P: Program>(
        &'a mut self,
        pipeline: &'a Pipeline<P>,
    ) -> Result<Compute<'a, P>> {
        let (recording, pipeline) = (self.recording(), &*pipeline.raw);
        recording.begin_compute(pipeline)?;
        Ok(Compute { recording, pipeline, dispatched: false, program: PhantomData })
    }
}

impl<P: Program> Compute<'_, P> {
    binding_methods!(computing: true);

    /// Runs this many workgroups along x, y and z.
    pub fn dispatch(&mut self, workgroups: [u32; 3]) -> Result<&mut Self> {
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let limits = &self.recording.shared.info.limits;
            within!(
                limits,
                max_workgroups[axis],
                workgroups[axis],
                "the workgroup count along {name}"
            );
        }
        self.run(Command::Dispatch(workgroups), None)
    }

    /// Runs as many workgroups as the first element of `args` says.
    ///
    /// # Safety
    ///
    /// When the GPU reads the counts, they are within [`Limits::max_workgroups`](crate::Limits).
    /// Neither API bounds them.
    pub unsafe fn dispatch_indirect(
        &mut self,
        args: impl Data<Element = DispatchArgs>,
    ) -> Result<&mut Self> {
        let args = args.as_slice();
        args.check_owner(self.recording.device, self.recording.id)?;
        let BufferRange { buffer, offset, size } = args.range;
        ensure!(size > 0, OutOfRange, "{} holds no arguments", args.label());
        let read = BufferRange { size: size_of::<DispatchArgs>() as u32, ..args.range };
        self.run(Command::DispatchIndirect { offset, buffer }, Some(read))
    }

    fn run(&mut self, command: Command, args: Option<BufferRange>) -> Result<&mut Self> {
        self.recording.check_dispatch(self.pipeline, P::Bindings::LAYOUTS, args)?;
        if std::mem::replace(&mut self.dispatched, true) {
            self.recording.command(Command::Barrier);
        }
        self.recording.command(command);
        Ok(self)
    }
}

impl<P> Drop for Compute<'_, P> {
    fn drop(&mut self) {
        self.recording.end_pass();
    }
}

impl Recording {
    fn begin_compute(&mut self, pipeline: &RawPipeline) -> Result<()> {
        self.shared.check_owns(&pipeline.owned)?;
        ensure!(
            pipeline.formats.is_none(),
            Usage,
            "{} draws, and cannot compute",
            pipeline.owned.label
        );
        self.hazards.begin([].into_iter())?;
        self.open_pass(None);
        self.bind_pipeline(pipeline);
        Ok(())
    }

    fn check_dispatch(
        &self,
        pipeline: &RawPipeline,
        groups: &[GroupLayout<'_>],
        args: Option<BufferRange>,
    ) -> Result<()> {
        self.bound.check_complete(pipeline, groups)?;
        self.hazards.check_dispatch(args)
    }
}
