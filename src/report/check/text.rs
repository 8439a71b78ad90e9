//! For a terminal.

use itertools::Itertools;

use super::{for_readers, summary};
use crate::{
    check::Report,
    report::{diff, findings},
};

pub(crate) fn render(report: &Report, verbose: bool) -> String {
    let shown = for_readers(report, verbose).into_iter().map(|(finding, _)| finding).collect_vec();
    let diffs = diff::coloured(&summary::diffs(report));
    let gap = if diffs.is_empty() { "" } else { "\n" };
    format!("{}{diffs}{gap}{}", findings::text(&report.sources, &shown, verbose), summary::ending(report))
}
