//! XML for test reporters: a failed test for each error and warning, and a passed one for each root with none.

use itertools::Itertools;

use super::{Region, annotated, plain, summary};
use crate::{
    check::{Entry, Report},
    diagnostic::Rule,
    report::{inert, words::inert_lines},
};

pub(crate) fn render(report: &Report) -> String {
    let failed =
        report.entries.iter().filter(|it| it.finding.is_problem()).map(|it| failed(report, it)).collect_vec();
    let passed = report.roots.iter().filter(|root| root.problems().next().is_none());
    let passed = passed
        .map(|root| format!("    <testcase classname=\"{}\" name=\"check\"/>\n", attribute(&root.name)));
    let unread = report.failures.iter().map(|failure| {
        let (path, message) = (attribute(&failure.path), attribute(&failure.message));
        format!("    <testcase classname=\"{path}\" name=\"check\">\n      <error message=\"{message}\"/>\n    </testcase>\n")
    });
    let (failures, errors) = (failed.len(), report.failures.len());
    let cases = failed.into_iter().chain(unread).chain(passed).collect_vec();
    let counts =
        format!("name=\"tfstage\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\"", cases.len());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts}>\n{}  </testsuite>\n</testsuites>\n",
        cases.concat()
    )
}

fn failed(report: &Report, entry: &Entry) -> String {
    let (finding, place) = (annotated(report, entry, false), Region::of(&report.sources, entry.place));
    let root = report.roots_of(entry).next();
    let diff = root.filter(|_| finding.rule == Rule::ChangedStages).and_then(summary::diff);
    let body = inert_lines(&[plain(&report.sources, &finding)].into_iter().chain(diff).join("\n"));
    let (rule, file) = (finding.rule.name(), attribute(&place.path));
    format!(
        "    <testcase classname=\"{}\" name=\"{rule} at {file}:{line}:{}\" file=\"{file}\" line=\"{line}\">\n      \
         <failure type=\"{}\" message=\"{}\">{}</failure>\n    </testcase>\n",
        attribute(root.map_or("", |root| &root.name)),
        place.column,
        finding.severity.name(),
        attribute(&finding.message),
        legal(&quick_xml::escape::partial_escape(&body)),
        line = place.line,
    )
}

fn attribute(text: &str) -> String {
    legal(&quick_xml::escape::escape(inert(text)))
}

/// Besides control characters, XML has no way to write these two.
fn legal(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
