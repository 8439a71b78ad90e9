//! The findings of a report as a person reads them.

use itertools::Itertools;

use super::{Entry, Report, slashed};
use crate::{
    diagnostic::{Finding, Rule},
    source::Span,
    words::{counted, listed},
};

/// The most roots or addresses that a note names, unless all are asked for.
pub(crate) const MOST_NAMES: usize = 6;

/// An entry's finding, with notes on where else it occurs.
pub(crate) fn annotated(report: &Report, entry: &Entry, verbose: bool) -> Finding {
    let most = if verbose { usize::MAX } else { MOST_NAMES };
    let mut finding = entry.finding.clone();
    let (alike, milder): (Vec<_>, Vec<_>) =
        entry.occurrences.iter().partition(|it| it.severity == finding.severity);
    let others = alike.iter().filter_map(|it| it.address.as_ref()).unique().skip(1).collect_vec();
    let same = (!others.is_empty()).then(|| format!("the same holds for {}", listed(others, most)));

    let name = |root: usize| report.roots[root].name.as_str();
    let sure = alike.iter().map(|it| name(it.root)).unique().collect_vec();
    let unsure = milder.iter().map(|it| name(it.root)).unique().filter(|it| !sure.contains(it)).collect_vec();
    let folder = report.sources.file(entry.place.file).path.parent().map(path_clean::clean);
    let is_plain =
        report.roots.len() == 1 || (folder.is_some_and(|it| sure == [slashed(&it)]) && unsure.is_empty());
    let affects = (!is_plain).then(|| {
        let less = if unsure.is_empty() {
            String::new()
        } else {
            format!("; less gravely, {}", listed(unsure, most))
        };
        format!(
            "it affects {} {}{less}",
            if sure.len() == 1 { "the root" } else { "the roots" },
            listed(sure, most)
        )
    });
    finding.notes.splice(..0, affects.into_iter().chain(same));
    finding
}

/// The findings for a person to read, each with its place. One stands for the modules that are not installed.
pub(crate) fn for_readers(report: &Report, verbose: bool) -> Vec<(Finding, Span)> {
    let is_absent = |entry: &&Entry| !verbose && entry.finding.rule == Rule::ModuleNotInstalled;
    let absent = report.entries.iter().filter(is_absent).collect_vec();
    let shown = report
        .entries
        .iter()
        .filter(|entry| (absent.len() < 2 || !is_absent(entry)) && (verbose || !entry.finding.is_echo));
    let mut findings = shown.map(|entry| (annotated(report, entry, verbose), entry.place)).collect_vec();
    if let [first, _, ..] = absent.as_slice() {
        let roots =
            absent.iter().flat_map(|entry| report.roots_of(entry)).map(|it| &it.name).unique().collect_vec();
        let message = format!(
            "{} are not installed, so nothing inside them is analysed",
            counted(absent.len(), "module")
        );
        let mut finding = Finding::new(Rule::ModuleNotInstalled, first.finding.severity, message);
        if report.roots.len() > 1 {
            finding = finding.note(format!("they are called from {}", listed(roots, MOST_NAMES)));
        }
        finding.help.clone_from(&first.finding.help);
        let at = findings.partition_point(|(other, _)| other.severity <= finding.severity);
        findings.insert(at, (finding.help("--verbose shows each call"), first.place));
    }
    findings
}
