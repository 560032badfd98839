//! Markdown tables whose columns line up in a terminal too.

use crate::entry::{Contender, Entry};
use harness::{Backend, Workload};

/// A column of results.
#[derive(Clone, Copy)]
pub enum Column {
    Of(Contender),
    /// Raw calls that batch, beside the rows in which lockstride batches.
    RawMultiDraw,
}

impl Column {
    pub const ALL: [Self; 5] = [
        Self::Of(Contender::Raw),
        Self::Of(Contender::Lockstride),
        Self::Of(Contender::Wgpu),
        Self::Of(Contender::Glium),
        Self::RawMultiDraw,
    ];

    pub fn name(self) -> String {
        match self {
            Self::Of(contender) => contender.to_string(),
            Self::RawMultiDraw => "raw multi-draw".into(),
        }
    }

    /// What this column shows in a workload's row.
    pub fn entry(self, backend: Backend, workload: Workload) -> Option<Entry> {
        let raw = Entry { contender: Contender::Raw, backend, workload };
        match (self, workload) {
            (_, Workload::PoolMulti) => None,
            (Self::Of(Contender::Raw), _) => Some(raw.floor()),
            (Self::Of(contender), _) => Some(raw.by(contender)),
            (Self::RawMultiDraw, Workload::Pool) => {
                Some(Entry { workload: Workload::PoolMulti, ..raw })
            }
            (Self::RawMultiDraw, Workload::DrawsMany) => Some(raw),
            (Self::RawMultiDraw, _) => None,
        }
    }
}

/// The workloads whose rows hold a result of their own on this backend.
pub fn rows(entries: impl Iterator<Item = Entry> + Clone, backend: Backend) -> Vec<Workload> {
    let row = |entry: Entry| match entry.workload {
        Workload::PoolMulti => (entry.backend, Workload::Pool),
        workload => (entry.backend, workload),
    };
    Workload::all().filter(|&w| entries.clone().any(|entry| row(entry) == (backend, w))).collect()
}

pub fn backend_name(backend: Backend) -> &'static str {
    match backend {
        Backend::Vk => "Vulkan",
        Backend::Gl => "OpenGL",
    }
}

/// A table for each backend, without the rows and columns that would be empty.
pub fn by_backend(
    title: &str,
    entries: impl Iterator<Item = Entry> + Clone,
    cell: impl Fn(Entry) -> Option<String>,
) -> String {
    let table = |backend| {
        let workloads = rows(entries.clone(), backend);
        let cell = |column: Column, workload| column.entry(backend, workload).and_then(&cell);
        let used = |&column: &Column| workloads.iter().any(|&w| cell(column, w).is_some());
        let columns = Vec::from_iter(Column::ALL.into_iter().filter(used));
        let mut lines = vec![vec![backend_name(backend).to_owned()]];
        lines[0].extend(columns.iter().map(|column| column.name()));
        for &workload in &workloads {
            let cells = columns.iter().map(|&column| cell(column, workload).unwrap_or_default());
            lines.push([format!("`{workload}`")].into_iter().chain(cells).collect());
        }
        if columns.is_empty() { String::new() } else { markdown(&lines) + "\n" }
    };
    format!("{title}\n\n{}", Backend::ALL.map(table).concat())
}

/// The first line is the head. Every column but the first is set right.
pub fn markdown(lines: &[Vec<String>]) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths = Vec::from_iter((0..lines[0].len()).filter_map(width));
    let format = |line: &Vec<String>| {
        let rest =
            line.iter().zip(&widths).skip(1).map(|(cell, width)| format!(" {cell:>width$} |"));
        format!("| {:1$} |{2}\n", line[0], widths[0], String::from_iter(rest))
    };
    let mut rule = Vec::from_iter(widths.iter().map(|&width| format!("{:->width$}", ":")));
    rule[0] = "-".repeat(widths[0]);
    [&lines[0], &rule].into_iter().chain(&lines[1..]).map(format).collect()
}
