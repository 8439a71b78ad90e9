//! A reference to an instance that its resource does not have.

use crate::{
    address::ObjectId,
    diagnostic::{Finding, Rule},
    graph::Graph,
    source::Span,
};

pub(super) fn finding(graph: &Graph, span: Span, resource: ObjectId, instances: usize) -> Finding {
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
        Some(attribute) if graph.project.release.evaluates_both_results() => finding
            .note("0.11 evaluates both results of a condition")
            .help(format!("a splat may be empty: element(concat({name}.*.{attribute}, list(\"\")), 0)")),
        Some(attribute) => finding.help(format!(
            "a splat may be empty: join it with its twin's by concat({name}[*].{attribute}, …)"
        )),
        None => finding,
    }
}
