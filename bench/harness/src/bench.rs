//! The loop that measures a workload and checks its result.

use crate::meter::{Sample, pin_to_core, process_mib};
use crate::scene::{SIDE, Scene};
use crate::workload::{Backend, Mode, Workload, choose};
use crate::{callgrind, expected};
use std::cell::Cell;
use std::time::{Duration, Instant};
use std::{env, process, thread};

/// The frames that fill pools and caches before any is measured.
const WARM_UP: usize = 3;
const MIN_FRAMES: usize = 5;
const MIN_TIME: Duration = Duration::from_millis(250);

/// A contender's device, with a target to draw to.
pub trait Device {
    /// Whether the first row of the target is at clip y = 1 rather than -1.
    const Y_UP: bool;

    /// Blocks until the device is idle, and recycles what the frame used.
    fn wait(&mut self);

    /// Gives back the memory that is kept only to be used again.
    fn trim(&mut self) {}

    /// Reads the target.
    fn read(&mut self) -> Vec<u8>;
}

/// One run of one workload. Each way of measuring prints the run's [`Sample`].
pub struct Bench {
    /// The API to use.
    pub backend: Backend,
    /// The job to do.
    pub workload: Workload,
    /// The data to draw.
    pub scene: Scene,
    mode: Mode,
    startup: Cell<Option<Sample>>,
}

impl Bench {
    /// Reads the command line, or exits with what is wrong with it.
    pub fn from_args() -> Self {
        let bench = Self::parse(&Vec::from_iter(env::args().skip(1))).unwrap_or_else(|problem| {
            eprintln!("{problem}");
            process::exit(2)
        });
        if !matches!(bench.workload, Workload::Threads(_)) {
            pin_to_core();
        }
        bench
    }

    fn parse(args: &[String]) -> Result<Self, String> {
        let [backend, workload, mode] = args else {
            return Err("the arguments are BACKEND WORKLOAD MODE, such as `vk draws time`".into());
        };
        Ok(Self {
            backend: choose(Backend::ALL, backend)?,
            workload: choose(Workload::all(), workload)?,
            mode: choose(Mode::ALL, mode)?,
            scene: Scene::new(),
            startup: Cell::new(None),
        })
    }

    /// Exits, for a workload that the contender does not have.
    pub fn refuse(&self) -> ! {
        eprintln!("this contender has no `{}` on {}", self.workload, self.backend);
        process::exit(2)
    }

    /// Opens the device. This is what `startup` reports, once a frame has proved the device.
    pub fn open<T>(&self, open: impl FnOnce() -> T) -> T {
        let (device, sample) = Sample::take(1, open);
        self.startup.set(Some(sample));
        device
    }

    /// Measures `frame`, which records and submits the workload's image.
    pub fn frames<D: Device>(&self, device: &mut D, frame: impl FnMut(&D)) {
        self.products(device, frame, |_, ()| (), |_, ()| ());
    }

    /// Measures `make`. Neither `destroy` nor `draw` is timed. The last product goes to `draw`,
    /// which proves it by drawing the workload's image; the others go to `destroy`.
    pub fn products<D: Device, T>(
        &self,
        device: &mut D,
        mut make: impl FnMut(&D) -> T,
        destroy: impl FnMut(&mut D, T),
        draw: impl FnOnce(&D, T),
    ) {
        let (last, sample) = self.measure(device, |device| make(device), destroy);
        draw(device, last);
        device.wait();
        let image = || {
            let image = device.read();
            let rows = image.chunks(SIDE as usize * 4);
            if D::Y_UP { Vec::from_iter(rows.rev()).concat() } else { image }
        };
        self.report(sample, image, &expected::image(&self.scene, self.workload));
    }

    /// Measures one way of moving a resource's bytes, and uses the other to prove it.
    pub fn transfers<D: Device>(
        &self,
        device: &mut D,
        mut upload: impl FnMut(&mut D, &[u8]),
        mut readback: impl FnMut(&mut D) -> Vec<u8>,
    ) {
        match self.workload {
            Workload::Upload(_, size) => {
                let bytes = expected::payload(size);
                let ((), sample) = self.measure(device, |d| upload(d, &bytes), |_, ()| ());
                self.report(sample, || readback(device), &bytes);
            }
            Workload::Readback(_, size) => {
                let bytes = expected::payload(size);
                upload(device, &bytes);
                device.wait();
                let (last, sample) = self.measure(device, readback, |_, _| ());
                self.report(sample, || last, &bytes);
            }
            _ => self.refuse(),
        }
    }

    /// Measures `frame`, each of whose dispatches adds one to the `u32` that `read` returns.
    pub fn dispatches<D: Device>(
        &self,
        device: &mut D,
        mut frame: impl FnMut(&D),
        read: impl FnOnce(&mut D) -> Vec<u8>,
    ) {
        let mut total = 0;
        let counted = |device: &mut D| {
            total += self.workload.operations() as u32;
            frame(device);
        };
        let ((), sample) = self.measure(device, counted, |_, ()| ());
        self.report(sample, || read(device), &total.to_ne_bytes());
    }

    /// Returns the last frame's product and the median frame.
    fn measure<D: Device, T>(
        &self,
        device: &mut D,
        mut frame: impl FnMut(&mut D) -> T,
        mut destroy: impl FnMut(&mut D, T),
    ) -> (T, Sample) {
        let mut run = |device: &mut D| {
            Sample::take(self.workload.operations(), || {
                let product = frame(device);
                device.wait();
                product
            })
        };
        device.wait();
        if self.mode == Mode::Resident {
            drop(run(device));
            device.trim();
            println!("{}", process_mib("VmRSS"));
            process::exit(0);
        }
        match self.workload {
            Workload::Startup => return (run(device).0, self.startup.get().expect("`open` ran")),
            // A second pipeline would come out of a cache.
            Workload::Pipeline => return callgrind::count(|| run(device)),
            _ => {}
        }
        for _ in 0..WARM_UP {
            let (product, _) = run(device);
            destroy(device, product);
        }
        if self.mode == Mode::Brief {
            return callgrind::count(|| run(device));
        }
        let (mut samples, start) = (Vec::new(), Instant::now());
        loop {
            let (product, sample) = run(device);
            samples.push(sample);
            if samples.len() >= MIN_FRAMES && start.elapsed() >= MIN_TIME {
                return (product, Sample::median(&samples));
            }
            destroy(device, product);
        }
    }

    fn report(&self, sample: Sample, result: impl FnOnce() -> Vec<u8>, expected: &[u8]) {
        // Mesa's no-op driver draws nothing. The runner checks those workloads in a run of their own.
        if env::var_os("GALLIUM_NOOP").is_none() {
            let result = result();
            assert_eq!(result.len(), expected.len(), "the result has the wrong size");
            if let Some(at) = result.iter().zip(expected).position(|(got, want)| got != want) {
                panic!("byte {at} of the result is {}, not {}", result[at], expected[at]);
            }
        }
        println!("{sample}");
    }
}

/// Runs `record` on a thread for each input, all at once, and returns the results in order.
pub fn on_threads<I: Send, T: Send>(
    inputs: impl IntoIterator<Item = I>,
    record: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    thread::scope(|scope| {
        let threads = Vec::from_iter(inputs.into_iter().map(|input| scope.spawn(|| record(input))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
