//! Builds and runs the contenders, and reports what they cost.

mod cargo;
mod chart;
mod count;
mod entry;
mod footprint;
mod report;
mod table;
mod timing;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use entry::{Contender, Entry};
use harness::{Backend, Workload, choose};
use std::{fs, num::NonZeroUsize, path::PathBuf, process::Command};

/// Measures the CPU cost of lockstride beside raw calls, wgpu and glium.
#[derive(Parser)]
#[command(name = "bench", bin_name = "./dev bench")]
struct Args {
    /// Print a line of JSON for each result, not a table
    #[arg(long)]
    json: bool,
    /// Count instructions with callgrind, not time
    #[arg(long, conflicts_with_all = ["rounds", "chart"])]
    count: bool,
    /// Run the wide workloads: transfers, object creation, passes, start-up, scale and threads
    #[arg(long, conflicts_with = "workload")]
    wide: bool,
    /// Measure the size and the clean build of a small program
    #[arg(long, exclusive = true)]
    footprint: bool,
    /// Measure how lockstride's use of memory scales
    #[arg(long, conflicts_with_all = ["json", "count", "wide", "workload", "contender", "chart"])]
    memory: bool,
    /// Measure what compiling pipelines costs a frame, and what their cache saves
    #[arg(long, conflicts_with_all = ["json", "count", "wide", "workload", "contender", "chart", "memory"])]
    pipelines: bool,
    /// Time the machine's GPU: OpenGL draws, on as many threads as its driver likes
    #[arg(long, conflicts_with = "count")]
    gpu: bool,
    /// Use the contenders that lie beside this program, and do not run cargo
    #[arg(long)]
    built: bool,
    /// Run only these workloads, main or wide
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = |name: &str| choose(Workload::all(), name))]
    workload: Vec<Workload>,
    /// Run only these of raw, lockstride, wgpu and glium
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = |name: &str| choose(Contender::ALL, name))]
    contender: Vec<Contender>,
    /// Run only on vk or gl
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = |name: &str| choose(Backend::ALL, name))]
    backend: Vec<Backend>,
    /// Take the median of this many runs of each result
    #[arg(long, value_name = "N", default_value = "5")]
    rounds: NonZeroUsize,
    /// Also draw the ratios to raw as a chart
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
}

impl Args {
    /// What to run, with the contenders of one workload and backend next to each other.
    fn entries(&self) -> Vec<Entry> {
        let usual: &[Workload] = if self.wide { &Workload::WIDE } else { &Workload::MAIN };
        let workloads = or_all(&self.workload, usual);
        let chosen = Entry::all().filter(|entry| {
            workloads.contains(&entry.workload)
                && or_all(&self.backend, &Backend::ALL).contains(&entry.backend)
                && or_all(&self.contender, &Contender::ALL).contains(&entry.contender)
        });
        let chosen = Vec::from_iter(chosen);
        let shows_ratios = self.chart.is_some() || !(self.json || self.count);
        let is_floor = |floor: Entry| chosen.iter().any(|entry| entry.floor() == floor);
        Entry::all()
            .filter(|&entry| chosen.contains(&entry) || shows_ratios && is_floor(entry))
            .collect()
    }
}

fn or_all<'a, T>(chosen: &'a [T], all: &'a [T]) -> &'a [T] {
    if chosen.is_empty() { all } else { chosen }
}

fn memory(args: &Args) -> Result<()> {
    if !args.built {
        cargo::build(["with-lockstride", "raw-ash", "raw-glow"])?;
    }
    for &backend in or_all(&args.backend, &Backend::ALL) {
        let mut command = Command::new(cargo::binary("with-lockstride-memory")?);
        print!("{}", cargo::output(command.env("LOCKSTRIDE_BACKEND", backend.to_string()))?);
        let workload = Workload::Scale(1_000_000);
        let resident = |contender| Entry { contender, backend, workload }.resident_mib();
        let (ours, raw) = (resident(Contender::Lockstride)?, resident(Contender::Raw)?);
        println!(
            "{workload}: the process keeps {ours} MiB after `trim`, and {raw} MiB on raw calls"
        );
    }
    Ok(())
}

fn pipelines(args: &Args) -> Result<()> {
    if !args.built {
        cargo::build(["pipelines"])?;
    }
    for &backend in or_all(&args.backend, &Backend::ALL) {
        let mut command = Command::new(cargo::binary("pipelines")?);
        print!("{}", cargo::output(command.env("LOCKSTRIDE_BACKEND", backend.to_string()))?);
    }
    Ok(())
}

fn main() -> Result<()> {
    let args = Args::parse();
    if args.footprint {
        return footprint::report();
    }
    if args.memory {
        return memory(&args);
    }
    if args.pipelines {
        return pipelines(&args);
    }
    let entries = args.entries();
    ensure!(!entries.is_empty(), "none of those contenders has those workloads on that backend");
    if !args.built {
        cargo::build(entries.iter().map(|entry| entry.package()))?;
    }
    if args.count {
        let counts = count::run(&entries)?;
        print!("{}", if args.json { count::json(&counts) } else { count::tables(&counts) });
        return Ok(());
    }
    let timings = timing::run(&entries, args.rounds.get(), args.gpu)?;
    print!("{}", if args.json { report::json(&timings) } else { report::tables(&timings) });
    if let Some(path) = args.chart {
        let written = fs::write(&path, chart::svg(&timings));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
