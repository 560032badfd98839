//! glslang's log, as one message for each mistake.

use std::collections::HashSet;

use lockstride_types::shader::Stage;

use super::files::Files;
use crate::error::Mistakes;

/// The most characters of a source line that a message quotes.
const QUOTED_CHARS: usize = 160;
/// The most of glslang's errors to look at, since each takes a search through its file.
const READ_ERRORS: usize = 256;

pub(super) fn report(log: &str, files: &Files, stage: Stage, mistakes: &mut Mistakes) {
    let name = files.name();
    if log.contains("SPIR-V require version") {
        let text = format!(
            "{name}: GLSL older than 140 (or 310 es) is not supported: \
             start the file with a line such as `#version 330 core`"
        );
        return mistakes.add(stage, text);
    }

    // An indented line carries on the one before.
    let log = &log.replace("\n    ", " ");
    let mut reported = HashSet::new();
    let mut undeclared = Vec::new();
    for error in log.lines().filter_map(|line| line.strip_prefix("ERROR: ")).take(READ_ERRORS) {
        let is_summary =
            error.contains("compilation errors.") || error.contains("compilation terminated");
        if is_summary || mistakes.is_full() {
            continue;
        }
        let Some((label, line, what)) = split(error) else {
            let what = error.strip_prefix("Linking ").and_then(|rest| rest.split_once(": "));
            mistakes.add(stage, format!("{name}: {}", tidy(what.map_or(error, |(_, what)| what))));
            reported.insert(("", 0));
            continue;
        };
        let source = files.line(label, line).unwrap_or_default();
        // glslang carries on as if an unknown name were a `float`, and trips on its later uses.
        let mut words = source.split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_echo = words.any(|word| undeclared.contains(&word));
        if what.contains("undeclared identifier") {
            undeclared.extend(what.split('\'').nth(1));
        } else if is_echo || reported.contains(&(label, line)) {
            continue;
        }
        reported.insert((label, line));

        let failure = files.failure.as_ref().filter(|_| what.starts_with("'#include'"));
        let what = failure.cloned().unwrap_or_else(|| tidy(what));
        mistakes.add(stage, quote(files, label, line, &what));
        // After one has failed, every later `#include` is refused.
        if failure.is_some() {
            break;
        }
    }
    if reported.is_empty() {
        mistakes.add(stage, format!("{name}: {}", log.trim()));
    }
}

/// A message with its place, and the source text there.
pub(super) fn quote(files: &Files, label: &str, line: u32, what: &str) -> String {
    let source = files.line(label, line).unwrap_or_default().trim();
    let source: String = source.chars().take(QUOTED_CHARS).collect();
    format!("{}: {what}\n    {source}", files.place(label, line)).trim_end().to_owned()
}

/// Splits `label:line: what`.
fn split(error: &str) -> Option<(&str, u32, &str)> {
    let (place, what) = error.split_once(": ")?;
    let (label, line) = place.rsplit_once(':')?;
    // Negative numbers stand for the text that holds the defines.
    Some((if label.starts_with('-') { "<defines>" } else { label }, line.parse().ok()?, what))
}

/// Turns `'token' :  reason ` into `` `token`: reason``.
fn tidy(what: &str) -> String {
    let what = what.split_whitespace().collect::<Vec<_>>().join(" ");
    match what.strip_prefix('\'').and_then(|rest| rest.split_once("' : ")) {
        Some(("", reason)) => reason.to_owned(),
        Some((token, reason)) => format!("`{token}`: {reason}"),
        None => what,
    }
}
