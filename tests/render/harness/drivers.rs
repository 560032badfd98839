//! Names each driver that the tests meet, and knows which tests its own bugs defeat.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Mutex;

use lockstride::Adapter;

const BUGS: &str = include_str!("../driver_bugs.md");

fn describe(adapter: &Adapter) -> String {
    format!("{} on {} ({})", adapter.api, adapter.name, adapter.driver)
}

/// Writes past the test runner, which shows the output of failed tests alone.
fn say(line: &str) {
    let _ = std::io::stderr().write_all(format!("\n{line}\n").as_bytes());
}

/// Prints the driver's name, the first time that it is seen.
pub(super) fn announce(adapter: &Adapter) {
    static SEEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let blank = if super::draws() { "" } else { ", which draws nothing: no result is compared" };
    let line = format!("driver: {}{blank}", describe(adapter));
    if SEEN.lock().unwrap().insert(line.clone()) {
        say(&line);
    }
}

/// Whether the table of driver bugs lists the calling test for this driver. If so, it says so.
pub(crate) fn is_defeated_by(adapter: &Adapter) -> bool {
    let (thread, driver) = (std::thread::current(), describe(adapter));
    let test = thread.name().unwrap_or_default();
    let listed = lists(BUGS, &driver, test);
    if listed {
        say(&format!("left out: {test}, for a bug of {driver} that driver_bugs.md describes"));
    }
    listed
}

/// A row applies if the driver's description has all the code spans of its first cell, and the
/// test's name is among those of its second.
fn lists(table: &str, driver: &str, test: &str) -> bool {
    fn spans(cell: &str) -> impl Iterator<Item = &str> {
        cell.split('`').skip(1).step_by(2)
    }
    table.lines().any(|row| match Vec::from_iter(row.split('|'))[..] {
        ["", drivers, tests, ..] => {
            spans(drivers).all(|word| driver.contains(word)) && spans(tests).any(|t| t == test)
        }
        _ => false,
    })
}

#[test]
fn a_row_applies_to_its_own_driver_version_and_tests() {
    let table = "| Driver | Tests |\n|---|---|\n| `zink`, `25.0` | `a::b::gl`, `a::c::gl` | `d` |";
    assert!(lists(table, "OpenGL on zink (Mesa 25.0.7)", "a::c::gl"));
    assert!(!lists(table, "OpenGL on zink (Mesa 26.2.3)", "a::c::gl"));
    assert!(!lists(table, "OpenGL on zink (Mesa 25.0.7)", "a::c::vk"));
    assert!(!lists(table, "OpenGL on zink (Mesa 25.0.7)", "d"));
}
