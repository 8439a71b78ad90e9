//! SARIF 2.1.0.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Region, annotated, fingerprints, prose};
use crate::{
    check::{Entry, Report},
    diagnostic::{Origin, Rule},
    report::{explanation, inert, json},
    source::{Sources, Span},
};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// GitHub shows no more for one result.
const MOST_RELATED: usize = 100;

pub(crate) fn render(report: &Report) -> String {
    let rules = report.entries.iter().map(|entry| entry.finding.rule).sorted().dedup().collect_vec();
    let results =
        report.entries.iter().zip(fingerprints(report)).map(|(entry, it)| result(report, entry, &it));
    let failures =
        report.failures.iter().map(|it| json!({"level": "error", "message": message(&inert(&it.message))}));
    json::document(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "tfstage",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_iter().map(rule).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": report.failures.is_empty(),
                "toolExecutionNotifications": failures.collect::<Value>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Value>(),
        }],
    }))
}

fn rule(rule: Rule) -> Value {
    let help = format!("`tfstage explain {}` gives an example, and the ways out.", rule.name());
    json!({"id": rule.name(), "shortDescription": message(explanation::summary(rule)), "help": {"text": help}})
}

fn result(report: &Report, entry: &Entry, fingerprint: &str) -> Value {
    let (sources, finding) = (&report.sources, annotated(report, entry, false));
    let related = finding.causes.iter().flat_map(route).unique().take(MOST_RELATED).enumerate().map(
        |(id, (span, text))| json!({"id": id, "physicalLocation": physical(sources, span), "message": message(&inert(&text))}),
    );
    json!({
        "ruleId": finding.rule.name(),
        "level": finding.severity.name(),
        "message": message(&prose(sources, &finding)),
        "locations": [{"physicalLocation": physical(sources, entry.place)}],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": {"tfstage/v1": fingerprint},
        "properties": {"roots": report.roots_of(entry).map(|root| root.name.as_str()).collect::<Value>()},
    })
}

/// The cause, then each hop from there to the finding.
fn route(cause: &Origin) -> impl Iterator<Item = (Span, String)> {
    let hops = cause.path.iter().rev().map(|hop| (hop.span, format!("it passes through {}", hop.text)));
    [(cause.span, format!("{} is {}", cause.subject(), cause.reason))].into_iter().chain(hops)
}

fn physical(sources: &Sources, span: Span) -> Value {
    let Region { path, line, column, end_line, end_column } = Region::of(sources, span);
    json!({
        "artifactLocation": {"uri": utf8_percent_encode(&path, IN_PATH).to_string()},
        "region": {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column},
    })
}

/// In SARIF `{0}` is a placeholder, and `[a](b)` a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    let has_link = text.contains("](");
    json!({"text": if has_link { text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") } else { text }})
}
