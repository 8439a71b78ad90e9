//! The JSON form of findings. Keys may be added, but never dropped or retyped.

use serde_json::{Value, json};

use crate::{
    diagnostic::{Finding, Origin},
    source::{Sources, Span},
};

pub(crate) const FORMAT_VERSION: u32 = 1;

/// Indented, with a last newline.
pub(crate) fn document(value: &Value) -> String {
    // JSON lets the second range of control characters stand as it is, and a terminal would act on it.
    let escaped = |it: char| match it {
        '\u{7f}'..='\u{9f}' => format!("\\u{:04x}", u32::from(it)),
        _ => it.to_string(),
    };
    let text = format!("{value:#}\n");
    if text.contains(|it| matches!(it, '\u{7f}'..='\u{9f}')) {
        text.chars().map(escaped).collect()
    } else {
        text
    }
}

pub(crate) fn finding(sources: &Sources, finding: &Finding) -> Value {
    json!({
        "rule": finding.rule.name(),
        "severity": finding.severity.name(),
        "address": finding.address,
        "message": finding.message,
        "location": finding.span.map(|span| location(sources, span)),
        "call": finding.call.map(|span| location(sources, span)),
        "causes": finding.causes.iter().map(|it| cause(sources, it)).collect::<Value>(),
        "hinges_on": finding.hinge,
        "notes": finding.notes,
        "help": finding.help,
        "fixable": finding.is_fixable(),
    })
}

pub(super) fn cause(sources: &Sources, cause: &Origin) -> Value {
    let hops =
        cause.path.iter().map(|hop| json!({"address": hop.text, "location": location(sources, hop.span)}));
    json!({
        "address": cause.address,
        "attribute": cause.attribute,
        "reason": cause.reason,
        "location": location(sources, cause.span),
        "path": hops.collect::<Value>(),
    })
}

pub(crate) fn location(sources: &Sources, span: Span) -> Value {
    let location = sources.locate(span);
    json!({"file": location.path.to_string_lossy(), "line": location.line, "column": location.column})
}
