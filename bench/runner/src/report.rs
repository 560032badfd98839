//! Timings as tables and as JSON.

use crate::entry::{Contender, Entry};
use crate::table;
use crate::timing::Timings;
use harness::{Sample, Workload};

pub fn json(timings: &Timings) -> String {
    let line = |(entry, samples): &(Entry, Vec<Sample>)| {
        let Sample { cpu_ns, wall_ns, allocs } = Sample::median(samples);
        let figures = format!(r#""cpu_ns":{cpu_ns:.2},"wall_ns":{wall_ns:.2},"allocs":{allocs}"#);
        format!("{{{},{figures}}}\n", entry.json())
    };
    timings.0.iter().map(line).collect()
}

pub fn tables(timings: &Timings) -> String {
    let times = |title, wall| {
        let entries = timings.entries().filter(|entry| entry.workload.uses_wall_clock() == wall);
        entries.clone().next()?;
        Some(table::by_backend(title, entries, |entry| {
            let time = duration(timings.nanoseconds(entry)?);
            Some(match timings.ratio(entry, entry.floor()) {
                Some(ratio) if entry != entry.floor() => format!("{time} ({ratio:.2}x)"),
                _ => time,
            })
        }))
    };
    let allocations =
        table::by_backend("Rust heap allocations per frame", timings.entries(), |entry| {
            Some(Sample::median(timings.samples(entry)?).allocs.to_string())
        });
    let parts = [
        times("Calling thread's CPU time per operation (and ratio to raw)", false),
        times("Elapsed time per operation (and ratio to raw)", true),
        Some(allocations),
        lead(timings),
        threads(timings),
    ];
    parts.into_iter().flatten().collect()
}

fn lead(timings: &Timings) -> Option<String> {
    let leads = timings.leads();
    let (closest, least) = leads.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let mean = (leads.iter().map(|(_, lead)| lead.ln()).sum::<f64>() / leads.len() as f64).exp();
    Some(format!(
        "lockstride is {mean:.2} times as fast as the fastest safe peer (geometric mean of {} \
         cells).\nIts worst cell is `{}` on {}, at {least:.2} times.\n",
        leads.len(),
        closest.workload,
        table::backend_name(closest.backend),
    ))
}

fn threads(timings: &Timings) -> Option<String> {
    let gain = |contender: Contender| {
        let on = |threads| {
            let workload = Workload::Threads(threads);
            timings
                .entries()
                .find(|entry| (entry.contender, entry.workload) == (contender, workload))
        };
        Some(format!("{contender} {:.2}", timings.ratio(on(1)?, on(2)?)?))
    };
    let gains = Vec::from_iter(Contender::ALL.into_iter().filter_map(gain));
    (!gains.is_empty())
        .then(|| format!("Speed of two threads against one: {}.\n", gains.join(", ")))
}

fn duration(nanoseconds: f64) -> String {
    let (value, unit) = match nanoseconds {
        ..1e4 => (nanoseconds, "ns"),
        1e4..1e6 => (nanoseconds / 1e3, "µs"),
        _ => (nanoseconds / 1e6, "ms"),
    };
    format!("{value:.*} {unit}", usize::from(value < 100.0))
}
