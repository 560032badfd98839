//! What a frame costs while another thread makes pipelines, each of which is drawn with at once.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use harness::median;
use lockstride::{Device, Pipeline};

use crate::Result;
use crate::clocks::Spent;
use crate::material::{self, Material, PERMUTATIONS, Scene};

/// Short, so that frames meet every phase of a compile.
const PAUSE: Duration = Duration::from_millis(2);

pub fn report(device: &Device) -> Result<()> {
    let (scene, loader) = (Scene::new(device)?, device.loader());
    let usual = material::pipeline(device, &material::compile(PERMUTATIONS)?)?;
    let frame = |new: &Pipeline<Material>| -> Result<Spent> {
        thread::sleep(PAUSE);
        let (drawn, spent) = Spent::on(|| scene.draw(device, &[&usual, new]));
        // A software driver's drawing is no part of the next frame.
        Ok(drawn.and_then(|()| device.wait()).map(|()| spent)?)
    };
    let usual_frames = |count| (0..count).map(|_| frame(&usual)).collect::<Result<Vec<_>>>();
    usual_frames(100)?;
    print("nothing compiles", &usual_frames(1000)?);

    // A driver's own threads may then wait for a core, as they would beside any work.
    let is_done = AtomicBool::new(false);
    let crowded = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                std::hint::spin_loop()
            }
        });
        let frames = usual_frames(1000);
        is_done.store(true, Relaxed);
        frames
    });
    print("another thread only spins", &crowded?);

    let (sender, made) = mpsc::channel();
    let compiling = thread::spawn(move || -> Result<()> {
        for number in 0..PERMUTATIONS {
            sender.send(material::pipeline(&loader, &material::compile(number)?)?)?;
        }
        Ok(())
    });
    let (mut meanwhile, mut first_draws, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    loop {
        match made.try_recv() {
            Err(mpsc::TryRecvError::Empty) => meanwhile.push(frame(&usual)?),
            Err(mpsc::TryRecvError::Disconnected) => break,
            Ok(new) => {
                first_draws.push(frame(&new)?);
                kept.push(new);
            }
        }
    }
    compiling.join().expect("it does not panic")?;
    print("another thread compiles", &meanwhile);
    print("first draw with a pipeline", &first_draws);
    Ok(())
}

fn print(name: &str, frames: &[Spent]) {
    if frames.is_empty() {
        return;
    }
    let of = |clock: fn(&Spent) -> f64| {
        let worst = frames.iter().map(clock).fold(0.0, f64::max);
        format!("{:.2} ({worst:.2})", median(frames.iter().map(clock)))
    };
    let over = frames.iter().filter(|frame| frame.cpu + frame.blocked > 1.0).count();
    println!(
        "{name}: median (worst) ms: CPU {}, blocked {}, wall {}; {over} of {} frames over 1 ms",
        of(|frame| frame.cpu),
        of(|frame| frame.blocked),
        of(|frame| frame.wall),
        frames.len()
    );
}
