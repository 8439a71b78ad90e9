//! The usual edit that does without a stage, for each shape of expression, in the user's own names.

use itertools::Itertools;

use super::{
    blocked::Blocked,
    new_keys::{self, NewKeys},
    underline::read_of,
};
use crate::{
    address::{Mode, ObjectId},
    eval::Sink,
    graph::{EdgeKind, Kind},
    source::Span,
    syntax::{BinaryOperator, Expr, ExprKind, Reference, Step, StepKind},
    value::{Cause, Collapse, Collapser, Route, Type, Value},
};

const LEAD: &str = "to do without a stage,";

/// Where nothing but a `depends_on` defers the data source that the value comes from.
pub(super) fn narrower_wait(blocked: &Blocked) -> Option<String> {
    let graph = blocked.context.graph;
    let waiter =
        blocked.routes.iter().map(|it| it.hops.last().map(|it| it.object)).all_equal_value().ok()??;
    let is_change = |it: &Route| matches!(&it.cause, Cause::Attribute { name, .. } if name.is_empty());
    let causes: Vec<_> =
        blocked.routes.iter().map(|it| it.cause.object().filter(|_| is_change(it))).collect::<Option<_>>()?;
    let (waits, others): (Vec<_>, Vec<_>) =
        graph.dependencies(waiter).partition(|(_, edge)| edge.kind == EdgeKind::DependsOn);
    let brings = |awaited: ObjectId, cause: &ObjectId| graph.pulled_in([awaited]).contains(*cause);
    let entries = waits.iter().filter(|(awaited, _)| causes.iter().any(|it| brings(*awaited, it)));
    let entries = entries.map(|(_, edge)| blocked.text(edge.span)).unique().join(" and ");
    // Those of an enclosing call, a reference and a condition defer it just as well.
    let has_other_wait = graph
        .calls_around(graph[waiter].module)
        .any(|it| matches!(graph[it].kind, Kind::Call(call, _) if !call.depends_on.is_empty()))
        || !causes.iter().all(|cause| waits.iter().any(|(awaited, _)| brings(*awaited, cause)));
    let name = graph[waiter].name();
    match graph[waiter].kind {
        _ if has_other_wait => None,
        Kind::Call(..) => Some(format!(
            "{LEAD} take {entries} out of `depends_on` of {name}, where it defers every data source, and pass its outputs to what needs them"
        )),
        Kind::Resource(source) if graph[waiter].is(Mode::Data) => {
            let is_named = others.iter().any(|(it, _)| {
                causes.contains(it)
                    || (!source.lifecycle.conditions.is_empty()
                        && causes.iter().any(|cause| brings(*it, cause)))
            });
            (!is_named).then(|| format!("{LEAD} take {entries} out of `depends_on` of {name}, and put it on the resources that have to wait"))
        }
        _ => None,
    }
}

/// Where a filter or a function has made a known collection unknown, no other key or count helps.
pub(super) fn for_collapse(blocked: &Blocked) -> Option<String> {
    let Collapse { span, by } = blocked.routes.first()?.collapse.as_ref()?;
    let place = blocked.context.project.files.sources.locate(*span);
    Some(match by {
        Collapser::Filter => {
            format!("{LEAD} make the `if` at {place} test something known, such as a boolean input")
        }
        Collapser::Condition => {
            format!("{LEAD} make the condition at {place} test something known, such as a boolean input")
        }
        Collapser::Function(name) if name == "try" => {
            format!(
                "{LEAD} leave out the try() at {place}, which is unknown where any part of its argument is"
            )
        }
        // The others cannot simply be left out.
        Collapser::Function(name) if !matches!(name.as_str(), "compact" | "distinct" | "sort") => {
            return None;
        }
        Collapser::Function(name) if blocked.blocker.sink == Sink::Count => {
            format!("{LEAD} leave out the {name}() at {place}, which is unknown where any element is")
        }
        Collapser::Function(name) => {
            format!(
                "{LEAD} leave out the {name}() at {place}, which is unknown where any element is, and use constant keys"
            )
        }
        Collapser::Key => return None,
    })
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
    let keeps_keys = blocked
        .routes
        .first()
        .and_then(|it| it.collapse.as_ref())
        .is_some_and(|it| !matches!(&it.by, Collapser::Function(name) if name != "try"));
    let (edit, keys) = match (for_collapse(blocked), constant_keys(blocked)) {
        (Some(edit), _) if keeps_keys => return vec![edit],
        (Some(edit), _) => (edit, None),
        (None, Some(advice)) => advice,
        (None, None) => return Vec::new(),
    };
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
    // The key of an element of a set is that element.
    let has_known_keys = |it: &Value| {
        !matches!(it, Value::Unknown(_)) && (it.is_wholly_known() || !matches!(it.ty(), Type::Set(_)))
    };
    let collection = if let ExprKind::For(each) = &set.kind { &each.head.collection } else { set };
    if !blocked.each_value(collection, has_known_keys) {
        let is_keyed_badly = blocked.routes.first()?.collapse.as_ref().filter(|it| it.by == Collapser::Key);
        if let Some(Collapse { span, .. }) = is_keyed_badly {
            let place = blocked.context.project.files.sources.locate(*span);
            return Some((format!("{LEAD} use a constant key at {place}: its value may be unknown"), None));
        }
        if blocked.each_value(collection, |it| matches!(it, Value::Unknown(_))) {
            return None;
        }
        return Some((
            format!("{LEAD} make that set a map whose keys are constant: its values may be unknown"),
            None,
        ));
    }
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
