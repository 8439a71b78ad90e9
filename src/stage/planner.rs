//! What the search for stages works from, in all its rounds and in one.

use super::{
    Dependent, UnstageableReason, refused,
    search::{Search, searches},
};
use crate::{
    address::{Mode, ObjectId},
    eval::{Blocker, EvalContext, FirstRun, SimulatedState, Sink, Walk},
    graph::Objects,
};

/// How many stages ahead each round looks. Without a bound, a chain of stages would take quadratic time.
const SIGHT: usize = 12;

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
    pub(super) in_order: Vec<ObjectId>,
    /// The resources that the first plan is sure to refuse.
    pub(super) blocked_at_first: Objects,
    pub(super) start: SimulatedState,
    pub(super) searches: Vec<Search>,
}

impl<'a, 'w> Planner<'a, 'w> {
    pub(super) fn new(context: &'w EvalContext<'w>, first: &'a FirstRun<'w>, is_fixed: IsFixed<'a>) -> Self {
        let at_risk = context.graph.ids().filter(|&object| context.may_be_blocked(object));
        let watched: Objects = at_risk
            .chain(first.run.blockers().map(|blocker| blocker.object))
            .filter(|&it| context.is_asked_for(it))
            .collect();
        let above_watched = context.graph.ancestors(watched.iter(), |_, _| true);
        Self {
            context,
            first,
            is_fixed,
            forgives_outputs: false,
            watched,
            in_order: context.graph.in_order(&above_watched),
            blocked_at_first: first
                .run
                .blockers()
                .filter(|it| {
                    it.is_certain()
                        && matches!(it.sink, Sink::Count | Sink::ForEach)
                        && context.graph[it.object].is(Mode::Managed)
                })
                .map(|it| it.object)
                .collect(),
            above_watched,
            start: first.state(),
            searches: searches(&first.run)
                .into_iter()
                .chain(refused::causes(&first.run.plan))
                .filter(|it| context.is_asked_for(it.source) && context.is_asked_for(it.found))
                .collect(),
        }
    }

    /// The watched objects, but for those that many stages still lie before. The first plan has seen them.
    pub(super) fn within_sight(&self, state: &SimulatedState) -> Objects {
        let graph = self.context.graph;
        let (mut stages_before, mut seen) = (vec![0; graph.len()], Objects::default());
        for &object in &self.in_order {
            let is_pending =
                |it| usize::from(self.blocked_at_first.contains(it) && !state.applied.contains(it));
            let above = graph.dependencies(object).map(|(it, _)| stages_before[it.index()] + is_pending(it));
            stages_before[object.index()] = above.max().unwrap_or(0);
            if stages_before[object.index()] < SIGHT && self.watched.contains(object) {
                seen.insert(object);
            }
        }
        seen
    }

    pub(super) fn stands(&self, blocker: &Blocker) -> bool {
        self.context.is_asked_for(blocker.object) && !(self.is_fixed)(blocker)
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
