//! One object. Keys may be added, but never dropped or retyped.

use serde_json::{Value, json};

use super::summary;
use crate::{
    check::{Entry, Report, Root},
    diagnostic::Severity,
    report::json,
};

pub(crate) fn render(report: &Report) -> String {
    let failures = report.failures.iter().map(|it| json!({"path": it.path, "message": it.message}));
    json::document(&json!({
        "format_version": json::FORMAT_VERSION,
        "errors": report.count(Severity::Error),
        "warnings": report.count(Severity::Warning),
        "findings": report.entries.iter().map(|entry| finding(report, entry)).collect::<Value>(),
        "roots": report.roots.iter().map(root).collect::<Value>(),
        "failures": failures.collect::<Value>(),
    }))
}

fn finding(report: &Report, entry: &Entry) -> Value {
    let occurrences = entry.occurrences.iter().map(
        |it| json!({"root": report.roots[it.root].name, "address": it.address, "severity": it.severity.name()}),
    );
    let mut finding = json::finding(&report.sources, &entry.finding);
    finding["roots"] = report.roots_of(entry).map(|root| root.name.as_str()).collect();
    finding["occurrences"] = occurrences.collect();
    finding
}

fn root(root: &Root) -> Value {
    let (analysis, plain) = (&root.analysis, &root.analysis.plain);
    let last = analysis.unnamed.is_none().then_some(plain);
    let stages = analysis.stages.iter().flat_map(|stages| stages.iter().chain(last)).map(|stage| {
        let targets: Value = stage.targets.iter().map(|target| target.address.to_string()).collect();
        json!({"targets": targets, "required": stage.required})
    });
    json!({
        "path": root.name,
        "terraform": root.release.to_string(),
        "terraform_from": root.release_origin,
        "outcome": analysis.outcome.name(),
        "complete": analysis.unnamed.is_none(),
        "stages": stages.collect::<Value>(),
        "commands": root.commands,
        "accepted": root.accepted,
        "ignored": root.ignored,
        "record_diff": summary::diff(root),
    })
}
