//! A comment for a pull request.

use itertools::Itertools;

use super::{for_readers, summary};
use crate::{
    check::Report,
    report::{findings::plain, inert, markdown::Markdown},
};

pub(crate) fn render(report: &Report, verbose: bool) -> String {
    let advice = summary::advice(report).map(|advice| format!(" {advice}")).unwrap_or_default();
    let mut page = Markdown::new(format!("### tfstage\n\n{}{advice}\n", summary::totals(report)));
    let failures =
        report.failures.iter().map(|failure| format!("error: {}", inert(&failure.message))).join("\n");
    let overview = [("text", failures), ("diff", summary::diffs(report)), ("text", summary::stages(report))];
    for (language, text) in overview.iter().filter(|(_, text)| !text.is_empty()) {
        page.block(language, text);
    }
    for (finding, _) in for_readers(report, verbose) {
        page.block("text", &plain(&report.sources, &finding));
    }
    page.finish("tfstage check")
}
