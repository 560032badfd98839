//! The ratios to raw as a bar chart, with a panel for each backend.

use crate::entry::Contender;
use crate::table::{self, Column};
use crate::timing::Timings;
use harness::Backend;

const MARGIN: f64 = 20.0;
const PANEL_WIDTH: f64 = 460.0;
const PANEL_TOP: f64 = 92.0;
const LABEL_WIDTH: f64 = 140.0;
const BAR_HEIGHT: f64 = 13.0;
const ROW_GAP: f64 = 11.0;
/// The width of a bar that equals raw.
const UNIT: f64 = 44.0;
/// Longer bars are cut off here, and end in a point.
const LONGEST: f64 = 6.0;

const SERIES: [(Column, &str); 4] = [
    (Column::Of(Contender::Lockstride), "#0969da"),
    (Column::Of(Contender::Wgpu), "#e69f00"),
    (Column::Of(Contender::Glium), "#cc79a7"),
    (Column::RawMultiDraw, "#8c959f"),
];

pub fn svg(timings: &Timings) -> String {
    let mut body = text(MARGIN, 30.0, r#"font-size="15" font-weight="bold""#, TITLE);
    for (i, (column, colour)) in SERIES.into_iter().enumerate() {
        let x = MARGIN + i as f64 * 100.0;
        body += &bar(x, 44.0, BAR_HEIGHT, false, colour);
        body += &text(x + 18.0, 54.0, "", &column.name());
    }
    let (mut right, mut bottom) = (MARGIN, PANEL_TOP);
    for backend in Backend::ALL {
        if let Some((panel, end)) = panel(timings, backend, right) {
            body += &panel;
            (right, bottom) = (right + PANEL_WIDTH, bottom.max(end));
        }
    }
    let (width, height) = (right.max(PANEL_WIDTH + MARGIN) + MARGIN, bottom + MARGIN);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" font-size=\"12\" \
         fill=\"#1f2328\">\n<title>{TITLE}</title>\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{body}</svg>\n"
    )
}

const TITLE: &str = "Time per operation against raw calls (shorter is better)";

/// Returns the panel and where it ends, unless it has no bars.
fn panel(timings: &Timings, backend: Backend, left: f64) -> Option<(String, f64)> {
    let (axis, mut y) = (left + LABEL_WIDTH, PANEL_TOP);
    let mut rows = String::new();
    for workload in table::rows(timings.entries(), backend) {
        let top = y;
        for (column, colour) in SERIES {
            let entry = column.entry(backend, workload);
            let Some(ratio) = entry.and_then(|entry| timings.ratio(entry, entry.floor())) else {
                continue;
            };
            let width = ratio.min(LONGEST) * UNIT;
            let label = format!("{ratio:.*}×", if ratio < 10.0 { 2 } else { 0 });
            rows += &bar(axis, y, width, ratio > LONGEST, colour);
            rows += &text(axis + width.max(UNIT) + 5.0, y + 10.0, r#"font-size="11""#, &label);
            y += BAR_HEIGHT + 1.0;
        }
        if y > top {
            let middle = (top + y) / 2.0 + 3.0;
            rows += &text(axis - 8.0, middle, r#"text-anchor="end""#, &workload.to_string());
            y += ROW_GAP;
        }
    }
    let (raw, top, end) = (axis + UNIT, PANEL_TOP - 5.0, y - ROW_GAP + 4.0);
    let heading = r#"text-anchor="end" font-size="14" font-weight="bold""#;
    let frame = [
        text(axis - 8.0, top - 5.0, heading, table::backend_name(backend)),
        text(raw, top - 5.0, r#"text-anchor="middle""#, "raw"),
        format!("<path d=\"M{raw} {top}V{end}\" stroke=\"#1f2328\" stroke-dasharray=\"3 2\"/>\n"),
    ];
    (!rows.is_empty()).then(|| (rows + &frame.concat(), end))
}

fn bar(x: f64, y: f64, width: f64, cut: bool, colour: &str) -> String {
    let (point, half) = (if cut { BAR_HEIGHT / 2.0 } else { 0.0 }, BAR_HEIGHT / 2.0);
    let length = width - point;
    let outline = format!("M{x} {y}h{length:.1}l{point} {half}l-{point} {half}H{x}z");
    format!("<path d=\"{outline}\" fill=\"{colour}\"/>\n")
}

/// The content is always a fixed name or a number, so it needs no escaping.
fn text(x: f64, y: f64, style: &str, content: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {style}>{content}</text>\n")
}
