//! What the search for stages works from, in all its rounds and in one.

use super::{
    Dependent, UnstageableReason,
    search::{Search, searches},
};
use crate::{
    address::ObjectId,
    eval::{Blocker, EvalContext, FirstRun, SimulatedState, Walk},
    graph::Objects,
};

pub(super) type IsFixed<'a> = &'a dyn Fn(&Blocker) -> bool;

#[derive(Clone)]
pub(super) struct Planner<'a, 'w> {
    pub(super) context: &'w EvalContext<'w>,
    pub(super) first: &'a FirstRun<'w>,
    /// What `fix` clears before the stages, and so needs none.
    pub(super) is_fixed: IsFixed<'a>,
    /// A stage may hold a blocked output, since it runs with `TF_WARN_OUTPUT_ERRORS`.
    pub(super) forgives_outputs: bool,
    /// What a later round may find blocked.
    pub(super) watched: Objects,
    /// The same, with all that it depends on.
    pub(super) above_watched: Objects,
    pub(super) start: SimulatedState,
    pub(super) searches: Vec<Search>,
}

impl<'a, 'w> Planner<'a, 'w> {
    pub(super) fn new(context: &'w EvalContext<'w>, first: &'a FirstRun<'w>, is_fixed: IsFixed<'a>) -> Self {
        let at_risk = context.graph.ids().filter(|&object| context.may_be_blocked(object));
        let watched: Objects = at_risk.chain(first.run.blockers().map(|blocker| blocker.object)).collect();
        let above_watched = context.graph.ancestors(watched.iter(), |_, _| true);
        Self {
            context,
            first,
            is_fixed,
            forgives_outputs: false,
            watched,
            above_watched,
            start: first.state(),
            searches: searches(&first.run),
        }
    }

    pub(super) fn stands(&self, blocker: &Blocker) -> bool {
        !(self.is_fixed)(blocker)
    }

    /// Whether no stage may hold the object of `blocker`.
    pub(super) fn stops_stage(&self, blocker: &Blocker) -> bool {
        !(self.forgives_outputs && self.context.graph[blocker.object].is_output())
    }
}

pub(super) struct Assembly<'a, 'w> {
    pub(super) planner: &'a Planner<'a, 'w>,
    pub(super) before: &'a SimulatedState,
    /// A plain plan at this point.
    pub(super) plan: &'a Walk<'w>,
    /// What the stage may not hold.
    pub(super) blocked: &'a Objects,
    pub(super) is_first: bool,
    pub(super) required: bool,
}

pub(super) enum Refusal {
    /// These are blocked in the stage itself.
    Blocked(Vec<ObjectId>),
    /// The stage would change an object apart from this dependent, which is blocked.
    Order(Box<Dependent>),
    UnstageableReason(Box<UnstageableReason>),
}
