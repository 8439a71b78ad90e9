//! The rounds of evaluating and staging, until nothing is blocked.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{
    Destroys, Purpose, Schedule, Stage, UnstageableReason,
    need::{Need, Needs},
    planner::{Assembly, Planner, Refusal},
    target::{TargetCandidate, candidate_for},
};
use crate::{
    address::{Mode, ObjectId},
    eval::{Base, Blocker, EvalErrorKind, Filter, Phase, PlanOptions, Run, Selection, SimulatedState},
    graph::Objects,
};

/// Each one that is tried costs a walk.
const MOST_FILLERS: usize = 32;

type Causes = BTreeMap<ObjectId, Need>;

impl Planner<'_, '_> {
    /// Where a stage of 0.11 has to forgive one output anyway, it need not wait for any other.
    pub(super) fn shortest(&self) -> Schedule {
        let mut best = self.earliest();
        let forgiving = |it: &Schedule| it.stages.iter().filter(|it| it.failing_output.is_some()).count();
        if self.context.release.can_pass_over_output_errors()
            && best.unstageable.is_empty()
            && forgiving(&best) > 0
        {
            let other = Self { forgives_outputs: true, ..self.clone() }.earliest();
            if other.improves_on(&best) && forgiving(&other) <= forgiving(&best) {
                (best.stages, best.destroys, best.last) = (other.stages, other.destroys, other.last);
            }
        }
        best
    }

    /// A cause may come to light only in a later round, although it could have gone earlier.
    fn earliest(&self) -> Schedule {
        let mut early = Causes::new();
        let (mut best, mut late) = self.rounds(&early);
        while !late.is_empty() && best.unstageable.is_empty() {
            early.append(&mut late);
            let (other, still_late) = self.rounds(&early);
            if !other.improves_on(&best) {
                break;
            }
            (best.stages, best.destroys, best.last) = (other.stages, other.destroys, other.last);
            late = still_late;
        }
        best
    }

    /// Also gives the causes that were found later than they could have been applied.
    fn rounds(&self, early: &Causes) -> (Schedule, Causes) {
        let graph = self.context.graph;
        let (mut schedule, mut late) = (Schedule::default(), Causes::new());
        let mut current = self.start.clone();
        let mut later_run: Option<Run> = None;
        let mut blocked_before: Option<Objects> = None;
        loop {
            let run = later_run.as_ref().unwrap_or(&self.first.run);
            schedule.blockers.extend(run.blockers().cloned());
            schedule.unstageable.extend(later_run.iter().flat_map(|run| marked(run, &schedule.blockers)));
            let searches = self.searches.iter().filter(|it| !current.applied.contains(it.found));
            let blockers: Vec<&Blocker> = run.blockers().filter(|it| self.stands(it)).collect();
            let mut needs = Needs::new(self, &current, &blockers, searches);
            schedule.unstageable.append(&mut needs.unstageable);
            if !needs.causes.is_empty() {
                for (cause, need) in early.iter().filter(|(cause, _)| !current.applied.contains(**cause)) {
                    needs.causes.entry(*cause).or_insert_with(|| need.clone());
                }
            }
            let mut candidates = Vec::new();
            for cause in needs.ready(graph) {
                let need = &needs.causes[&cause];
                match candidate_for(&run.plan, cause, need.purpose(graph), &needs.blocked) {
                    Some(candidate) => candidates.push(candidate),
                    None if need.is_certain => schedule.unnamed = Some(cause),
                    None => {}
                }
                if blocked_before.as_ref().is_some_and(|it| !it.contains(cause))
                    && !early.contains_key(&cause)
                {
                    late.insert(cause, need.clone());
                }
            }
            let is_first = schedule.stages.is_empty();
            let is_stuck_at_refresh = blockers.iter().any(|it| it.is_certain() && it.phase == Phase::Refresh);
            let (plan, blocked) = (&run.plan, &needs.blocked);
            let assembly =
                Assembly { planner: self, before: &current, plan, blocked, is_first, required: true };
            let stage = self.stage(candidates, &needs, &assembly).or_else(|refusal| {
                is_stuck_at_refresh.then(|| self.fill_state(&assembly)).flatten().ok_or(refusal)
            });
            let changed = match stage {
                Ok((stage, after)) => {
                    schedule.stages.push(stage);
                    let before = std::mem::replace(&mut current, after);
                    current.applied.without(&before.applied)
                }
                Err(refusal) => {
                    let certain = blockers.iter().filter(|blocker| blocker.is_certain());
                    let stuck: Vec<UnstageableReason> =
                        certain.map(|blocker| UnstageableReason::Stuck(blocker.object)).collect();
                    match refusal {
                        Refusal::UnstageableReason(unstageable) if !stuck.is_empty() => {
                            schedule.unstageable.push(*unstageable);
                        }
                        Refusal::Order(dependent) if stuck.is_empty() => schedule.withheld = Some(*dependent),
                        Refusal::Order(dependent) => {
                            schedule.unstageable.push(UnstageableReason::Order(*dependent));
                        }
                        _ if schedule.unstageable.is_empty() && schedule.unnamed.is_none() => {
                            schedule.unstageable = stuck;
                        }
                        _ => {}
                    }
                    schedule.destroys = Destroys::of(graph, current.changes.iter());
                    schedule.last = self.asked_for(&assembly);
                    return (schedule, late);
                }
            };
            (schedule.unnamed, blocked_before) = (None, Some(needs.blocked));
            let watched = self.within_sight(&current);
            let base = Some(Base { walk: &run.plan, changed: &changed });
            let options = PlanOptions { filter: Filter::All, watched: Some(&watched), base };
            later_run = Some(self.first.simulate(&options, &current).run);
        }
    }

    /// The apply of the user's own targets, with what the release needs beside them.
    fn asked_for(&self, round: &Assembly) -> Option<Stage> {
        let (graph, targets) = (self.context.graph, &self.context.project.options.targets);
        targets.first()?;
        let candidate = |address: &crate::address::Address| {
            let node = graph.named(address)?;
            Some(TargetCandidate {
                object: node,
                node,
                addresses: vec![address.clone()],
                purpose: Purpose::Asked,
            })
        };
        let assembled =
            round.assemble(targets.iter().filter_map(candidate).collect()).map(|(stage, _)| stage);
        let mut stage = assembled.unwrap_or_else(|_| Stage::plain(Destroys::default()));
        stage.destroys = Destroys::of(graph, round.before.changes.iter());
        let others = targets
            .iter()
            .filter(|it| stage.targets.iter().all(|own| own.address != **it))
            .cloned()
            .collect_vec();
        stage
            .targets
            .extend(others.into_iter().map(|address| super::Target { address, purpose: Purpose::Asked }));
        Some(stage)
    }

    /// Makes a stage of as many of `candidates` as can go now.
    fn stage(
        &self,
        mut candidates: Vec<TargetCandidate>,
        needs: &Needs,
        round: &Assembly,
    ) -> Result<(Stage, SimulatedState), Refusal> {
        let is_certain = |object| needs.causes.get(&object).is_some_and(|need| need.is_certain);
        let mut blocked = needs.blocked.clone();
        while !candidates.is_empty() {
            let required = candidates.iter().any(|candidate| is_certain(candidate.object));
            let assembly = Assembly { blocked: &blocked, required, ..*round };
            match assembly.assemble(candidates.clone()) {
                Ok((stage, after)) => {
                    let required = after.applied.iter().any(is_certain);
                    return Ok((Stage { required, ..stage }, after));
                }
                Err(Refusal::Blocked(objects)) => {
                    let below = self.context.graph.descendants(objects);
                    let before = candidates.len();
                    candidates.retain(|candidate| !below.contains(candidate.node));
                    if candidates.len() == before {
                        if below.iter().all(|object| blocked.contains(object)) {
                            break;
                        }
                        // What is blocked was added beside the causes, which may do without it.
                        blocked.extend(below.iter());
                    }
                }
                // A stage that lacks one of the resources above an output leaves that output out.
                Err(Refusal::UnstageableReason(unstageable))
                    if let UnstageableReason::Module { output, .. } = *unstageable =>
                {
                    let graph = self.context.graph;
                    let above =
                        Selection::new(self.context, Filter::Targets(&[output]), round.before).planned;
                    let lowest = candidates
                        .iter()
                        .position_max_by_key(|it| (above.contains(it.node), graph.depth(it.node)));
                    match lowest.filter(|_| candidates.len() > 1) {
                        Some(at) => drop(candidates.remove(at)),
                        None => return Err(Refusal::UnstageableReason(unstageable)),
                    }
                }
                // The other causes may go first, and clear the way for that dependent.
                Err(Refusal::Order(dependent)) => {
                    let (below, before) =
                        (self.context.graph.descendants(dependent.with.object), candidates.len());
                    candidates.retain(|candidate| !below.contains(candidate.node));
                    if candidates.len() == before {
                        let fails_alone =
                            |candidate: &TargetCandidate| assembly.assemble(vec![candidate.clone()]).is_err();
                        candidates.remove(candidates.iter().position(fails_alone).unwrap_or(before - 1));
                    }
                    if candidates.is_empty() {
                        return Err(Refusal::Order(dependent));
                    }
                }
                Err(unstageable) => return Err(unstageable),
            }
        }
        Err(Refusal::Blocked(Vec::new()))
    }

    /// A stage that only fills the empty state of 0.11, for when no stage can hold the causes.
    fn fill_state(&self, round: &Assembly) -> Option<(Stage, SimulatedState)> {
        if round.before.has_state || self.context.release.every_apply_fills_state() {
            return None;
        }
        let assembly = Assembly { is_first: true, ..*round };
        assembly.fillers().take(MOST_FILLERS).find_map(|filler| {
            let candidate = candidate_for(&self.first.run.plan, filler, Purpose::FillState, round.blocked)?;
            assembly.assemble(vec![candidate]).ok().filter(|(_, after)| after.has_state)
        })
    }

    /// The order that people expect for a collapsed list, where it works with nothing added.
    /// Also gives what the plain apply after it destroys.
    pub(super) fn causes_first(&self) -> Option<(Stage, Destroys)> {
        let (graph, plan) = (self.context.graph, &self.first.run.plan);
        let before = &self.start;
        let refused: Vec<&Blocker> = self.first.refused().iter().filter(|it| it.is_certain()).collect();
        let below = graph.descendants(refused.iter().map(|blocker| blocker.object));
        let causes = Needs::new(self, before, &refused, [].iter()).causes.into_iter();
        let candidates: Vec<TargetCandidate> = causes
            .filter(|&(cause, _)| {
                graph[cause].is(Mode::Managed) && plan.has_change(cause) && !below.contains(cause)
            })
            .filter_map(|(cause, need)| candidate_for(plan, cause, Purpose::Cause(need.attributes), &below))
            .collect();
        if candidates.is_empty() {
            return None;
        }
        let assembly =
            Assembly { planner: self, before, plan, blocked: &below, is_first: true, required: false };
        let (stage, after) = assembly.assemble(candidates).ok()?;
        let is_plain = stage.targets.iter().all(|target| matches!(target.purpose, Purpose::Cause(_)));
        (is_plain && stage.failing_output.is_none())
            .then(|| (stage, Destroys::of(graph, after.changes.iter())))
    }
}

/// The objects that were blocked, and whose value a stage has shown to be sensitive or ephemeral.
fn marked<'r>(run: &'r Run, blocked: &'r [Blocker]) -> impl Iterator<Item = UnstageableReason> + 'r {
    let certain = run.failures().filter(|it| it.certainty.after_earlier_stages().is_certain());
    certain.filter_map(|failure| match *failure.fault.kind {
        EvalErrorKind::Marked { marks, .. }
            if blocked.iter().any(|it| it.object == failure.object && it.is_certain()) =>
        {
            Some(UnstageableReason::Marked(failure.object, marks))
        }
        _ => None,
    })
}
