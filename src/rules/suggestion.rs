//! The usual edit that does without a stage, for each shape of expression, in the user's own names.

use itertools::Itertools;

use super::{
    blocked::Blocked,
    new_keys::{self, NewKeys},
    underline::read_of,
};
use crate::{
    address::Mode,
    graph::{EdgeKind, Kind},
    source::Span,
    syntax::{BinaryOperator, Expr, ExprKind, Reference, Step, StepKind},
};

const LEAD: &str = "to do without a stage,";

/// Where a `depends_on` defers the data source that the value comes from.
pub(super) fn narrower_wait(blocked: &Blocked) -> Option<String> {
    let (graph, route) = (blocked.context.graph, blocked.routes.first()?);
    let waiter = route.hops.last()?.object;
    let cause = route.cause.object()?;
    let waits = graph.dependencies(waiter).filter(|(_, edge)| edge.kind == EdgeKind::DependsOn);
    let (_, edge) = waits.into_iter().find(|(awaited, _)| graph.pulled_in([*awaited]).contains(cause))?;
    let (entry, name) = (blocked.text(edge.span), graph[waiter].name());
    match graph[waiter].kind {
        Kind::Call(..) => Some(format!(
            "{LEAD} take {entry} out of `depends_on` of {name}, where it defers every data source, and pass its outputs to what needs them"
        )),
        Kind::Resource(_) if graph[waiter].is(Mode::Data) => Some(format!(
            "{LEAD} take {entry} out of `depends_on` of {name}, and put it on the resources that have to wait"
        )),
        _ => None,
    }
}

pub(super) fn for_count(blocked: &Blocked) -> Option<String> {
    let (expr, read) = (blocked.expr()?, unknown_read(blocked)?);
    let mut help = None;
    expr.visit(&mut |inner| {
        let with = |replacement: &str| {
            let (before, after) =
                (Span { end: inner.span.start, ..expr.span }, Span { start: inner.span.end, ..expr.span });
            format!("{}{replacement}{}", blocked.text(before), blocked.text(after))
                .split_whitespace()
                .join(" ")
        };
        let found = match &inner.kind {
            ExprKind::Binary(operator @ (BinaryOperator::Equal | BinaryOperator::NotEqual), operands) => {
                presence_test(operands, read).map(|tested| {
                    let flag = format!("has_{}", stem(tested));
                    let not = if *operator == BinaryOperator::Equal { "!" } else { "" };
                    format!(
                        "{LEAD} add a boolean input `{flag}` and write {}",
                        with(&format!("{not}var.{flag}"))
                    )
                })
            }
            ExprKind::Call(call) if call.name.text == "length" => match call.arguments.as_slice() {
                [Expr { kind: ExprKind::Reference(list), span }] if *span == read => match splat(list) {
                    Some(step) if blocked.context.release.has_flat_attributes() => {
                        let resource = blocked.text(Span { end: step.span.start, ..*span });
                        Some(format!("{LEAD} write {}", with(&format!("{resource}.count"))))
                    }
                    _ if list.root == "var" => {
                        let number = format!("{}_count", stem(list));
                        Some(format!(
                            "{LEAD} pass the length as an input `{number}` and write {}",
                            with(&format!("var.{number}"))
                        ))
                    }
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        };
        help = help.take().or(found);
    });
    help
}

/// The edit, and then what keeps the instances that exist.
pub(super) fn for_keys(blocked: &Blocked) -> Vec<String> {
    let Some((edit, keys)) = constant_keys(blocked) else { return Vec::new() };
    let object = blocked.context.graph[blocked.blocker.object];
    let has_objects = object.is(Mode::Managed) || matches!(object.kind, Kind::Call(..));
    [edit].into_iter().chain(has_objects.then(|| new_keys::moves(blocked, keys.as_ref()))).collect()
}

fn constant_keys<'a>(blocked: &Blocked<'a>) -> Option<(String, Option<NewKeys<'a>>)> {
    let expr = blocked.expr()?;
    let set = match &expr.kind {
        ExprKind::Call(call) if call.name.text == "toset" => call.arguments.first()?,
        _ => expr,
    };
    let (map, keys) = match &set.kind {
        ExprKind::List(elements) if !elements.is_empty() => {
            let names = elements.iter().map(key_for).collect_vec();
            let key = |at: usize| match &names[at] {
                Some(name) if names.iter().flatten().all_unique() => name.clone(),
                _ => format!("item_{at}"),
            };
            let entries = elements
                .iter()
                .enumerate()
                .map(|(at, it)| format!("{} = {}", key(at), blocked.text(it.span)));
            (
                format!("{{ {} }}", entries.format(", ")),
                NewKeys::Named(set, (0..names.len()).map(key).collect()),
            )
        }
        ExprKind::Reference(list) if let Some(step) = splat(list) => {
            let resource = blocked.text(Span { end: step.span.start, ..set.span });
            let attribute = blocked.text(Span { start: step.span.end, ..set.span });
            (
                format!("{{ for index, item in {resource} : index => item{attribute} }}"),
                NewKeys::Positions(set),
            )
        }
        ExprKind::Reference(list) if list.root == "var" && list.steps.len() == 1 && set.span != expr.span => {
            let name = blocked.text(set.span);
            return Some((
                format!("{LEAD} make {name} a map with constant keys, and write for_each = {name}"),
                None,
            ));
        }
        ExprKind::For(each)
            if each.condition.is_none() && each.head.key.is_none() && is_keyed_by_element(each) =>
        {
            let (symbol, collection) = (&each.head.value.text, blocked.text(each.head.collection.span));
            let value = blocked.text(each.value.span);
            (format!("{{ for index, {symbol} in {collection} : index => {value} }}"), NewKeys::OfLoop(each))
        }
        _ => {
            return Some((
                format!("{LEAD} use a map whose keys are constant: its values may be unknown"),
                None,
            ));
        }
    };
    let map = map.split_whitespace().join(" ");
    Some((format!("{LEAD} use constant keys, and each.value for the rest: for_each = {map}"), Some(keys)))
}

fn unknown_read(blocked: &Blocked) -> Option<Span> {
    let route = blocked.routes.first()?;
    let source = route.hops.first().map(|hop| hop.object).or(route.cause.object())?;
    read_of(blocked.context.graph, blocked.blocker.object, blocked.blocker.span, source)
}

/// The `x` of `x != null` or `x != ""`, where it is the unknown that is `read`.
fn presence_test([left, right]: &[Expr; 2], read: Span) -> Option<&Reference> {
    let (tested, other) = if left.span == read { (left, right) } else { (right, left) };
    let is_nothing =
        matches!(other.kind, ExprKind::Null) || other.as_str().is_some_and(smol_str::SmolStr::is_empty);
    match &tested.kind {
        ExprKind::Reference(reference) if is_nothing && tested.span == read => Some(reference),
        _ => None,
    }
}

/// A splat straight after a resource's name.
fn splat(reference: &Reference) -> Option<&Step> {
    let is_splat = |step: &&Step| matches!(step.kind, StepKind::AttributeSplat | StepKind::FullSplat);
    let at = if reference.root == "data" { 2 } else { 1 };
    reference.steps.get(at).filter(is_splat).filter(|_| !matches!(reference.root.as_str(), "var" | "local"))
}

/// The name of the variable, local or resource, and of its attribute: `vpc_id`, `main_id`.
fn stem(reference: &Reference) -> String {
    reference.steps.iter().filter_map(Step::attribute).tail(2).join("_")
}

fn key_for(element: &Expr) -> Option<String> {
    let ExprKind::Reference(reference) = &element.kind else { return None };
    let at = usize::from(reference.root == "data");
    Some(reference.steps.get(at)?.attribute()?.to_string())
}

fn is_keyed_by_element(each: &crate::syntax::For) -> bool {
    let mut reads_element = false;
    if let Some(key) = each.key.as_ref().filter(|_| !each.groups) {
        key.visit_references(&mut |reference, _| reads_element |= each.head.binds(&reference.root));
    }
    reads_element
}
