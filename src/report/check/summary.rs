//! How a check ends: what each root needs, how it differs from its record, and the totals.

use itertools::Itertools;

use crate::{
    check::{Drift, Report, Root},
    diagnostic::Severity,
    report::{counted, inert, words::inert_lines},
};

/// One root is given with its commands. Of many, those that need more than an apply get a line each.
pub(super) fn stages(report: &Report) -> String {
    let needs_more = |root: &Root| root.commands.len() != 1 && root.problems().next().is_some();
    if let [root] = report.roots.as_slice() {
        let commands = root.commands.iter().filter(|_| needs_more(root));
        return commands.fold(format!("# {}\n", root.summary), |text, command| text + command + "\n");
    }
    let staged = report.roots.iter().filter(|root| needs_more(root)).collect_vec();
    let mut lines =
        staged.iter().map(|root| format!("{}: {}\n", inert(&root.name), root.summary)).collect_vec();
    if staged.iter().any(|root| !root.commands.is_empty()) {
        lines.push("`tfstage plan DIR` prints the commands for a root.\n".into());
    }
    lines.concat()
}

/// The diffs against the record, which are empty where it holds.
pub(super) fn diffs(report: &Report) -> String {
    report.roots.iter().filter_map(diff).collect()
}

pub(super) fn diff(root: &Root) -> Option<String> {
    match &root.drift {
        Some(Drift::Worse(diff)) => Some(inert_lines(diff)),
        _ => None,
    }
}

/// `Checked 3 roots: 1 error, 2 warnings; 4 accepted by the record.`
pub(super) fn totals(report: &Report) -> String {
    let found = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter(|&severity| report.count(severity) > 0)
        .map(|severity| counted(report.count(severity), severity.name()))
        .join(", ");
    let sum = |count: fn(&Root) -> usize| report.roots.iter().map(count).sum::<usize>();
    let (accepted, ignored) = (sum(|root| root.accepted), sum(|root| root.ignored));
    let nothing = if accepted > 0 { "nothing new" } else { "no findings" };
    let parts = [
        Some(if found.is_empty() { nothing.into() } else { found }),
        (accepted > 0).then(|| format!("{accepted} accepted by the record")),
        (ignored > 0).then(|| format!("{ignored} ignored")),
        (!report.failures.is_empty())
            .then(|| format!("{} could not be read", counted(report.failures.len(), "path"))),
    ];
    format!("Checked {}: {}.", counted(report.roots.len(), "root"), parts.into_iter().flatten().join("; "))
}

/// What to do about the record, where anything is to be done.
pub(super) fn advice(report: &Report) -> Option<&'static str> {
    let drifts = report.roots.iter().filter_map(|root| root.drift.as_ref());
    drifts.max_by_key(|drift| matches!(drift, Drift::Worse(_))).map(|drift| match drift {
        Drift::Worse(_) => "To accept the change, run this again with --record.",
        Drift::Better => "The record holds more than is found now; --record brings it up to date.",
    })
}

/// The last lines, for any format that a person reads as it is.
pub(super) fn ending(report: &Report) -> String {
    let advice = advice(report).map(|advice| format!(" {advice}")).unwrap_or_default();
    format!("{}{}{advice}\n", stages(report), totals(report))
}
