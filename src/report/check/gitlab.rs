//! A Code Quality report, which GitLab shows on a merge request.

use serde_json::json;

use super::{Region, annotated, fingerprints, prose};
use crate::{
    check::Report,
    diagnostic::Severity,
    report::{inert, json},
};

pub(crate) fn render(report: &Report) -> String {
    let issues = report.entries.iter().zip(fingerprints(report)).map(|(entry, fingerprint)| {
        let (finding, place) = (annotated(report, entry, false), Region::of(&report.sources, entry.place));
        json!({
            "description": inert(&finding.message),
            "check_name": finding.rule.name(),
            "fingerprint": fingerprint,
            "severity": match finding.severity {
                Severity::Error => "major",
                Severity::Warning => "minor",
                Severity::Note => "info",
            },
            "location": {"path": place.path, "lines": {"begin": place.line, "end": place.end_line}},
            "content": {"body": crate::report::markdown::fenced("text", &prose(&report.sources, &finding))},
        })
    });
    json::document(&issues.collect())
}
