//! One random sequence: each step calls the device, and tells the model what that should do.

use std::ops::Range;

use fastrand::Rng;
use lockstride::*;

use super::memory::{Effect, Memory, Span};
use crate::fixtures::*;
use crate::harness::Outcome;

const STEPS: usize = 32;
const ROW_LEN: usize = ROW as usize;

/// What all sequences share.
pub(super) struct Tools {
    plot: Pipeline<Plot>,
    accumulate: Pipeline<Accumulate>,
}

impl Tools {
    pub(super) fn new(device: &Device) -> Result<Self> {
        let accumulate = device.pipeline(Accumulate, &PipelineDesc::compute())?;
        Ok(Self { plot: device.pipeline(Plot, &row_desc())?, accumulate })
    }
}

/// An encoder, with what it will do.
struct Open {
    encoder: Encoder,
    number: usize,
    effects: Vec<Effect>,
}

pub(super) struct Sequence<'a> {
    device: &'a Device,
    tools: &'a Tools,
    rng: Rng,
    memory: Memory,
    buffers: Vec<(Buffer<u32>, Span)>,
    rows: Vec<(Texture, Span)>,
    /// With its terms and its sums.
    groups: Vec<(Group<Operands>, Span, Span)>,
    /// These two with the number of their encoder.
    transients: Vec<(Transient<Number>, Span, usize)>,
    readbacks: Vec<(Readback<u32>, Span, usize)>,
    open: Vec<Open>,
    /// For each encoder so far, whether it was submitted.
    submitted: Vec<bool>,
    log: Vec<&'static str>,
}

type Failure = Box<dyn std::error::Error>;

/// Checks that `result` fails just if the model says so, and returns its value if it does not.
fn predicted<T>(result: Result<T>, error: Option<ErrorKind>) -> Result<Option<T>, Failure> {
    match (result, error) {
        (Ok(value), None) => Ok(Some(value)),
        (Err(got), Some(kind)) if got.kind() == kind => Ok(None),
        (got, _) => Err(format!("the model expects {error:?}, not {:?}", got.err()).into()),
    }
}

/// Now and then runs `call` on a thread of its own.
fn anywhere<T: Send>(rng: &mut Rng, call: impl FnOnce() -> T + Send) -> T {
    match rng.u8(..16) {
        0 => std::thread::scope(|scope| scope.spawn(call).join().unwrap()),
        _ => call(),
    }
}

fn take<T>(rng: &mut Rng, list: &mut Vec<T>) -> Option<T> {
    rng.choice(0..list.len()).map(|index| list.swap_remove(index))
}

impl<'a> Sequence<'a> {
    pub(super) fn new(device: &'a Device, tools: &'a Tools, seed: u64) -> Self {
        let (memory, buffers, rows, groups, transients, readbacks, open, submitted, log) =
            Default::default();
        let rng = Rng::with_seed(seed);
        Self {
            device,
            tools,
            rng,
            memory,
            buffers,
            rows,
            groups,
            transients,
            readbacks,
            open,
            submitted,
            log,
        }
    }

    /// The steps taken. Everything else is dropped.
    pub(super) fn into_log(self) -> Vec<&'static str> {
        self.log
    }

    pub(super) fn run(&mut self) -> Outcome {
        macro_rules! weighted {
            ($($weight:literal $step:ident,)*) => {
                [$(($weight, stringify!($step), Self::$step as fn(&mut Self) -> Outcome)),*]
            };
        }
        let steps = weighted! {
            3 new_buffer, 1 new_group, 1 new_encoder, 4 drop_one, 1 discard, 3 submit, 1 wait,
            4 write, 4 copy, 3 dispatch, 2 draw, 1 copy_row, 1 read, 2 check_one,
        };
        let bag = Vec::from_iter(steps.iter().flat_map(|step| std::iter::repeat_n(step, step.0)));
        for _ in 0..STEPS {
            let (_, name, step) = self.rng.choice(&bag).expect("there are steps");
            self.log.push(name);
            step(self)?;
        }
        self.log.push("read everything");
        while self.open.len() > 1 {
            self.submit()?;
        }
        self.buffers.clone().into_iter().try_for_each(|buffer| self.read_buffer(buffer))?;
        self.rows.clone().into_iter().try_for_each(|row| self.read_row(row))?;
        self.submit()?;
        (0..self.readbacks.len()).try_for_each(|_| self.check_one())
    }

    fn words(&mut self, len: usize) -> Vec<u32> {
        (0..len).map(|_| self.rng.u32(..)).collect()
    }

    /// A range inside `len`, and one time in ten past its end.
    fn range(&mut self, len: usize) -> Range<usize> {
        let start = self.rng.usize(..=len / 2);
        start..if self.rng.u8(..10) == 0 { len + 1 } else { self.rng.usize(start..=len) }
    }

    fn new_buffer(&mut self) -> Outcome {
        let (len, zeroed) = (self.rng.usize(0..12), self.rng.u8(..4) == 0);
        let words = if zeroed { vec![0; len] } else { self.words(len) };
        let desc = if zeroed { BufferDesc::zeroed(len) } else { BufferDesc::new(&words) };
        let loader = self.device.loader();
        let buffer = anywhere(&mut self.rng, || loader.buffer(desc))?;
        self.buffers.push((buffer, self.memory.add(&words)));
        Ok(())
    }

    /// A whole buffer. The first two are made on demand.
    fn buffer(&mut self) -> Result<(Buffer<u32>, Span), Failure> {
        if self.buffers.len() < 2 {
            self.new_buffer()?;
        }
        Ok(self.buffers[self.rng.usize(..self.buffers.len())].clone())
    }

    fn slice(&mut self) -> Result<(Buffer<u32>, Span), Failure> {
        let (buffer, whole) = self.buffer()?;
        let range = self.range(whole.len());
        let error = (range.end > whole.len()).then_some(ErrorKind::OutOfRange);
        Ok(match predicted(buffer.slice(range.clone()), error)? {
            Some(slice) => (slice, Span { range, ..whole }),
            None => (buffer, whole),
        })
    }

    fn row(&mut self) -> Result<(Texture, Span), Failure> {
        if self.rows.is_empty() {
            let loader = self.device.loader();
            let row = anywhere(&mut self.rng, || row_target(&loader))?;
            self.rows.push((row, self.memory.add(&[0; ROW_LEN])));
        }
        Ok(self.rows[0].clone())
    }

    /// Two buffers to accumulate with, and the error that binding them gives.
    fn operands(&mut self) -> Result<(Operands, Span, Span, Option<ErrorKind>), Failure> {
        let (terms, sums) = (self.buffer()?, self.buffer()?);
        let error = (terms.1.len().min(sums.1.len()) == 0).then_some(ErrorKind::Size);
        Ok((Operands::new(&terms.0, &sums.0), terms.1, sums.1, error))
    }

    fn new_group(&mut self) -> Outcome {
        let (operands, terms, sums, error) = self.operands()?;
        let group = predicted(self.device.group(&operands), error)?;
        self.groups.extend(group.map(|group| (group, terms, sums)));
        Ok(())
    }

    fn new_encoder(&mut self) -> Outcome {
        let (encoder, number) = (self.device.encoder(), self.submitted.len());
        self.submitted.push(false);
        self.open.push(Open { encoder, number, effects: Vec::new() });
        Ok(())
    }

    fn drop_one(&mut self) -> Outcome {
        let dropped: Box<dyn Send> = match self.rng.u8(..8) {
            0 => Box::new(self.rows.pop()),
            1 => Box::new(take(&mut self.rng, &mut self.groups)),
            2 => Box::new(take(&mut self.rng, &mut self.readbacks)),
            _ => Box::new(take(&mut self.rng, &mut self.buffers)),
        };
        anywhere(&mut self.rng, || drop(dropped));
        Ok(())
    }

    fn discard(&mut self) -> Outcome {
        let open = take(&mut self.rng, &mut self.open);
        anywhere(&mut self.rng, || drop(open));
        Ok(())
    }

    fn submit(&mut self) -> Outcome {
        if let Some(Open { encoder, number, effects }) = take(&mut self.rng, &mut self.open) {
            self.device.submit(encoder)?;
            self.submitted[number] = true;
            effects.iter().for_each(|effect| self.memory.apply(effect));
        }
        Ok(())
    }

    fn wait(&mut self) -> Outcome {
        match self.rng.u8(..4) {
            0 => self.device.wait()?,
            1 => self.device.trim(),
            _ => self.device.poll()?,
        }
        Ok(())
    }

    /// Makes one of the open encoders the last, where [`record`](Self::record) takes it from.
    fn pick_encoder(&mut self) -> Result<usize, Failure> {
        if self.open.is_empty() {
            self.new_encoder()?;
        }
        self.rng.shuffle(&mut self.open);
        Ok(self.open[self.open.len() - 1].number)
    }

    /// Records `call`, which either fails with `error` or will have `effects`.
    fn record<T: Send>(
        &mut self,
        error: Option<ErrorKind>,
        effects: impl IntoIterator<Item = Effect>,
        call: impl FnOnce(&mut Encoder) -> Result<T> + Send,
    ) -> Result<Option<T>, Failure> {
        let open = self.open.last_mut().expect("one is picked");
        let value = predicted(anywhere(&mut self.rng, || call(&mut open.encoder)), error)?;
        open.effects.extend(effects.into_iter().filter(|_| value.is_some()));
        Ok(value)
    }

    fn write(&mut self) -> Outcome {
        let (_, (buffer, to)) = (self.pick_encoder()?, self.slice()?);
        let len = self.range(to.len()).end;
        let words = self.words(len);
        let error = (len > to.len()).then_some(ErrorKind::OutOfRange);
        let effect = Effect::Copy(self.memory.add(&words), to);
        self.record(error, [effect], |encoder| encoder.write_buffer(&buffer, &words)).map(drop)
    }

    fn copy(&mut self) -> Outcome {
        let (_, (source, from), (target, to)) =
            (self.pick_encoder()?, self.slice()?, self.slice()?);
        let overlap = from.overlaps(&to.first(from.len())).then_some(ErrorKind::Hazard);
        let error = (from.len() > to.len()).then_some(ErrorKind::OutOfRange).or(overlap);
        let effect = Effect::Copy(from, to);
        self.record(error, [effect], |encoder| encoder.copy_buffer(&source, &target)).map(drop)
    }

    fn dispatch(&mut self) -> Outcome {
        let (_, (operands, mut terms, mut sums, mut error)) =
            (self.pick_encoder()?, self.operands()?);
        let prebuilt = self.rng.choice(&self.groups).cloned().filter(|_| self.rng.bool());
        if let Some((_, its_terms, its_sums)) = &prebuilt {
            (terms, sums, error) = (its_terms.clone(), its_sums.clone(), None);
        }
        let error = error.or(terms.overlaps(&sums).then_some(ErrorKind::Hazard));
        let (len, times) = (terms.len().min(sums.len()), self.rng.usize(1..=2));
        let effects = (0..times).map(|_| Effect::Accumulate(terms.first(len), sums.clone()));
        let pipeline = &self.tools.accumulate;
        let call = |encoder: &mut Encoder| {
            let mut compute = encoder.compute(pipeline)?;
            match &prebuilt {
                Some((group, ..)) => compute.group(group)?,
                None => compute.group_once(&operands)?,
            };
            (0..times).try_for_each(|_| compute.dispatch([len as u32, 1, 1]).map(drop))
        };
        self.record(error, effects, call).map(drop)
    }

    fn draw(&mut self) -> Outcome {
        let (number, (row, pixels), plot) = (self.pick_encoder()?, self.row()?, &self.tools.plot);
        if self.rng.bool() {
            return self.draw_transient(number, &row, pixels);
        }
        let (buffer, from) = self.slice()?;
        let (vertices, range) = (buffer.cast::<Number>()?, self.range(from.len()));
        let error = (range.end > from.len()).then_some(ErrorKind::OutOfRange);
        let read = from.range.start + range.start..from.range.start + range.end;
        let written = Span { range: range.start..ROW_LEN, ..pixels };
        let effect = Effect::Copy(Span { range: read, ..from }, written);
        let draw = Draw::new(&vertices).range(range.start as u32..range.end as u32);
        self.record(error, [effect], |e| e.render(row.keep())?.bind(plot)?.draw(draw).map(drop))
            .map(drop)
    }

    /// Draws new transient data, or some that this or another encoder made before.
    fn draw_transient(&mut self, number: usize, row: &Texture, pixels: Span) -> Outcome {
        let (len, plot) = (self.rng.usize(1..=ROW_LEN), &self.tools.plot);
        let words = self.words(len);
        let made =
            self.record(None, [], |encoder| encoder.transient(bytemuck::cast_slice(&words)))?;
        self.transients.extend(made.map(|made| (made, self.memory.add(&words), number)));
        let (vertices, from, maker) =
            self.rng.choice(&self.transients).expect("one is new").clone();
        let (error, effect) =
            ((maker != number).then_some(ErrorKind::Foreign), Effect::Copy(from, pixels));
        self.record(error, [effect], |e| e.render(row.keep())?.bind(plot)?.draw(vertices).map(drop))
            .map(drop)
    }

    /// Copies between the start of the row and a buffer, either way.
    fn copy_row(&mut self) -> Outcome {
        let (_, (row, pixels), (buffer, words)) =
            (self.pick_encoder()?, self.row()?, self.slice()?);
        let region = Region::new([0, 0], [words.len() as u32, 1]);
        let error = (words.len() > ROW_LEN).then_some(ErrorKind::OutOfRange);
        if self.rng.bool() {
            let effect = Effect::Copy(words, pixels);
            self.record(error, [effect], |e| e.copy_buffer_to_texture(&buffer, &row, region))?;
        } else {
            let effect = Effect::Copy(pixels, words);
            self.record(error, [effect], |e| e.copy_texture_to_buffer(&row, region, &buffer))?;
        }
        Ok(())
    }

    fn read(&mut self) -> Outcome {
        let slice = self.slice()?;
        self.read_buffer(slice)
    }

    fn read_buffer(&mut self, (buffer, from): (Buffer<u32>, Span)) -> Outcome {
        self.read_with(from, |encoder| encoder.read_buffer(&buffer))
    }

    fn read_row(&mut self, (row, from): (Texture, Span)) -> Outcome {
        self.read_with(from, |encoder| encoder.read_texture(&row))
    }

    fn read_with(
        &mut self,
        from: Span,
        call: impl FnOnce(&mut Encoder) -> Result<Readback<u32>> + Send,
    ) -> Outcome {
        let (number, to) = (self.pick_encoder()?, self.memory.add(&vec![0; from.len()]));
        let readback = self.record(None, [Effect::Copy(from, to.clone())], call)?;
        self.readbacks.extend(readback.map(|readback| (readback, to, number)));
        Ok(())
    }

    fn check_one(&mut self) -> Outcome {
        let Some((readback, span, number)) = take(&mut self.rng, &mut self.readbacks) else {
            return Ok(());
        };
        let error = (!self.submitted[number]).then_some(ErrorKind::NotSubmitted);
        match (predicted(readback.wait(self.device), error)?, self.memory.get(&span)) {
            (Some(got), wanted) if got != wanted && crate::harness::draws() => {
                Err(format!("read {got:?}, not {wanted:?}").into())
            }
            _ => Ok(()),
        }
    }
}
