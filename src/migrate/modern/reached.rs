//! Where secrets get to in one root.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::{draft::Draft, marks::holds_secret, verify};
use crate::{
    eval::{EvalContext, EvalErrorKind, Run},
    graph::{Graph, Kind},
    load::Project,
    rewrite::Texts,
    source::Span,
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

    pub(super) fn holds(&self, project: &Project, span: Span) -> bool {
        !self.0.is_empty() && self.0.contains(&place(project, span))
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
