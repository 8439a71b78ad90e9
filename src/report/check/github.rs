//! Workflow commands, which GitHub Actions shows as annotations.

use itertools::Itertools;

use super::{Region, for_readers, prose, summary};
use crate::{
    check::Report,
    diagnostic::{Finding, Severity},
    report::inert,
    source::{Sources, Span},
};

pub(crate) fn render(report: &Report, verbose: bool) -> String {
    let failures =
        report.failures.iter().map(|it| format!("::error title=tfstage::{}", data(&inert(&it.message))));
    let findings = for_readers(report, verbose);
    let findings = findings.iter().map(|(finding, place)| annotation(&report.sources, finding, *place));
    // Each line of a log may hold a command, so the user's text is only ever the data of one of ours.
    let details = summary::diffs(report) + &summary::stages(report);
    let details = (findings.len() > 0 && !details.is_empty())
        .then(|| format!("::notice title=tfstage::{}", data(details.trim_end())));
    let last = [summary::totals(report).as_str()].into_iter().chain(summary::advice(report)).join(" ");
    failures.chain(findings).chain(details).chain([last]).join("\n") + "\n"
}

fn annotation(sources: &Sources, finding: &Finding, span: Span) -> String {
    let Region { path, line, column, end_line, end_column } = Region::of(sources, span);
    let command = if finding.severity == Severity::Note { "notice" } else { finding.severity.name() };
    let file = data(&inert(&path)).replace(':', "%3A").replace(',', "%2C");
    // GitHub takes columns only within one line.
    let end = if line == end_line {
        format!("col={column},endColumn={end_column}")
    } else {
        format!("endLine={end_line}")
    };
    let (rule, text) = (finding.rule.name(), data(&prose(sources, finding)));
    format!("::{command} file={file},line={line},{end},title=tfstage {rule}::{text}")
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
