//! From 0.15 a secret marks all that is made of it. A root output has to say so, and `for_each` refuses it.

use std::path::PathBuf;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Change, Visit,
    document::{Entry, Field, Literal},
    drafts::Draft,
    marks::holds_secret,
    note, verify, warning,
};
use crate::{
    config::Repetition,
    diagnostic::{Edit, Rule},
    eval::{EvalContext, EvalErrorKind, Run},
    graph::{Graph, Kind},
    load::Project,
    rewrite::Texts,
    source::Span,
    syntax::ExprKind,
};

/// The root outputs and the `for_each` expressions that a secret reaches in one root, by file and offset.
#[derive(Default)]
pub(super) struct Reached(FxHashSet<(PathBuf, u32)>);

impl Reached {
    /// Under each set of values that the root may be given.
    pub(super) fn of(graph: &Graph, draft: &Draft, texts: &Texts) -> Self {
        let mut reached = Self::default();
        reached.add(&EvalContext::new(graph));
        let project = graph.project;
        if project.modules[0].config.terraform.remote_backend().is_some() {
            reached.add(&EvalContext::new(graph).in_any_workspace());
        }
        for request in verify::other_environments(draft) {
            if let Ok(other) = draft.read(&request, project.release, texts) {
                reached.add(&EvalContext::new(&Graph::new(&other)));
            }
        }
        reached
    }

    fn add<'w>(&mut self, context: &'w EvalContext<'w>) {
        let (graph, plan) = (context.graph, Run::settled(context).plan);
        let keys = plan
            .notes
            .failures
            .iter()
            .filter(|it| matches!(*it.fault.kind, EvalErrorKind::Marked { argument: "for_each", .. }));
        let outputs = graph.objects_of(0).filter(|&object| match graph[object].kind {
            Kind::Output(it) => {
                plan.scopes(object).any(|scope| scope.evaluate(&it.value).is_ok_and(|it| holds_secret(&it)))
            }
            _ => false,
        });
        let objects = keys.map(|it| it.object).chain(outputs);
        self.0.extend(objects.map(|it| place(graph.project, graph[it].span())));
    }
}

fn place(project: &Project, span: Span) -> (PathBuf, u32) {
    (project.files.key(span.file), span.start)
}

pub(super) fn rewrite(visit: &mut Visit) {
    let (graph, round) = (visit.graph, visit.round);
    let roots = visit.uses().map(|(root, _)| round.reached(root)).filter(|it| !it.0.is_empty()).collect_vec();
    let is_reached = |span: Span| roots.iter().any(|it| it.0.contains(&place(graph.project, span)));
    for object in graph.objects_of(visit.home.module).filter(|&it| is_reached(graph[it].span())) {
        match (graph[object].kind, graph[object].repetition()) {
            (Kind::Output(output), _) if !output.marks.sensitive => {
                let edits = visit.document(output.span).and_then(|document| {
                    let block = document
                        .blocks("output")
                        .find(|it| it.labels.first().is_some_and(|it| it.text == output.name))?;
                    Some(match Field::named(&block.body, "sensitive") {
                        Some(it) => vec![Edit::replace(it.value.span, "true")],
                        None => document.append(
                            block.body.span,
                            &[Entry::new("sensitive", Literal::Written("true".into()))],
                        ),
                    })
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
