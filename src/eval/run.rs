//! One `terraform apply`, as far as its plan.

use std::{collections::BTreeSet, sync::Arc};

use super::{Failure, Obstacle, Phase, Walk, World};
use crate::{
    address::{Address, Mode, ObjectId},
    graph::{Kind, Objects},
};

/// What earlier stages have done, on top of the state that we were given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Progress {
    pub(crate) applied: Objects,
    /// The instances among them that got a new object, even if their arguments ended up the same.
    pub(crate) replaced: Arc<BTreeSet<Address>>,
    /// Each new id is a text of its own, so that a walk can tell which keys and arguments it changes.
    pub(crate) has_symbolic_ids: bool,
    /// The state holds a resource by now.
    pub(crate) has_state: bool,
    /// 0.11 did all the applying, and a later release has yet to write the state.
    pub(crate) is_from_legacy: bool,
}

impl Progress {
    pub(crate) fn new(world: &World) -> Self {
        Self { has_state: world.state.has_resources(), ..Self::default() }
    }

    fn complete(world: &World) -> Self {
        Self { applied: world.graph.ids().collect(), has_state: true, ..Self::default() }
    }
}

/// The refresh and plan walks. Validate knows no state, so [`Run::validate`] is needed only once.
pub(crate) struct Run<'w> {
    pub(crate) refresh: Option<Walk<'w>>,
    pub(crate) plan: Walk<'w>,
}

impl<'w> Run<'w> {
    pub(crate) fn validate(world: &'w World<'w>) -> Option<Walk<'w>> {
        Self::validate_among(world, world.graph.ids())
    }

    /// Validates only `watched` and what it depends on.
    pub(crate) fn validate_among(
        world: &'w World<'w>,
        watched: impl Iterator<Item = ObjectId>,
    ) -> Option<Walk<'w>> {
        let graph = world.graph;
        world.release.validate_refuses_unknowns().then(|| {
            // All that 0.12 refuses there is one kind of `for_each`.
            let has_for_each =
                |object| matches!(graph[object].repetition(), Some(crate::config::Repetition::ForEach(_)));
            let wanted = watched.filter(|&object| world.release.is_legacy() || has_for_each(object));
            let visited = graph.ancestors(wanted, |_, _| true);
            Walk::new(world, Phase::Validate, Progress::default(), None).visit(&visited, None)
        })
    }

    /// Evaluates `watched` and what it depends on. `targets` is empty for a plain run.
    pub(crate) fn new(
        world: &'w World<'w>,
        validate: Option<&Walk<'w>>,
        progress: &Progress,
        targets: &[ObjectId],
        watched: impl IntoIterator<Item = ObjectId>,
    ) -> Self {
        let graph = world.graph;
        let visited = graph.ancestors(watched, |_, _| true);
        let refresh = world.release.has_refresh_walk().then(|| {
            let selected = Self::selected_at_refresh(world, progress, targets);
            Walk::new(world, Phase::Refresh, progress.clone(), selected).visit(&visited, validate)
        });
        let plan = Walk::new(world, Phase::Plan, progress.clone(), None).visit(&visited, refresh.as_ref());
        Self { refresh, plan }
    }

    /// A plain run, once everything has been applied.
    pub(crate) fn settled(world: &'w World<'w>) -> Self {
        Self::new(world, Self::validate(world).as_ref(), &Progress::complete(world), &[], world.graph.ids())
    }

    /// The refresh of the first plan, once 0.11 has applied everything.
    pub(crate) fn refresh_after_upgrade(world: &'w World<'w>) -> Walk<'w> {
        let progress = Progress { is_from_legacy: true, ..Progress::complete(world) };
        Walk::new(world, Phase::Refresh, progress, None).visit(&world.graph.ids().collect(), None)
    }

    /// A walk up to `object` in which each instance has its attributes from the state, whatever is to change.
    pub(crate) fn as_stored(world: &'w World<'w>, object: ObjectId) -> Walk<'w> {
        Walk::new(world, Phase::Refresh, Progress::new(world), None)
            .visit(&world.graph.ancestors([object], |_, _| true), None)
    }

    /// With an empty state the refresh graph has no managed resource, so only a data source among
    /// the targets selects anything in it. `None` where refresh sees all that plan sees.
    pub(crate) fn selected_at_refresh(
        world: &World,
        progress: &Progress,
        targets: &[ObjectId],
    ) -> Option<Objects> {
        let graph = world.graph;
        let is_present = |object: ObjectId| !graph[object].is(Mode::Managed);
        let selects =
            |object: ObjectId| graph[object].is(Mode::Data) || matches!(graph[object].kind, Kind::Call(..));
        let roots: Vec<ObjectId> = match targets {
            _ if progress.has_state => return None,
            [] => graph.ids().filter(|&object| !matches!(graph[object].kind, Kind::Provider(_))).collect(),
            _ => graph
                .pulled_in(targets.iter().copied())
                .iter()
                .filter(|&it| selects(it) && Self::names(world, targets, it))
                .collect(),
        };
        let roots = roots.into_iter().filter(|&object| is_present(object));
        Some(graph.ancestors(roots, |next, kind| kind.pulls() && is_present(next)))
    }

    /// Whether a target is the object, or a module around it.
    fn names(world: &World, targets: &[ObjectId], object: ObjectId) -> bool {
        let graph = world.graph;
        let mut calls = graph.calls_around(graph[object].module);
        targets.contains(&object) || calls.any(|call| targets.contains(&crate::graph::Graph::whole_of(call)))
    }

    /// Those of the plan come first, since they explain the most.
    pub(crate) fn obstacles(&self) -> impl Iterator<Item = &Obstacle> + Clone {
        self.plan.notes.obstacles.iter().chain(self.refresh.iter().flat_map(|walk| &walk.notes.obstacles))
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.plan.notes.failures.iter().chain(self.refresh.iter().flat_map(|walk| &walk.notes.failures))
    }
}
