//! Expressions that are wrong whatever is applied.

use itertools::Itertools;
use smol_str::SmolStr;

use super::origin::in_doubt;
use crate::{
    address::ObjectId,
    diagnostic::{Edit, Finding, Rule, nearest},
    eval::{EvalContext, EvalError, EvalErrorKind, Failure, FirstRun, legacy, modern::functions},
    graph::{EdgeKind, Graph, Kind, Undeclared},
    release::Release,
    source::Span,
    syntax::{Expr, ExprKind},
    value::MissingInput,
};

pub(super) fn undeclared<'a>(graph: &'a Graph) -> impl Iterator<Item = Finding> + 'a {
    graph
        .undeclared
        .iter()
        .map(|(object, span, name)| undeclared_name(*span, name).about(graph.address(*object)))
}

pub(super) fn find(context: &EvalContext, first: &FirstRun) -> Vec<Finding> {
    let failures = first.validate.iter().flat_map(|walk| &walk.notes.failures).chain(first.run.failures());
    // An instance that waits for a stage may never exist, and nothing that the user passes settles that.
    let failures = failures.filter(|failure| failure.certainty.hinge() != Some(&MissingInput::Applied));
    let distinct =
        failures.sorted_by_key(|it| !it.certainty.is_certain()).unique_by(|it| (it.object, it.fault.span));
    distinct.filter_map(|failure| finding(context, failure)).collect()
}

fn finding(context: &EvalContext, Failure { object, fault, certainty }: &Failure) -> Option<Finding> {
    let graph = context.graph;
    let span = match graph[*object].kind {
        // The line that gives a secret its value must not be shown.
        Kind::Variable(variable, None) if variable.sensitive => variable.span,
        _ => fault.span,
    };
    let finding = of_fault(context, fault, span, context.is_editable(*object))?.about(graph.address(*object));
    let is_about_values = matches!(finding.rule, Rule::InvalidValue | Rule::AbsentInstance);
    Some(match certainty.hinge() {
        Some(missing) if finding.rule != Rule::Limit => in_doubt(graph, finding, missing),
        None if is_about_values && let Some(name) = placeholder_default(graph, *object, span) => {
            let hinge = format!("var.{name}, which is left at its default");
            let finding = in_doubt(graph, finding, &MissingInput::Variable(name.clone()));
            Finding { hinge: Some(hinge), ..finding }
        }
        _ => finding,
    })
}

/// For an expression that belongs to no object. `None` where it only reads something that has failed.
pub(crate) fn of_expression(context: &EvalContext, fault: &EvalError) -> Option<Finding> {
    if let EvalErrorKind::ShortenedList(_) = *fault.kind {
        return Some(Finding::error(
            Rule::ShortenedList,
            fault.span,
            "an unknown list stands as one element here",
        ));
    }
    of_fault(context, fault, fault.span, false)
}

fn of_fault(context: &EvalContext, fault: &EvalError, span: Span, is_editable: bool) -> Option<Finding> {
    let graph = context.graph;
    Some(match &*fault.kind {
        EvalErrorKind::Invalid(message) => Finding::error(Rule::InvalidValue, span, message),
        EvalErrorKind::Syntax(message) => Finding::error(Rule::Syntax, span, message),
        EvalErrorKind::Limit(message) => Finding::error(Rule::Limit, span, message),
        EvalErrorKind::Undeclared(name) => undeclared_name(span, name),
        EvalErrorKind::UnknownFunction(name) => unknown_function(context.release, span, name),
        EvalErrorKind::AbsentInstance { resource, instances } => {
            absent_instance(graph, span, *resource, *instances)
        }
        EvalErrorKind::UnboundTemplateName { name, bound, lone_symbol } => {
            let lone_symbol = lone_symbol.filter(|symbol| *symbol != span && is_editable);
            unbound_template_name(context, span, name, bound, lone_symbol)
        }
        EvalErrorKind::ShortenedList(_) | EvalErrorKind::Upstream => return None,
    })
}

/// Where a required variable has no value, the user has values that we were not shown, and those
/// may replace a default too. This is an empty default among what the failing object reads.
fn placeholder_default<'p>(graph: &Graph<'p>, object: ObjectId, span: Span) -> Option<&'p SmolStr> {
    let unset = |object: ObjectId| match graph[object].kind {
        Kind::Variable(it, None) if graph[object].module == 0 => {
            (!graph.project.variables.contains_key(&it.name)).then_some(it)
        }
        _ => None,
    };
    graph.objects_of(0).filter_map(unset).find(|variable| variable.default.is_none())?;
    let is_empty = |default: &Expr| match &default.kind {
        ExprKind::Null => true,
        ExprKind::String(text) => text.is_empty(),
        ExprKind::List(elements) => elements.is_empty(),
        ExprKind::Object(entries) => entries.is_empty(),
        ExprKind::Record(body) => body.items.is_empty(),
        _ => false,
    };
    let above = |from: Vec<ObjectId>| {
        // Of a whole module, what decides its instances is a likelier cause than all that is inside it.
        let read = graph.ancestors(from, |next, kind| match kind {
            EdgeKind::Structure => matches!(graph[next].kind, Kind::Call(..)),
            _ => kind != EdgeKind::Provider,
        });
        read.iter().filter_map(unset).find(|it| it.default.as_ref().is_some_and(is_empty)).map(|it| &it.name)
    };
    let at_fault =
        graph.dependencies(object).filter(|(_, it)| span.contains(it.span) || it.span.contains(span));
    above(at_fault.map(|(read, _)| read).collect()).or_else(|| above(vec![object]))
}

fn undeclared_name(span: Span, Undeclared { name, noun, near }: &Undeclared) -> Finding {
    let finding = Finding::error(Rule::UndeclaredReference, span, format!("there is no {noun} {name} here"));
    Finding { help: near.iter().map(|near| format!("did you mean {near}?")).collect(), ..finding }
}

fn unknown_function(release: Release, span: Span, name: &str) -> Finding {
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

fn absent_instance(graph: &Graph, span: Span, resource: ObjectId, instances: usize) -> Finding {
    let name = graph[resource].name();
    let message = match instances {
        0 => format!("{name} has no instances, so this one does not exist"),
        1 => format!("{name} has one instance, and this is not it"),
        _ => format!("{name} has {instances} instances, and this is not one of them"),
    };
    let finding = Finding::error(Rule::AbsentInstance, span, message).label(span, "");
    let extent = graph[resource].repetition().and_then(|repetition| repetition.expr());
    let finding = extent
        .into_iter()
        .fold(finding, |finding, extent| finding.label(extent.span, "this decides its instances"));
    let attribute =
        graph.project.files.sources.text(span).rsplit('.').next().filter(|last| !last.contains(['[', ']']));
    match attribute.filter(|_| instances == 0) {
        Some(attribute) if graph.project.release.is_legacy() => finding
            .note("0.11 evaluates both results of a condition")
            .help(format!("a splat may be empty: element(concat({name}.*.{attribute}, list(\"\")), 0)")),
        Some(attribute) => finding.help(format!(
            "a splat may be empty: join it with its twin's by concat({name}[*].{attribute}, …)"
        )),
        None => finding,
    }
}

fn unbound_template_name(
    context: &EvalContext,
    span: Span,
    name: &str,
    bound: &[SmolStr],
    lone_symbol: Option<Span>,
) -> Finding {
    let finding =
        Finding::error(Rule::UnboundTemplateName, span, format!("nothing binds `{name}` in this template"));
    let finding = match bound {
        [] => finding.note("the template is given no variables"),
        _ => finding.note(format!("the names here are {}", bound.iter().unique().join(", "))),
    };
    let is_position = matches!(name, "index" | "idx" | "i" | "key" | "k");
    match (nearest(name, bound.iter().map(SmolStr::as_str)).filter(|_| !is_position), lone_symbol) {
        (Some(near), _) => finding.help(format!("did you mean {near}?")),
        (None, Some(symbol)) => {
            let head = format!("%{{ for {name}, {} in … }}", context.project.files.sources.text(symbol));
            // Any other name may as well be a variable that the caller forgot.
            if !is_position {
                return finding.help(format!(
                    "pass `{name}` among its variables, or, if it is the position, write {head}"
                ));
            }
            let help = format!("a second loop symbol is the position: `tfstage fix` writes {head}");
            Finding { fix: vec![Edit::before(symbol, format!("{name}, "))], ..finding.help(help) }
        }
        (None, None) => {
            finding.help(format!("pass `{name}` among its variables, or write $${{{name}}} to keep the text"))
        }
    }
}
