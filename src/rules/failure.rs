//! Expressions that are wrong whatever is applied.

use itertools::Itertools;
use smol_str::SmolStr;

use super::{absent_instance, marked_instances, origin::in_doubt, unbound_template_name, unknown_function};
use crate::{
    address::ObjectId,
    diagnostic::{Finding, Rule, Severity},
    eval::{EvalContext, EvalError, EvalErrorKind, Failure, FirstRun},
    graph::{EdgeKind, Graph, Kind, Objects, Undeclared},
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
    let planned = first.run.failures().filter(|it| context.is_asked_for(it.object));
    let failures = first.validate.iter().flat_map(|walk| &walk.notes.failures).chain(planned);
    // An instance that waits for a stage may never exist, and nothing that the user passes settles that.
    let failures = failures.filter(|failure| {
        !matches!(failure.certainty.hinge(), Some(MissingInput::Applied | MissingInput::Undeclared))
    });
    let distinct =
        failures.sorted_by_key(|it| !it.certainty.is_certain()).unique_by(|it| (it.object, it.fault.span));
    distinct.filter_map(|failure| finding(context, failure)).collect()
}

fn finding(context: &EvalContext, Failure { object, fault, certainty }: &Failure) -> Option<Finding> {
    let graph = context.graph;
    let span = match graph[*object].kind {
        // The line that gives a secret its value must not be shown.
        Kind::Variable(variable, None) if variable.marks.any() => variable.span,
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
        None if is_about_values && reads_assumed_workspace(graph, *object) => {
            let mut finding = Finding { severity: Severity::Warning, ..finding };
            finding.hinge = Some("the workspace, which is taken to be `default`".into());
            finding.help.push("to settle it, pass --workspace".into());
            finding
        }
        _ => finding,
    })
}

fn reads_assumed_workspace(graph: &Graph, object: ObjectId) -> bool {
    graph.project.is_workspace_assumed
        && !graph.workspace_readers.is_empty()
        && read_by(graph, vec![object]).iter().any(|it| graph.workspace_readers.contains(it))
}

/// Of a whole module, what decides its instances is a likelier cause than all that is inside it.
fn read_by(graph: &Graph, objects: Vec<ObjectId>) -> Objects {
    graph.ancestors(objects, |next, kind| match kind {
        EdgeKind::Structure => matches!(graph[next].kind, Kind::Call(..)),
        _ => kind != EdgeKind::Provider,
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
        &EvalErrorKind::Marked { argument, marks } => marked_instances::finding(span, argument, marks),
        EvalErrorKind::Syntax(message) => Finding::error(Rule::Syntax, span, message),
        EvalErrorKind::Limit(message) => Finding::error(Rule::Limit, span, message),
        EvalErrorKind::Undeclared(name) => undeclared_name(span, name),
        EvalErrorKind::UnknownFunction(name) => unknown_function::finding(context.release, span, name),
        EvalErrorKind::AbsentInstance { resource, instances } => {
            absent_instance::finding(graph, span, *resource, *instances)
        }
        EvalErrorKind::UnboundTemplateName { name, bound, lone_symbol } => {
            let lone_symbol = lone_symbol.filter(|symbol| *symbol != span && is_editable);
            unbound_template_name::finding(context, span, name, bound, lone_symbol)
        }
        EvalErrorKind::ShortenedList(_) | EvalErrorKind::Upstream => return None,
    })
}

/// Where a required variable has no value, the user has values that we were not shown, and those
/// may replace a default too. This is an empty default among what the failing object reads.
fn placeholder_default<'p>(graph: &Graph<'p>, object: ObjectId, span: Span) -> Option<&'p SmolStr> {
    let unset = |object: ObjectId| match graph[object].kind {
        Kind::Variable(it, None) if graph[object].module == 0 => {
            (!graph.project.is_given(&it.name)).then_some(it)
        }
        _ => None,
    };
    graph.objects_of(0).filter_map(unset).find(|variable| variable.default.is_none())?;
    // A default that fails the variable's own validation is there to be replaced.
    if let Some(variable) =
        unset(object).filter(|it| it.validations.iter().any(|it| it.condition.span == span))
    {
        return Some(&variable.name);
    }
    let is_empty = |default: &Expr| match &default.kind {
        ExprKind::Null => true,
        ExprKind::String(text) => text.is_empty(),
        ExprKind::List(elements) => elements.is_empty(),
        ExprKind::Object(entries) => entries.is_empty(),
        ExprKind::Record(body) => body.items.is_empty(),
        _ => false,
    };
    let above = |from: Vec<ObjectId>| {
        let read = read_by(graph, from);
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
