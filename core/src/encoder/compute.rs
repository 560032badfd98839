//! Dispatches.

use std::marker::PhantomData;

use lockstride_types::Result;

use super::args::DispatchArgs;
use super::binder::Binder;
use super::methods::binding_methods;
use super::open::Encoder;
use crate::driver::{BufferRange, Command};
use crate::error::{ensure, error, within};
use crate::invariant::Invariant;
use crate::pipeline::{Kind, Pipeline, RawPipeline};
use crate::program::{IsNoGraphicsProgram, Program};
use crate::resource::Data;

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
    binder: &'a mut Binder,
    pipeline: &'a RawPipeline,
    workgroup: [u32; 3],
    dispatched: bool,
    program: Invariant<P>,
}

impl Encoder {
    /// Binds a compute pipeline, and returns the guard that dispatches it.
    ///
    /// Leave the last type parameter to the compiler. It cannot infer it for a declared graphics
    /// program, which makes binding one here a compile error.
    pub fn compute<'a, P, GraphicsProgramsCannotCompute>(
        &'a mut self,
        pipeline: &'a Pipeline<P>,
    ) -> Result<Compute<'a, P>>
    where
        P: Program + IsNoGraphicsProgram<GraphicsProgramsCannotCompute>, // Use `Pass::bind`.
    {
        let (binder, pipeline) = (self.binder(), pipeline.raw());
        let workgroup = begin(binder, pipeline)?;
        Ok(Compute { binder, pipeline, workgroup, dispatched: false, program: PhantomData })
    }
}

/// Returns the size of a workgroup.
fn begin(binder: &mut Binder, pipeline: &RawPipeline) -> Result<[u32; 3]> {
    binder.recording().check_owns(&pipeline.owned)?;
    let Kind::Compute(workgroup) = pipeline.kind else {
        return Err(error!(Usage, "{} draws, and cannot compute", pipeline.label()));
    };
    binder.open_pass([].iter())?;
    binder.bind_pipeline(pipeline);
    Ok(workgroup)
}

impl<P: Program> Compute<'_, P> {
    binding_methods!();

    /// Runs this many workgroups along x, y and z.
    pub fn dispatch(&mut self, workgroups: [u32; 3]) -> Result<&mut Self> {
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let limits = self.binder.recording().shared().limits();
            within!(
                limits,
                max_workgroups[axis],
                workgroups[axis],
                "the workgroup count along {name}"
            );
        }
        self.run(Command::Dispatch(workgroups), None)
    }

    /// Runs the fewest workgroups that have this many threads along x, y and z. The last ones may
    /// reach past that, so the shader compares `gl_GlobalInvocationID` with its own bounds.
    pub fn dispatch_threads(&mut self, threads: [u32; 3]) -> Result<&mut Self> {
        self.dispatch([0, 1, 2].map(|axis| threads[axis].div_ceil(self.workgroup[axis])))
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
        self.binder.recording().check_slice(args)?;
        let BufferRange { buffer, offset, size } = args.range();
        ensure!(size > 0, OutOfRange, "{} holds no arguments", args.label());
        let read = BufferRange { size: size_of::<DispatchArgs>() as u32, ..args.range() };
        self.run(Command::DispatchIndirect { offset, buffer }, Some(read))
    }

    fn run(&mut self, command: Command, args: Option<BufferRange>) -> Result<&mut Self> {
        self.binder.check_dispatch(self.pipeline, args)?;
        if std::mem::replace(&mut self.dispatched, true) {
            self.binder.recording_mut().command(Command::Barrier);
        }
        self.binder.recording_mut().command(command);
        Ok(self)
    }
}

impl<P> Drop for Compute<'_, P> {
    fn drop(&mut self) {
        self.binder.end_pass();
    }
}
