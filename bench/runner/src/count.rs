//! Instruction counts of one warm frame, from callgrind.

use crate::entry::Entry;
use crate::table;
use anyhow::{Context, Result, ensure};
use harness::{Mode, Workload};
use std::{ffi::OsString, fs};

const CALLGRIND: [&str; 7] = [
    "valgrind",
    "--quiet",
    "--tool=callgrind",
    "--instr-atstart=no",
    "--collect-atstart=no",
    "--compress-strings=no",
    "--compress-pos=no",
];

/// The instructions that the calling thread ran.
#[derive(Debug, Default, PartialEq)]
pub struct Count {
    /// In the contender's binary.
    own: f64,
    /// In libc, when the binary called it.
    libc: f64,
    /// Anywhere, the driver included.
    total: f64,
}

pub fn run(entries: &[Entry]) -> Result<Vec<(Entry, Count)>> {
    ensure!(cfg!(target_arch = "x86_64"), "instructions can be counted only on x86-64");
    // The one happens before counting can start, and the other on other threads.
    let countable =
        |entry: &&Entry| !matches!(entry.workload, Workload::Startup | Workload::Threads(_));
    entries.iter().filter(countable).map(|&entry| Ok((entry, count(entry)?))).collect()
}

fn count(entry: Entry) -> Result<Count> {
    eprintln!("counting {entry}");
    entry.check()?;
    let folder = tempfile::tempdir()?;
    let mut out_file = OsString::from("--callgrind-out-file=");
    out_file.push(folder.path().join("dump"));
    let tool = Vec::from_iter(CALLGRIND.map(OsString::from).into_iter().chain([out_file]));
    entry.launch(&tool, Mode::Brief, entry.driver())?;
    let dump = fs::read(folder.path().join("dump.1")).context("callgrind dumped no counts")?;
    let Count { own, libc, total } = parse(&String::from_utf8_lossy(&dump), entry.package());
    let operations = entry.workload.operations() as f64;
    Ok(Count { own: own / operations, libc: libc / operations, total: total / operations })
}

/// Adds up a dump. A cost line belongs to the last object named by `ob=`, except that the one
/// after `calls=` is the whole cost of a call, into the object named by `cob=` if there was one.
fn parse(dump: &str, binary: &str) -> Count {
    let mut count = Count::default();
    let (mut in_binary, mut into_libc, mut is_call) = (false, false, false);
    for line in dump.lines() {
        if let Some(object) = line.strip_prefix("ob=") {
            in_binary = object.rsplit('/').next() == Some(binary);
        } else if let Some(object) = line.strip_prefix("cob=") {
            into_libc = object.contains("/libc.so");
        } else if line.starts_with("calls=") {
            is_call = true;
        } else if line.starts_with(|first: char| first.is_ascii_digit()) {
            let cost = line.split(' ').nth(1).and_then(|cost| cost.parse().ok()).unwrap_or(0.0);
            if is_call {
                count.libc += if in_binary && into_libc { cost } else { 0.0 };
                (into_libc, is_call) = (false, false);
            } else {
                count.own += if in_binary { cost } else { 0.0 };
                count.total += cost;
            }
        }
    }
    count
}

pub fn json(counts: &[(Entry, Count)]) -> String {
    let line = |(entry, Count { own, libc, total }): &(Entry, Count)| {
        format!("{{{},\"own\":{own:.1},\"libc\":{libc:.1},\"total\":{total:.1}}}\n", entry.json())
    };
    counts.iter().map(line).collect()
}

pub fn tables(counts: &[(Entry, Count)]) -> String {
    let table = |title, cell: fn(&Count) -> String| {
        table::by_backend(title, counts.iter().map(|&(entry, _)| entry), |wanted| {
            counts.iter().find(|(entry, _)| *entry == wanted).map(|(_, count)| cell(count))
        })
    };
    let own = |count: &Count| format!("{:.0} (+{:.0})", count.own, count.libc);
    let total = |count: &Count| format!("{:.0}", count.total);
    table("Instructions per operation in the Rust binary (and in the libc it calls)", own)
        + &table("Instructions per operation on the calling thread, driver included", total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dump_is_split_by_object_and_calls_are_not_counted_twice() {
        let dump = "ob=/x/raw-ash\nfn=main\n0 10\n\
                    cob=/lib/libc.so.6\ncfn=memcpy\ncalls=2 0\n0 30\n\
                    cfn=helper\ncalls=1 0\n0 5\nfn=helper\n0 5\n\
                    ob=/lib/libc.so.6\nfn=memcpy\n0 37\n\
                    ob=/lib/driver.so\nfn=draw\n0 100\n\
                    cob=/lib/libc.so.6\ncfn=memcpy\ncalls=1 0\n0 7\ntotals: 152\n";
        assert_eq!(parse(dump, "raw-ash"), Count { own: 15.0, libc: 30.0, total: 152.0 });
    }
}
