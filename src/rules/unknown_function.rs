//! A call of a function that the release does not have.

use crate::{
    diagnostic::{Finding, Rule, Severity, nearest},
    eval::{legacy, modern::functions},
    graph::Graph,
    release::Release,
    source::Span,
    syntax::ExprKind,
};

pub(super) fn finding(release: Release, span: Span, name: &str) -> Finding {
    let message = format!("{} has no such function: {name}", release.series());
    let finding = Finding::error(Rule::UnknownFunction, span, message);
    let names: Vec<&str> = if release.is_legacy() {
        legacy::function_names().collect()
    } else {
        functions::names(release).collect()
    };
    let finding = match (functions::introduced(name), nearest(name, names)) {
        _ if !release.is_legacy() && matches!(name, "list" | "map") => {
            let form = if name == "list" { "tolist([…])" } else { "tomap({ … })" };
            finding.note("it was removed in Terraform 0.15").help(format!("write {form}"))
        }
        (Some(first), _) => finding.note(format!("{name} was added in {}", first.title())),
        (None, Some(near)) => finding.help(format!("did you mean {near}?")),
        (None, None) => finding,
    };
    if release.is_legacy()
        && matches!(name, "tostring" | "tolist" | "toset" | "tomap" | "tonumber" | "tobool")
    {
        return finding.help(
            "remove the call: 0.11 converts by itself, and no conversion makes an unknown value known",
        );
    }
    finding
}

/// A release that is newer than we know may have it, so its result is taken as opaque.
pub(super) fn on_newer_release(graph: &Graph) -> Vec<Finding> {
    let (release, mut findings) = (graph.project.release, Vec::new());
    for object in graph.ids().filter(|_| release.is_newer_than_known()) {
        graph[object].visit(&mut |expr| {
            if let ExprKind::Call(call) = &expr.kind
                && !functions::exists(&call.name.text, release)
            {
                let message = format!(
                    "tfstage does not know the function {}, which {} may have",
                    call.name.text,
                    release.series()
                );
                findings
                    .push(Finding::new(Rule::UnknownFunction, Severity::Warning, message).at(call.name.span));
            }
        });
    }
    findings
}
