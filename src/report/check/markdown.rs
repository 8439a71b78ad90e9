//! A comment for a pull request. The user's text stands only in code blocks, where it links and mentions nothing.

use itertools::Itertools;

use super::{for_readers, plain, summary};
use crate::{
    check::Report,
    report::{counted, inert},
};

/// GitHub refuses a comment of more than 65,536 characters. This leaves room for our own lines.
const MOST_BYTES: usize = 64_000;

pub(crate) fn render(report: &Report, verbose: bool) -> String {
    let failures =
        report.failures.iter().map(|failure| format!("error: {}", inert(&failure.message))).join("\n");
    let overview = [("text", failures), ("diff", summary::diffs(report)), ("text", summary::stages(report))];
    let overview =
        overview.into_iter().filter(|(_, text)| !text.is_empty()).map(|(it, text)| fenced(it, &text));
    let findings = for_readers(report, verbose).into_iter();
    let blocks =
        overview.chain(findings.map(|(finding, _)| fenced("text", &plain(&report.sources, &finding))));

    let advice = summary::advice(report).map(|advice| format!(" {advice}")).unwrap_or_default();
    let mut text = format!("### tfstage\n\n{}{advice}\n", summary::totals(report));
    let mut left_out = 0;
    for block in blocks {
        if text.len() + block.len() > MOST_BYTES {
            left_out += 1;
        } else {
            text = text + "\n" + &block;
        }
    }
    if left_out > 0 {
        text = format!("{text}\n{} did not fit; `tfstage check` prints all.\n", counted(left_out, "part"));
    }
    text
}

/// The fence is longer than any run of backticks inside it.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}
