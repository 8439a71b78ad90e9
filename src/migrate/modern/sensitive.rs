//! From 0.15 a secret marks all that is made of it. A root output has to say so, and `for_each` refuses it.

use itertools::Itertools;

use super::{
    Change, Visit,
    document::{Entry, Field, Literal},
    note, warning,
};
use crate::{
    config::Repetition,
    diagnostic::{Edit, Rule},
    graph::Kind,
    source::Span,
    syntax::ExprKind,
};

pub(super) fn rewrite(visit: &mut Visit) {
    let (graph, round) = (visit.graph, visit.round);
    let roots = visit.uses().map(|(root, _)| round.reached(root)).collect_vec();
    let is_reached = |span: Span| roots.iter().any(|it| it.holds(graph.project, span));
    for object in graph.objects_of(visit.home.module).filter(|&it| is_reached(graph[it].span())) {
        match (graph[object].kind, graph[object].repetition()) {
            (Kind::Output(output), _) if !output.marks.sensitive => {
                let blocks = visit.documents.iter().flat_map(|document| {
                    let own = document
                        .blocks("output")
                        .filter(|it| it.labels.first().is_some_and(|it| it.text == output.name));
                    own.map(move |block| (document, block))
                });
                // An override file has the last word.
                let last = blocks.max_by_key(|(document, block)| match block.body.attribute("sensitive") {
                    Some(_) => (true, document.is_override),
                    None => (false, !document.is_override),
                });
                let edits = last.map(|(document, block)| match Field::named(&block.body, "sensitive") {
                    Some(it) => vec![Edit::replace(it.value.span, "true")],
                    None => document
                        .append(block.body.span, &[Entry::new("sensitive", Literal::Written("true".into()))]),
                });
                visit.need(Change::SensitiveOutput, edits.unwrap_or_default());
            }
            (_, Some(Repetition::ForEach(each))) => {
                let is_json = visit.document(each.span).is_some_and(|it| it.is_json);
                let each = each.lone_interpolation().unwrap_or(each);
                let is_code = !is_json || !matches!(each.kind, ExprKind::Object(_) | ExprKind::Record(_));
                if each.call_of("nonsensitive").is_some() || !is_code {
                    let message =
                        format!("{} refuses this for_each, since it is sensitive", visit.target.series());
                    visit.report(
                        warning(Rule::ChangedValue, message)
                            .at(each.span)
                            .help("give it keys that no secret goes into"),
                    );
                    continue;
                }
                // Another caller or workspace may pass a value that is not sensitive.
                let (opening, closing) = if visit.target.nonsensitive_takes_any() {
                    ("nonsensitive(", ")")
                } else {
                    ("nonsensitive(sensitive(", "))")
                };
                let said = note(
                    Rule::KeptQuirk,
                    "these keys come from a sensitive value, and each address goes on showing them",
                );
                visit.obstruct("its for_each is given a sensitive value".into());
                let edits = vec![Edit::before(each.span, opening), Edit::after(each.span, closing)];
                visit.offer(&[Change::SensitiveKeys], edits, Some(said.at(each.span)));
            }
            _ => {}
        }
    }
}
