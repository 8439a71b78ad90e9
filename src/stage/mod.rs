//! The planner: the fewest `-target` stages that get a configuration through.
//!
//! Each round evaluates, targets each source of an unknown value whose dependencies are not blocked, takes
//! what that pulls in as applied, and evaluates again.

mod assemble;
mod destroys;
mod effects;
mod need;
mod order;
mod planner;
mod refused;
mod rounds;
mod search;
mod target;

pub(crate) use destroys::Destroys;
use itertools::Itertools;
pub(crate) use order::{Dependent, Tie};
use planner::{IsFixed, Planner};
pub(crate) use target::{Purpose, Target};

use crate::{
    address::ObjectId,
    eval::{Blocker, EvalContext, FirstRun, PartialOutput, PendingMove},
    value::{Marks, MissingInput, Route},
};

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// What is blocked in any round. Each place stands once, as certain if it ever is, and a second
    /// time where a later stage for it hinges on what an earlier one makes.
    pub(crate) blockers: Vec<Blocker>,
    /// Without the plain apply that ends them. They assume that the mechanical edits are made.
    pub(crate) stages: Vec<Stage>,
    /// What that plain apply destroys.
    pub(crate) destroys: Destroys,
    /// What takes its place where the user has targets.
    pub(crate) last: Option<Stage>,
    pub(crate) unstageable: Vec<UnstageableReason>,
    /// Why a warning gets no stage as a precaution.
    pub(crate) withheld: Option<Dependent>,
    /// Stages alone do not get through.
    pub(crate) needs_edit: bool,
    /// A cause that no target can name yet, since we do not know the keys of its module.
    pub(crate) unnamed: Option<ObjectId>,
}

impl Schedule {
    /// Whether it gets as far as `other` in fewer stages, of which the required ones count first.
    fn improves_on(&self, other: &Self) -> bool {
        let length = |it: &Self| (it.stages.iter().filter(|it| it.required).count(), it.stages.len());
        self.unstageable.is_empty() && self.unnamed == other.unnamed && length(self) < length(other)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Stage {
    pub(crate) targets: Vec<Target>,
    /// False where only a warning or a collapsed list asks for it.
    pub(crate) required: bool,
    /// An output that fails in this stage whatever it targets, although its changes are made.
    pub(crate) failing_output: Option<String>,
    pub(crate) destroys: Destroys,
    /// A blocked dependent of an object that the stage may destroy.
    pub(crate) at_risk: Option<Box<Dependent>>,
    /// The instances that it replaces since the user has asked for that.
    pub(crate) replaces: Vec<crate::address::Address>,
    pub(crate) skips_refresh: bool,
    pub(crate) only_refreshes: bool,
}

impl Stage {
    /// The apply that ends every sequence.
    pub(crate) fn plain(destroys: Destroys) -> Self {
        Self {
            targets: Vec::new(),
            required: true,
            failing_output: None,
            destroys,
            at_risk: None,
            replaces: Vec::new(),
            skips_refresh: false,
            only_refreshes: false,
        }
    }

    /// What has to come before the user's own targets, since Terraform refuses targets that leave out a pending move.
    pub(crate) fn recording_moves(context: &EvalContext, has_stages: bool) -> Option<Self> {
        let (own, ends) =
            (&context.project.options.targets, context.moves.iter().flat_map(|it| [&it.from, &it.to]));
        let is_left_out = |end| has_stages || !own.iter().any(|it| it.contains(end));
        (!own.is_empty() && ends.clone().any(is_left_out)).then(|| Self {
            targets: ends.unique().map(|it| Target { address: it.clone(), purpose: Purpose::Move }).collect(),
            only_refreshes: true,
            ..Self::plain(Destroys::default())
        })
    }
}

/// Why no stages get a blocked object through.
#[derive(Clone, Debug)]
pub(crate) enum UnstageableReason {
    /// The cause is unknown in every plan.
    AlwaysUnknown { blocked: ObjectId, route: Route },
    /// Each stage would evaluate an output that reads something blocked.
    Output(PartialOutput),
    /// Each stage would evaluate this output or validated variable, and with it the blocked module.
    Module { output: ObjectId, call: ObjectId },
    /// Each stage would have to hold a move, and with it something blocked.
    Move(PendingMove),
    /// Each stage would change an object apart from this dependent, which is blocked.
    Order(Dependent),
    /// Once it is known, its `count` or `for_each` has these marks.
    Marked(ObjectId, Marks),
    /// It is still blocked when each cause that can go first has been applied.
    Stuck(ObjectId),
}

pub(crate) fn plan<'w>(context: &'w EvalContext<'w>, first: &FirstRun<'w>, is_fixable: IsFixed) -> Schedule {
    let is_refused = first.refused().iter().any(Blocker::is_certain);
    let planner = Planner::new(context, first, if is_refused { is_fixable } else { &|_| false });
    let mut schedule = planner.shortest();
    if is_refused
        && schedule.stages.is_empty()
        && schedule.unstageable.is_empty()
        && let Some((stage, destroys)) = planner.causes_first()
    {
        (schedule.stages, schedule.destroys) = (vec![stage], destroys);
    }
    schedule.needs_edit = is_refused || !schedule.unstageable.is_empty();
    if !is_refused && schedule.needs_edit && schedule.blockers.iter().any(is_fixable) {
        let after_fix = Planner::new(context, first, is_fixable).shortest();
        if after_fix.unstageable.is_empty() {
            schedule = Schedule { needs_edit: true, ..after_fix };
        }
    }
    let all = first
        .refused()
        .iter()
        .cloned()
        .chain(schedule.blockers.into_iter().filter(|it| context.is_asked_for(it.object)));
    let certain_first = all.sorted_by_key(|blocker| !blocker.is_certain());
    let hinges_on_stage = |it: &Blocker| it.trace.certainty().hinge() == Some(&MissingInput::Applied);
    let place = |it: &Blocker| (it.object, it.span, std::mem::discriminant(&it.sink), hinges_on_stage(it));
    schedule.blockers = certain_first.unique_by(place).collect();
    schedule
}
