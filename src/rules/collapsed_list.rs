//! Lists, blocks and maps that 0.11 refuses because one element is unknown.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{blocked::Blocked, origin::origins, underline};
use crate::{
    address::ObjectId,
    diagnostic::{Edit, Finding, Rule, Severity, apply_edits},
    eval::{Blocker, EvalContext, FirstRun, Phase},
    graph::Kind,
    migrate,
    source::{Sources, Span},
    syntax::{Expr, ExprKind},
    value::Value,
};

const BEFORE_STATE: &str = "0.11 checks this before it reads the state, so stages alone do not clear it";

pub(super) fn list(blocked: &Blocked, name: &str) -> Finding {
    let (span, address, is) = (blocked.blocker.span, &blocked.address, blocked.is());
    let message = format!("{name} of {address} should be a list, but {is} wholly unknown");
    let sources = &blocked.context.project.files.sources;
    let text = blocked.text(span);
    let (fix, shown) = match blocked.expr().and_then(|expr| spelled_out(sources, expr)) {
        Some(edits) => {
            let shown = edited(sources, span, &edits);
            (edits, shown)
        }
        // The closing marker of a heredoc needs its line to itself.
        None if text.starts_with("<<") => {
            let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let close =
                if text.ends_with('\n') { format!("]{line_break}") } else { format!("{line_break}]") };
            (vec![Edit::before(span, "["), Edit::after(span, close)], "brackets around it".into())
        }
        None => (vec![Edit::before(span, "["), Edit::after(span, "]")], format!("[{text}]")),
    };
    let finding = blocked.error(Rule::CollapsedList, message).note(BEFORE_STATE);
    let mut finding = Finding { fix, ..finding.help(format!("on 0.11, `tfstage fix` writes {shown}")) };
    let (graph, catalog) = (blocked.context.graph, blocked.context.catalog);
    let module = graph.scope_of(blocked.blocker.object);
    let migrated = blocked.expr().and_then(|expr| migrate::expression(graph, catalog, module, expr));
    finding.help.extend(migrated.map(|code| format!("for 0.12, `tfstage migrate` writes {code}")));
    finding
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

pub(super) fn blocks(blocked: &Blocked, name: &str) -> Finding {
    let message = format!(
        "the {name} blocks of {} {} wholly unknown",
        blocked.address,
        blocked.is().replace("is", "are")
    );
    blocked
        .error(Rule::CollapsedBlocks, message)
        .note(BEFORE_STATE)
        .help(format!("on 0.11, write them out as `{name} {{ … }}` blocks, whose fields may be unknown"))
        .help(format!("for 0.12, `tfstage migrate` writes a `dynamic \"{name}\"` block"))
}

pub(super) fn bracketed_map(blocked: &Blocked, name: &str, element: Option<Span>) -> Finding {
    let message = format!(
        "{name} of {} should be a map, but {} a list around an unknown",
        blocked.address,
        blocked.is()
    );
    let finding = blocked.error(Rule::BracketedMap, message).note(BEFORE_STATE);
    let Some(element) = element else {
        return finding.help("join the maps with merge(), and remove the brackets");
    };
    let span = blocked.blocker.span;
    let before = blocked.text(Span { start: span.start + 1, end: element.start, ..span });
    let after = blocked.text(Span { start: element.end, end: span.end - 1, ..span });
    let comments = [before, after].map(|text| text.trim_matches(|it: char| it.is_whitespace() || it == ','));
    let line_break = if blocked.text(span).contains("\r\n") { "\r\n" } else { "\n" };
    let kept =
        comments.iter().filter(|text| !text.is_empty()).map(|text| format!(" {text}{line_break}")).join("");
    let fix = vec![
        Edit::replace(Span { end: element.start, ..span }, ""),
        Edit::replace(Span { start: element.end, ..span }, kept),
    ];
    Finding { fix, ..finding.help(format!("on 0.11, `tfstage fix` writes {}", blocked.text(element))) }
}

pub(super) fn shortened(blocked: &Blocked) -> Finding {
    let message = format!("{} reads past the end of a list that {} unknown", blocked.address, blocked.is());
    let finding = blocked
        .error(Rule::ShortenedList, message)
        .note("inside brackets, an unknown list counts as one element");
    let finding = if blocked.blocker.phase == Phase::Validate { finding.note(BEFORE_STATE) } else { finding };
    finding.help(
        "remove the brackets around the list where it is passed to the module, or read it with element()",
    )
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
    let objects =
        graph.ids().filter(|&it| context.release.is_legacy() && context.is_editable(it)).collect_vec();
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
                findings.push((object, Finding { labels, causes, ..finding }));
            }
        });
        findings
    });
    each.collect()
}
