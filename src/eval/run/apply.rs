//! The apply of a simulated plan: what it does to the objects that exist, and the state after it.

use std::sync::Arc;

use itertools::Itertools;

use super::{Run, Simulation};
use crate::{
    address::{Address, Mode, ObjectId},
    eval::{Action, Change, SimulatedState, Walk},
};

pub(crate) struct Applied<'a> {
    pub(crate) made: Vec<&'a Change>,
    /// Uncertain changes to what it holds, which this apply or a later one may make.
    pub(crate) perhaps: Vec<&'a Change>,
    /// What its plan destroys although no target names it. Releases differ in which of these the apply
    /// gets to, and none recreates them.
    pub(crate) unnamed: Vec<&'a Change>,
    pub(crate) next: SimulatedState,
}

impl<'a> Simulation<'a, '_> {
    /// The targets select `objects` by these `addresses`. `plain` is a plan with no targets.
    pub(crate) fn apply(&self, objects: &[ObjectId], addresses: &[&Address], plain: &Walk) -> Applied<'a> {
        let is_named = |change: &Change| addresses.iter().any(|it| it.contains(&change.address));
        let is_held =
            |change: &Change| change.object.is_some_and(|it| self.applied.holds(it, change.address.key()));
        let (made, left): (Vec<&Change>, Vec<&Change>) = self.before.changes.iter().partition(|change| {
            let has_successor = change.replaces() || change.action == Action::Update;
            (has_successor && is_held(change)) || is_named(change)
        });
        let mut unnamed = self.waited_for(&made, &left, plain);
        // Nothing waits for the old object of `create_before_destroy`.
        unnamed.extend(made.iter().filter(|it| it.replaces() && it.create_before_destroy && !is_named(it)));
        let perhaps = left.iter().copied().filter(|change| !change.is_certain && is_held(change)).collect();
        Applied { next: self.next(objects, &made, &left), made, perhaps, unnamed }
    }

    /// The destroys among `left` that the plan shows, and that a change in the apply is ordered after.
    fn waited_for(&self, made: &[&Change], left: &[&'a Change], plain: &Walk) -> Vec<&'a Change> {
        let graph = plain.context.graph;
        let planned = left.iter().filter(|it| it.destroys() && it.action != Action::DeleteDeposed);
        let planned = planned
            .filter_map(|&it| Some((it.object.filter(|&it| self.selection.planned.contains(it))?, it)));
        let is_changed = |&it: &ObjectId| {
            self.applied.objects.contains(it) && graph[it].is(Mode::Managed) && plain.has_change(it)
        };
        let mut found = Vec::new();
        for (object, changes) in &planned.chunk_by(|(object, _)| *object) {
            let (above, below) = (graph.pulled_in([object]), graph.descendants([object]));
            let waiting = made.iter().filter_map(|it| it.object).filter(|&it| above.contains(it));
            let waiting =
                waiting.chain(below.iter().filter(is_changed)).filter(|&it| it != object).collect_vec();
            // Nothing waits for what is in another instance of its own module.
            let waits_elsewhere = waiting.iter().any(|&it| graph[it].module != graph[object].module);
            let is_live =
                |it: &Change| plain.module_instances(graph[object].module).contains(&it.address.module);
            let changes = changes.map(|(_, change)| change);
            found.extend(changes.filter(|it| waits_elsewhere || (!waiting.is_empty() && is_live(it))));
        }
        found
    }

    fn next(&self, objects: &[ObjectId], made: &[&Change], left: &[&Change]) -> SimulatedState {
        let (first, context) = (self.first, self.run.plan.context);
        let (graph, mut next) =
            (context.graph, SimulatedState { has_state: self.fills_state(), ..self.before.clone() });
        // Reading one output of a module that we cannot see applies only a part of it.
        next.applied.extend(self.applied.objects.iter().filter(|&object| !graph.is_uninstalled(object)));
        next.applied.extend(self.selection.planned.iter().filter(|&object| graph[object].is(Mode::Data)));
        next.applied.extend(objects.iter().copied());
        let replaced = made.iter().filter(|it| it.replaces() && it.is_certain).map(|it| it.address.clone());
        Arc::make_mut(&mut next.replaced).extend(replaced);
        let watched = if context.project.state.has_resources() {
            graph.ids().collect()
        } else if context.restless().iter().any(|object| next.applied.contains(object)) {
            next.applied.clone()
        } else {
            return next;
        };
        let symbolic = SimulatedState { has_symbolic_ids: true, ..next.clone() };
        let plan = Run::new(context, first.validate.as_ref(), &symbolic, watched.iter()).plan;
        let changed = next.applied.iter().filter(|&object| first.run.plan.has_change(object));
        let unsettled = graph.descendants(first.run.plan.notes.outdated_reads.iter().copied());
        // A walk compares with the state that we were given, so it cannot tell what a stage has done.
        let is_untouched = |it: &Change| {
            it.action != Action::DeleteDeposed && it.object.is_some_and(|it| !next.applied.contains(it))
        };
        let carried = left.iter().filter(|it| !is_untouched(it)).map(|&it| it.clone());
        let fresh = plan.changes(changed).into_iter().filter(is_untouched);
        SimulatedState {
            changes: carried.chain(fresh).chain(plan.repeated_changes(&unsettled)).collect(),
            ..next
        }
    }
}
