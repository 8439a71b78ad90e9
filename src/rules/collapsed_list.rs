//! A list that 0.11 refuses because one element is unknown.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    blocked::{BEFORE_STATE, Blocked},
    origin::origins,
    underline,
};
use crate::{
    address::ObjectId,
    diagnostic::{Applicability, Edit, Finding, Fix, Rule, Severity, apply_edits},
    eval::{Blocker, EvalContext, FirstRun},
    graph::Kind,
    migrate,
    release::Release,
    source::{Sources, Span},
    syntax::{Expr, ExprKind},
    value::Value,
};

pub(super) fn finding(blocked: &Blocked, name: &str) -> Finding {
    let (graph, span) = (blocked.context.graph, blocked.blocker.span);
    let message =
        format!("{name} of {} should be a list, but {} wholly unknown", blocked.address(), blocked.is());
    let shown = match fix(blocked).filter(|_| !blocked.text(span).starts_with("<<")) {
        Some(fix) => edited(&graph.project.files.sources, span, &fix.edits),
        None => "brackets around it".into(),
    };
    let mut finding = blocked.error(Rule::CollapsedList, message).note(BEFORE_STATE);
    finding.help.push(format!("on 0.11, `tfstage fix` writes {shown}"));
    let module = graph.scope_of(blocked.blocker.object);
    let migrated = blocked.expr().and_then(|expr| migrate::expression(graph, Release::V0_12, module, expr));
    finding.help.extend(migrated.map(|code| format!("for 0.12, `tfstage migrate` writes {code}")));
    finding
}

pub(super) fn fix(blocked: &Blocked) -> Option<Fix> {
    if let Some(edits) = blocked.expr().and_then(|it| spelled_out(&blocked.context.project.files.sources, it))
    {
        return Fix::new(Applicability::Safe, edits);
    }
    let (span, text) = (blocked.blocker.span, blocked.text(blocked.blocker.span));
    // The closing marker of a heredoc needs its line to itself.
    let line_break = if !text.starts_with("<<") {
        ""
    } else if text.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let close = if text.ends_with('\n') { format!("]{line_break}") } else { format!("{line_break}]") };
    Fix::new(Applicability::SafeOn0_11, [Edit::before(span, "["), Edit::after(span, close)])
}

/// `"${list(a, b)}"` as `["${a}", "${b}"]`. Only what lies between the elements is replaced, since
/// another edit may fall inside one.
fn spelled_out(sources: &Sources, expr: &Expr) -> Option<Vec<Edit>> {
    let ExprKind::Call(call) = &expr.lone_interpolation()?.kind else { return None };
    let text = sources.text(expr.span);
    // An escape means one thing inside `${ }` and another outside.
    if call.name.text != "list" || !text.starts_with('"') || text.contains(['\\', '\n']) {
        return None;
    }
    let (mut edits, mut start, mut closing) = (Vec::new(), expr.span.start, "[".to_owned());
    for argument in &call.arguments {
        let is_quoted = matches!(argument.kind, ExprKind::String(_) | ExprKind::Template(_));
        let (open, close) = if is_quoted { ("", "") } else { ("\"${", "}\"") };
        let separator = if edits.is_empty() { "" } else { ", " };
        let gap = Span { start, end: argument.span.start, ..expr.span };
        edits.push(Edit::replace(gap, format!("{closing}{separator}{open}")));
        (start, closing) = (argument.span.end, close.into());
    }
    edits.push(Edit::replace(Span { start, ..expr.span }, closing + "]"));
    Some(edits)
}

/// The text of `span` after `edits`, which lie in it.
fn edited(sources: &Sources, span: Span, edits: &[Edit]) -> String {
    let shifted = |edit: &Edit| {
        let (start, end) = (edit.span.start - span.start, edit.span.end - span.start);
        Edit::replace(Span { start, end, ..span }, &edit.text)
    };
    apply_edits(sources.text(span), &edits.iter().map(shifted).collect_vec()).unwrap_or_default()
}

/// The collapses that no blocker minds yet. A later `count` or list argument would.
pub(super) fn harmless(collapses: Vec<(ObjectId, Finding)>, blockers: &[Blocker]) -> Vec<Finding> {
    if collapses.is_empty() {
        return Vec::new();
    }
    let routes = blockers.iter().flat_map(|blocker| blocker.trace.routes());
    let hops = routes.flat_map(|route| route.hops).map(|hop| hop.object);
    let involved: FxHashSet<_> = blockers.iter().map(|blocker| blocker.object).chain(hops).collect();
    collapses.into_iter().filter(|(object, _)| !involved.contains(object)).map(|(_, note)| note).collect()
}

/// Each list that collapses, with the note that it gets if it blocks nothing.
pub(super) fn collapses<'w>(context: &'w EvalContext<'w>, first: &FirstRun<'w>) -> Vec<(ObjectId, Finding)> {
    let graph = context.graph;
    let objects = graph
        .ids()
        .filter(|&it| context.release.collapses_collections() && context.is_editable(it))
        .collect_vec();
    let each = objects.into_par_iter().flat_map_iter(|object| {
        let mut findings = Vec::new();
        graph[object].visit(&mut |expr| {
            if let Some(ExprKind::Call(call)) = expr.lone_interpolation().map(|inner| &inner.kind)
                && matches!(call.name.text.as_str(), "list" | "concat")
                && (graph[object].resource().is_none() || first.run.plan.has_instances(object))
                && let Some(scope) = first.run.plan.scopes(object).next()
                && let scope =
                    if matches!(graph[object].kind, Kind::Variable(..)) { scope.in_caller() } else { scope }
                && let Ok(Value::Unknown(unknown)) = scope.evaluate(expr)
                && unknown.trace.is_certain()
            {
                let (address, routes) = (graph.address(object), unknown.trace.routes());
                let message =
                    format!("{}() in {address} is wholly unknown, which blocks nothing", call.name.text);
                let labels = routes.first().map(|route| underline::labels(graph, object, expr.span, route));
                let finding =
                    Finding::new(Rule::CollapsedList, Severity::Note, message).at(expr.span).about(address);
                let (labels, causes) = (labels.unwrap_or_default(), origins(graph, &routes));
                findings.push((object, Finding { labels, causes: causes.into(), ..finding }));
            }
        });
        findings
    });
    each.collect()
}
