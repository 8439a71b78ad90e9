//! The plan of one run, with or without targets: what it selects, and what stops it.

use super::{ApplySet, Filter, FirstRun, PartialOutput, Run, Selection, partial_output::partial_outputs};
use crate::{
    address::{Mode, ObjectId},
    eval::{Base, Blocker, SimulatedState},
    graph::{EdgeKind, Kind, Objects},
    value::Reason,
};

pub(crate) struct PlanOptions<'a> {
    pub(crate) filter: Filter<'a>,
    /// What has to be evaluated. `None` stands for what the filter can make different from a plain run.
    pub(crate) watched: Option<&'a Objects>,
    /// An earlier plan, from which what has not changed is taken.
    pub(crate) base: Option<Base<'a>>,
}

pub(crate) struct Simulation<'a, 'w> {
    pub(super) first: &'a FirstRun<'w>,
    pub(super) before: &'a SimulatedState,
    pub(crate) selection: Selection,
    pub(crate) run: Run<'w>,
    pub(crate) applied: ApplySet<'w>,
    pub(crate) failing_outputs: Vec<PartialOutput>,
}

impl<'w> FirstRun<'w> {
    pub(crate) fn simulate<'a>(
        &'a self,
        options: &PlanOptions,
        before: &'a SimulatedState,
    ) -> Simulation<'a, 'w> {
        let (context, graph) = (self.run.plan.context, self.run.plan.context.graph);
        let selection = Selection::new(context, options.filter, before);
        // Only where refresh picks what it reads can a stage know less than a plain run does, and only
        // where a resource with no change cuts a path does it matter which ones change.
        let may_differ =
            context.release.has_refresh_walk() || !context.release.stages_pass_through_unchanged();
        let watched = options.watched.cloned().unwrap_or_else(|| {
            let planned =
                selection.planned.iter().filter(|&it| may_differ || matches!(graph[it].kind, Kind::Call(..)));
            planned.chain(selection.trailing.iter()).collect()
        });
        let run =
            Run::selecting(context, self.validate.as_ref(), before, &selection, watched.iter(), options.base);
        let (applied, failing_outputs) = match options.filter {
            Filter::All => (ApplySet::whole(&selection.planned), Vec::new()),
            Filter::Targets(targets) => {
                let applied = ApplySet::new(graph, targets.iter().map(|&it| (it, None)), |it| {
                    run.plan.applies_body(it)
                });
                let failing = partial_outputs(
                    &self.run.plan,
                    before,
                    (&selection.planned, selection.refreshed.as_ref()),
                    &applied.objects,
                );
                (applied, failing)
            }
        };
        Simulation { first: self, before, selection, run, applied, failing_outputs }
    }
}

impl Simulation<'_, '_> {
    pub(crate) fn blockers(&self) -> impl Iterator<Item = &Blocker> {
        self.run.blockers().filter(|it| self.selection.planned.contains(it.object))
    }

    pub(crate) fn trailing_blockers(&self) -> impl Iterator<Item = &Blocker> + Clone {
        self.run.blockers().filter(|it| self.selection.trailing.contains(it.object))
    }

    /// The data sources that something in the plan needs, and that its refresh passes over.
    pub(crate) fn unread(&self) -> impl Iterator<Item = ObjectId> {
        let routes = self.blockers().flat_map(|it| it.trace.routes());
        routes.filter(|it| it.cause.reason() == Some(&Reason::Untargeted)).filter_map(|it| it.cause.object())
    }

    /// The resources that something in the plan reads without pulling them in.
    pub(crate) fn raced(&self) -> impl Iterator<Item = ObjectId> {
        let (graph, planned) = (self.run.plan.context.graph, &self.selection.planned);
        let edges = planned.iter().flat_map(|object| graph.dependencies(object));
        let raced = edges.filter(|(_, edge)| edge.kind == EdgeKind::Racing).map(|(resource, _)| resource);
        raced.filter(|&resource| !planned.contains(resource) && !self.before.applied.contains(resource))
    }

    /// The resources with a change that the plan shows and the apply leaves out.
    pub(crate) fn only_planned(&self) -> impl Iterator<Item = ObjectId> {
        let plain = &self.first.run.plan;
        self.selection.planned.iter().filter(move |&it| {
            plain.context.graph[it].is(Mode::Managed)
                && !self.before.applied.contains(it)
                && plain.has_change(it)
                && plain.keys_of(it).any(|key| !self.applied.holds(it, key))
        })
    }

    /// Whether the state holds a resource afterwards.
    pub(crate) fn fills_state(&self) -> bool {
        let context = self.run.plan.context;
        let mut written =
            self.applied.objects.iter().chain(self.selection.refreshed.iter().flat_map(Objects::iter));
        self.before.has_state
            || context.release.every_apply_fills_state()
            || written
                .any(|object| self.run.plan.has_instances(object) || context.graph.is_uninstalled(object))
    }
}
