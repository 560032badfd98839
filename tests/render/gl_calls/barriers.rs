//! Software drivers finish each step before the next, so no picture shows a missing barrier.

use lockstride::gl::interop::raw_commands;
use lockstride::*;

use super::spy::{self, Call, Fault};
use crate::compute::{CountColumns, Counts};
use crate::fixtures::*;
use crate::harness::Outcome;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Draw,
    Copy,
    DrawAndStore,
    Dispatch,
    Raw,
    Submit,
}

impl Step {
    const WORK: [Self; 5] = [Self::Draw, Self::Copy, Self::DrawAndStore, Self::Dispatch, Self::Raw];

    fn may_store(self) -> bool {
        !matches!(self, Self::Draw | Self::Copy)
    }
}

struct Bench {
    device: Device,
    plot: Pipeline<Plot>,
    count: Pipeline<CountColumns>,
    accumulate: Pipeline<Accumulate>,
    row: Texture,
    /// Every step reads or writes the first.
    buffers: [Buffer<u32>; 2],
}

impl Bench {
    fn new() -> std::result::Result<Self, Box<dyn std::error::Error>> {
        let device = spy::open()?;
        let bench = Self {
            plot: device.pipeline(Plot, &row_desc())?,
            count: device.pipeline(CountColumns, &row_desc().topology(Topology::Triangles))?,
            accumulate: device.pipeline(Accumulate, &PipelineDesc::compute())?,
            row: row_target(&device)?,
            buffers: [device.buffer(&[0; 8])?, device.buffer(&[0; 8])?],
            device,
        };
        bench.run(&[])?;
        Ok(bench)
    }

    fn run(&self, steps: &[Step]) -> Result<()> {
        let (Self { device, row, buffers: [shared, other], .. }, mut encoder) =
            (self, self.device.encoder());
        for step in steps {
            match step {
                Step::Draw => {
                    _ = encoder.render(row.keep())?.bind(&self.plot)?.draw(&shared.cast()?)?
                }
                Step::Copy => encoder.copy_buffer(shared, other)?,
                Step::DrawAndStore => {
                    let (counts, mut pass) =
                        (Counts { counts: StorageMut::new(shared) }, encoder.render(row.keep())?);
                    pass.bind(&self.count)?.group_once(&counts)?.draw(Draw::count(3))?;
                }
                Step::Dispatch => {
                    let operands = Operands::new(other, shared);
                    encoder.compute(&self.accumulate)?.group_once(&operands)?.dispatch([1; 3])?;
                }
                Step::Raw => {
                    // SAFETY: it makes no call.
                    unsafe { raw_commands(&mut encoder, |_| _ = spy::note("raw", vec![])) }?
                }
                Step::Submit => {
                    _ = device.submit(std::mem::replace(&mut encoder, device.encoder()))?
                }
            }
        }
        device.submit(encoder).map(drop)
    }

    /// Whether a barrier lies between each step and the next.
    fn barriers(&self, steps: &[Step], fault: Option<Fault>) -> Result<Vec<(Step, bool, Step)>> {
        let (ran, calls) = spy::watch(fault, || self.run(steps));
        let is_work = |call: &Call| {
            ["glDraw", "glDispatch", "glCopy", "raw"].iter().any(|kind| call.name.starts_with(kind))
        };
        let is_barrier = |call: &Call| {
            call.name == "glMemoryBarrier" && call.args == [u64::from(glow::ALL_BARRIER_BITS)]
        };
        let work = Vec::from_iter(steps.iter().copied().filter(|&step| step != Step::Submit));
        let gaps = Vec::from_iter(calls.split(is_work).map(|gap| gap.iter().any(is_barrier)));
        assert_eq!(gaps.len(), work.len() + 1, "{steps:?} made {calls:?}");
        ran.map(|()| work.windows(2).zip(&gaps[1..]).map(|(w, &gap)| (w[0], gap, w[1])).collect())
    }
}

#[test]
fn a_barrier_lies_on_each_side_of_a_store_and_nowhere_else() -> Outcome {
    let bench = Bench::new()?;
    for (first, second) in Step::WORK.into_iter().flat_map(|a| Step::WORK.map(|b| (a, b))) {
        for submits in 0..3 {
            let steps = [&[first][..], &vec![Step::Submit; submits], &[second]].concat();
            let wanted = (first, first.may_store() || second.may_store(), second);
            assert_eq!(bench.barriers(&steps, None)?, [wanted], "{steps:?}");
        }
    }
    Ok(())
}

#[test]
fn each_lost_barrier_is_found() -> Outcome {
    use self::Step::*;
    let (bench, steps) =
        (Bench::new()?, [Draw, Submit, Dispatch, Copy, DrawAndStore, Draw, Raw, Copy]);
    for lost in 0..6 {
        let barriers = bench.barriers(&steps, Some(Fault::LostBarrier(lost)))?;
        assert_eq!(barriers.iter().position(|(_, barrier, _)| !barrier), Some(lost));
    }
    Ok(())
}
