//! What to underline for a blocked expression: the call that collapses, and the unknown inside it.

use super::origin::reason;
use crate::{
    address::ObjectId,
    diagnostic::Label,
    graph::{Graph, Kind},
    source::Span,
    syntax::{Expr, ExprKind},
    value::{Cause, Collapse, Collapser, Route},
};

/// An expression on the way to a cause, and where in it the unknown is read.
struct Site<'p> {
    object: ObjectId,
    expr: &'p Expr,
    read: Option<Span>,
}

/// The first label lies in `span`. A collapse further up the route is shown too.
pub(super) fn labels(graph: &Graph, object: ObjectId, span: Span, route: &Route) -> Vec<Label> {
    let places = [(object, span)].into_iter().chain(route.hops.iter().map(|hop| (hop.object, hop.span)));
    let sources = route.hops.iter().map(|hop| Some(hop.object)).chain([route.cause.object()]);
    let sites: Vec<Option<Site>> = places
        .zip(sources)
        .map(|((object, span), source)| {
            let expr = graph[object].expr_at(span)?;
            let read = match (source, &route.cause) {
                (Some(source), _) => read_of(graph, object, span, source),
                (None, Cause::Function { span: call, .. }) => Some(*call).filter(|call| span.contains(*call)),
                (None, _) => None,
            };
            Some(Site { object, expr, read })
        })
        .collect();
    let unknown = |at: usize| {
        let text = if at + 1 == sites.len() { reason(graph, route) } else { "unknown".into() };
        Some(Label { span: sites[at].as_ref()?.read?, text })
    };
    let collapses =
        sites.iter().enumerate().rev().filter_map(|(at, site)| Some((at, collapse(graph, site.as_ref()?)?)));
    let here = || unknown(0).unwrap_or(Label { span, text: String::new() });
    match collapses.into_iter().next() {
        Some((0, collapse)) => [collapse].into_iter().chain(unknown(0)).collect(),
        Some((at, collapse)) => [here(), collapse].into_iter().chain(unknown(at)).collect(),
        None => [here()].into_iter().chain(route.collapse.as_ref().and_then(label)).collect(),
    }
}

fn label(Collapse { span, by }: &Collapse) -> Option<Label> {
    let text = match by {
        Collapser::Function(name) if name == "try" => {
            "an unknown part of this makes all of try() unknown".into()
        }
        Collapser::Function(name) => format!("one unknown element makes all of {name}() unknown"),
        Collapser::Filter | Collapser::Key | Collapser::Condition => return None,
    };
    Some(Label { span: *span, text })
}

/// The reference inside `within` by which `reader` reads `source`.
pub(super) fn read_of(graph: &Graph, reader: ObjectId, within: Span, source: ObjectId) -> Option<Span> {
    let is_source = |read: ObjectId| {
        let call =
            if graph.is_uninstalled(source) { Some(source) } else { graph.call_of(graph[source].module) };
        read == source || call.is_some_and(|call| read == Graph::whole_of(call))
    };
    let mut reads = graph.dependencies(reader).filter(|(_, edge)| within.contains(edge.span));
    reads.find(|(read, _)| is_source(*read)).map(|(_, edge)| edge.span)
}

/// In 0.11, where a collection around the unknown becomes unknown as a whole.
fn collapse(graph: &Graph, site: &Site) -> Option<Label> {
    let read = site.read.filter(|_| graph.project.release.collapses_collections())?;
    let mut innermost = None;
    site.expr.visit(&mut |expr| match &expr.kind {
        ExprKind::Call(call) if expr.span.contains(read) => {
            let is_splat = graph.project.files.sources.text(read).contains(".*.");
            if is_splat || matches!(call.name.text.as_str(), "list" | "map" | "concat" | "merge") {
                innermost = Some(call.name.span);
            }
        }
        _ => {}
    });
    if let Some(span) = innermost {
        return Some(Label {
            span,
            text: "in 0.11 one unknown element makes the whole result unknown".into(),
        });
    }
    let (span, noun) = match graph[site.object].kind {
        Kind::Local(local) => (local.name.span, "a local"),
        Kind::Output(_) => (Span { end: site.expr.span.start + 1, ..site.expr.span }, "an output"),
        _ => return None,
    };
    matches!(site.expr.kind, ExprKind::List(_) | ExprKind::Record(_))
        .then(|| Label { span, text: format!("in 0.11 {noun} with one unknown element is wholly unknown") })
}
