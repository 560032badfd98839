//! Timed rounds, and the ratios between their results.

use crate::entry::{Contender, Driver, Entry};
use anyhow::Result;
use harness::{Mode, Sample, Workload, median};

/// Each entry's sample from each round.
pub struct Timings(pub Vec<(Entry, Vec<Sample>)>);

pub fn run(entries: &[Entry], rounds: usize, gpu: bool) -> Result<Timings> {
    if !gpu {
        eprintln!("checking the results");
        entries.iter().try_for_each(|entry| entry.check())?;
    }
    let mut timings = Timings(entries.iter().map(|&entry| (entry, Vec::new())).collect());
    for round in 1..=rounds {
        eprintln!("round {round} of {rounds}");
        for (entry, samples) in &mut timings.0 {
            let driver = if gpu { Driver::Gpu } else { entry.driver() };
            samples.push(entry.launch(&[], Mode::Time, driver)?);
        }
    }
    Ok(timings)
}

impl Timings {
    pub fn entries(&self) -> impl Iterator<Item = Entry> + Clone {
        self.0.iter().map(|&(entry, _)| entry)
    }

    pub fn samples(&self, entry: Entry) -> Option<&[Sample]> {
        self.0.iter().find(|(timed, _)| *timed == entry).map(|(_, samples)| &samples[..])
    }

    /// The time of an operation in each round, on the workload's own clock.
    fn rounds(&self, entry: Entry) -> Option<impl Iterator<Item = f64>> {
        let wall = entry.workload.uses_wall_clock();
        Some(self.samples(entry)?.iter().map(move |s| if wall { s.wall_ns } else { s.cpu_ns }))
    }

    pub fn nanoseconds(&self, entry: Entry) -> Option<f64> {
        self.rounds(entry).map(median)
    }

    /// The median of the ratios within each round, from which a drift in the machine's speed
    /// cancels out.
    pub fn ratio(&self, entry: Entry, to: Entry) -> Option<f64> {
        Some(median(self.rounds(entry)?.zip(self.rounds(to)?).map(|(a, b)| a / b)))
    }

    /// How many times as fast lockstride is as the fastest safe peer, in each main cell for which
    /// all the peers ran.
    pub fn leads(&self) -> Vec<(Entry, f64)> {
        let lead = |ours: Entry| {
            let peers = Contender::SAFE_PEERS.map(|peer| ours.by(peer));
            let peers = Entry::all().filter(|entry| peers.contains(entry));
            let leads: Option<Vec<f64>> = peers.map(|peer| self.ratio(peer, ours)).collect();
            Some((ours, leads?.into_iter().reduce(f64::min)?))
        };
        self.entries()
            .filter(|entry| entry.contender == Contender::Lockstride)
            .filter(|entry| Workload::MAIN.contains(&entry.workload))
            .filter_map(lead)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use harness::Backend;

    fn timed(contender: Contender, workload: Workload, rounds: &[f64]) -> (Entry, Vec<Sample>) {
        let sample = |&cpu_ns| Sample { cpu_ns, wall_ns: 1.0, allocs: 0.0 };
        (Entry { contender, backend: Backend::Gl, workload }, rounds.iter().map(sample).collect())
    }

    #[test]
    fn a_ratio_pairs_rounds_and_a_batch_is_compared_with_single_draws() {
        let raw = timed(Contender::Raw, Workload::Draws, &[10.0, 40.0, 20.0]);
        let batch = timed(Contender::Lockstride, Workload::DrawsMany, &[5.0, 20.0, 40.0]);
        let entry = batch.0;
        assert_eq!(Timings(vec![raw, batch]).ratio(entry, entry.floor()), Some(0.5));
    }

    #[test]
    fn a_lead_is_over_the_fastest_peer_and_needs_them_all() {
        let mut timings = Timings(vec![
            timed(Contender::Lockstride, Workload::Create, &[10.0]),
            timed(Contender::Wgpu, Workload::Create, &[300.0]),
        ]);
        assert_eq!(timings.leads(), []);
        timings.0.push(timed(Contender::Glium, Workload::Create, &[20.0]));
        assert_eq!(timings.leads(), [(timings.0[0].0, 2.0)]);
    }
}
