//! A run of Terraform: its walks, what its targets select, and the state that it leaves.

mod apply;
mod apply_set;
mod partial_output;
mod selection;
mod simulation;

pub(crate) use apply::Applied;
pub(crate) use apply_set::ApplySet;
pub(crate) use partial_output::PartialOutput;
pub(crate) use selection::{Filter, Selection};
pub(crate) use simulation::{PlanOptions, Simulation};

use super::{Failure, Obstacle, Phase, Progress, Walk, World};
use crate::address::ObjectId;

/// The walks of a plain apply on the state that we were given.
pub(crate) struct FirstRun<'w> {
    pub(crate) validate: Option<Walk<'w>>,
    pub(crate) run: Run<'w>,
}

impl<'w> FirstRun<'w> {
    pub(crate) fn new(world: &'w World<'w>) -> Self {
        let validate = Run::validate(world);
        let run = Run::new(world, validate.as_ref(), &Progress::new(world), world.graph.ids());
        Self { validate, run }
    }

    /// What validate refuses, no stage cures.
    pub(crate) fn refused(&self) -> &[Obstacle] {
        self.validate.as_ref().map_or(&[], |walk| &walk.notes.obstacles)
    }

    /// The state before any stage, with the changes of this plan.
    pub(crate) fn state(&self) -> Progress {
        Progress {
            changes: self.run.plan.changes([].into_iter()).into(),
            ..Progress::new(self.run.plan.world)
        }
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

    /// A plain run, which evaluates `watched` and what it depends on.
    pub(crate) fn new(
        world: &'w World<'w>,
        validate: Option<&Walk<'w>>,
        progress: &Progress,
        watched: impl IntoIterator<Item = ObjectId>,
    ) -> Self {
        Self::selecting(world, validate, progress, &Selection::new(world, Filter::All, progress), watched)
    }

    fn selecting(
        world: &'w World<'w>,
        validate: Option<&Walk<'w>>,
        progress: &Progress,
        selection: &Selection,
        watched: impl IntoIterator<Item = ObjectId>,
    ) -> Self {
        let visited = world.graph.ancestors(watched, |_, _| true);
        let refresh = world.release.has_refresh_walk().then(|| {
            Walk::new(world, Phase::Refresh, progress.clone(), selection.refreshed.clone())
                .visit(&visited, validate)
        });
        let plan = Walk::new(world, Phase::Plan, progress.clone(), None).visit(&visited, refresh.as_ref());
        Self { refresh, plan }
    }

    /// A plain run, once everything has been applied.
    pub(crate) fn settled(world: &'w World<'w>) -> Self {
        Self::new(world, Self::validate(world).as_ref(), &Progress::complete(world), world.graph.ids())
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

    /// Those of the plan come first, since they explain the most.
    pub(crate) fn obstacles(&self) -> impl Iterator<Item = &Obstacle> + Clone {
        self.plan.notes.obstacles.iter().chain(self.refresh.iter().flat_map(|walk| &walk.notes.obstacles))
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.plan.notes.failures.iter().chain(self.refresh.iter().flat_map(|walk| &walk.notes.failures))
    }
}
