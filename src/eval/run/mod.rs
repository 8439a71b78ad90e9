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

use super::{Base, Blocker, EvalContext, Failure, Phase, SimulatedState, Walk};
use crate::address::ObjectId;

/// The walks of a plain apply on the state that we were given.
pub(crate) struct FirstRun<'w> {
    pub(crate) validate: Option<Walk<'w>>,
    pub(crate) run: Run<'w>,
}

impl<'w> FirstRun<'w> {
    pub(crate) fn new(context: &'w EvalContext<'w>) -> Self {
        let validate = Run::validate(context);
        let run = Run::new(context, validate.as_ref(), &SimulatedState::new(context), context.graph.ids());
        Self { validate, run }
    }

    /// What validate refuses, no stage cures.
    pub(crate) fn refused(&self) -> &[Blocker] {
        self.validate.as_ref().map_or(&[], |walk| &walk.notes.blockers)
    }

    /// The state before any stage, with the changes of this plan.
    pub(crate) fn state(&self) -> SimulatedState {
        SimulatedState {
            changes: self.run.plan.changes([].into_iter()).into(),
            ..SimulatedState::new(self.run.plan.context)
        }
    }
}

/// The refresh and plan walks. Validate knows no state, so [`Run::validate`] is needed only once.
pub(crate) struct Run<'w> {
    pub(crate) refresh: Option<Walk<'w>>,
    pub(crate) plan: Walk<'w>,
}

impl<'w> Run<'w> {
    pub(crate) fn validate(context: &'w EvalContext<'w>) -> Option<Walk<'w>> {
        Self::validate_among(context, context.graph.ids())
    }

    /// Validates only `watched` and what it depends on.
    pub(crate) fn validate_among(
        context: &'w EvalContext<'w>,
        watched: impl Iterator<Item = ObjectId>,
    ) -> Option<Walk<'w>> {
        let graph = context.graph;
        context.release.validate_refuses_unknowns().then(|| {
            // All that 0.12 refuses there is one kind of `for_each`.
            let has_for_each =
                |object| matches!(graph[object].repetition(), Some(crate::config::Repetition::ForEach(_)));
            let wanted =
                watched.filter(|&object| context.release.validates_raw_arguments() || has_for_each(object));
            let visited = graph.ancestors(wanted, |_, _| true);
            Walk::new(context, Phase::Validate, SimulatedState::default(), None).visit(&visited, None)
        })
    }

    /// A plain run, which evaluates `watched` and what it depends on.
    pub(crate) fn new(
        context: &'w EvalContext<'w>,
        validate: Option<&Walk<'w>>,
        simulated: &SimulatedState,
        watched: impl IntoIterator<Item = ObjectId>,
    ) -> Self {
        Self::after(context, validate, simulated, watched, None)
    }

    /// The same, with what has not changed taken from `base`.
    pub(crate) fn after(
        context: &'w EvalContext<'w>,
        validate: Option<&Walk<'w>>,
        simulated: &SimulatedState,
        watched: impl IntoIterator<Item = ObjectId>,
        base: Option<Base>,
    ) -> Self {
        Self::selecting(
            context,
            validate,
            simulated,
            &Selection::new(context, Filter::All, simulated),
            watched,
            base,
        )
    }

    fn selecting(
        context: &'w EvalContext<'w>,
        validate: Option<&Walk<'w>>,
        simulated: &SimulatedState,
        selection: &Selection,
        watched: impl IntoIterator<Item = ObjectId>,
        base: Option<Base>,
    ) -> Self {
        let visited = context.graph.ancestors(watched, |_, _| true);
        let refresh = context.release.has_refresh_walk().then(|| {
            Walk::new(context, Phase::Refresh, simulated.clone(), selection.refreshed.clone())
                .visit(&visited, validate)
        });
        // What a refresh has read is no part of the base.
        let base = base.filter(|_| refresh.is_none());
        let plan = Walk::new(context, Phase::Plan, simulated.clone(), None).visit_after(
            &visited,
            refresh.as_ref(),
            base,
        );
        Self { refresh, plan }
    }

    /// A plain run, once everything has been applied.
    pub(crate) fn settled(context: &'w EvalContext<'w>) -> Self {
        Self::new(
            context,
            Self::validate(context).as_ref(),
            &SimulatedState::complete(context),
            context.graph.ids(),
        )
    }

    /// The refresh of the first plan, once 0.11 has applied everything.
    pub(crate) fn refresh_after_upgrade(context: &'w EvalContext<'w>) -> Walk<'w> {
        let simulated = SimulatedState { is_from_legacy: true, ..SimulatedState::complete(context) };
        Walk::new(context, Phase::Refresh, simulated, None).visit(&context.graph.ids().collect(), None)
    }

    /// A walk up to `object` in which each instance has its attributes from the state, whatever is to change.
    pub(crate) fn as_stored(context: &'w EvalContext<'w>, object: ObjectId) -> Walk<'w> {
        Walk::new(context, Phase::Refresh, SimulatedState::new(context), None)
            .visit(&context.graph.ancestors([object], |_, _| true), None)
    }

    /// The same for all objects, with the answers of the data sources from the state too.
    pub(crate) fn all_as_stored(context: &'w EvalContext<'w>) -> Walk<'w> {
        let simulated = SimulatedState { has_stored_answers: true, ..SimulatedState::new(context) };
        Walk::new(context, Phase::Refresh, simulated, None).visit(&context.graph.ids().collect(), None)
    }

    /// Those of the plan come first, since they explain the most.
    pub(crate) fn blockers(&self) -> impl Iterator<Item = &Blocker> + Clone {
        self.plan.notes.blockers.iter().chain(self.refresh.iter().flat_map(|walk| &walk.notes.blockers))
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.plan.notes.failures.iter().chain(self.refresh.iter().flat_map(|walk| &walk.notes.failures))
    }
}
