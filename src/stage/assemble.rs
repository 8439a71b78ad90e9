//! One stage: its causes, and what the release needs beside them.

use itertools::Itertools;

use super::{
    Purpose, Stage, Target, UnstageableReason,
    effects::Effects,
    planner::{Assembly, Refusal},
    target::{TargetCandidate, candidate_for},
};
use crate::{
    address::{Mode, ObjectId},
    eval::{
        ApplySet, Blocker, Filter, PartialOutput, Phase, PlanOptions, Run, SimulatedState, Simulation, Walk,
    },
    graph::{Graph, Kind, Objects},
};

impl<'w> Assembly<'_, 'w> {
    /// Gives the stage with the state after it. Where one way to keep a plain apply's order fails, tries a narrower one.
    pub(super) fn assemble(
        &self,
        candidates: Vec<TargetCandidate>,
    ) -> Result<(Stage, SimulatedState), Refusal> {
        if self.before.changes.is_empty() {
            return self.complete(candidates, true);
        }
        let whole =
            self.complete(candidates.clone(), true).or_else(|_| self.complete(candidates.clone(), false));
        whole.or_else(|refusal| {
            let narrow = matches!(refusal, Refusal::Order(_))
                .then(|| self.complete(self.sparing_deletions(&candidates), false));
            narrow.and_then(Result::ok).ok_or(refusal)
        })
    }

    /// Adds to `candidates` until the stage passes.
    fn complete(
        &self,
        mut candidates: Vec<TargetCandidate>,
        is_thorough: bool,
    ) -> Result<(Stage, SimulatedState), Refusal> {
        candidates.extend(self.moves()?);
        let mut orphans: Vec<Target> = Vec::new();
        loop {
            let for_orphans =
                orphans.iter().flat_map(|orphan| self.planner.context.needed_to_delete(&orphan.address));
            let nodes = candidates.iter().map(|candidate| candidate.node).chain(for_orphans).collect_vec();
            let options = PlanOptions { filter: Filter::Targets(&nodes), watched: None, base: None };
            let simulation = self.planner.first.simulate(&options, self.before);
            let added = self.candidates(self.wanted(&simulation), &simulation, &nodes);
            if !added.is_empty() {
                candidates.extend(added);
                continue;
            }
            let failing_output = self.failing_output(&simulation)?.map(|output| self.graph().address(output));
            // Only an empty plan afterwards shows that nothing but the output has failed.
            if failing_output.is_some() && !self.planner.context.release.can_pass_over_output_errors() {
                let left = simulation.only_planned().map(|it| (it, Purpose::Remainder));
                let added = self.candidates(left.collect(), &simulation, &nodes);
                if !added.is_empty() {
                    candidates.extend(added);
                    continue;
                }
            }
            let targets = self.targets(&simulation.run, &candidates).chain(orphans.iter().cloned());
            let targets = targets.unique_by(|target| target.address.clone()).collect_vec();
            let objects = candidates.iter().map(|candidate| candidate.object).collect_vec();
            let addresses = targets.iter().map(|target| &target.address).collect_vec();
            let applied = simulation.apply(&objects, &addresses, self.plan);
            match self.effects(&simulation.selection.planned, &addresses, applied, is_thorough)? {
                Effects::Lacks(more, more_orphans) => {
                    candidates.extend(more);
                    orphans.extend(more_orphans);
                }
                Effects::InOrder { destroys, at_risk, after } => {
                    let required = self.required;
                    return Ok((
                        Stage { targets, required, failing_output, at_risk, ..Stage::plain(destroys) },
                        after,
                    ));
                }
            }
        }
    }

    fn graph(&self) -> &'w Graph<'w> {
        self.planner.context.graph
    }

    /// What the plan of the stage needs.
    fn wanted(&self, simulation: &Simulation<'_, 'w>) -> Vec<(ObjectId, Purpose)> {
        let Simulation { selection, applied, failing_outputs, .. } = simulation;
        let cut_short = applied.objects.iter().filter(|&resource| self.is_cut_short(applied, resource));
        let filler = (!simulation.fills_state()).then(|| self.fillers().next()).flatten();
        (simulation.unread().map(|source| (source, Purpose::Read)))
            .chain(simulation.raced().map(|resource| (resource, Purpose::Race)))
            .chain(cut_short.map(|resource| (resource, Purpose::Remainder)))
            .chain(failing_outputs.iter().filter_map(|output| self.for_output(output, &selection.planned)))
            .chain(filler.map(|resource| (resource, Purpose::FillState)))
            .collect()
    }

    /// Those of `wanted` that are not among the stage's `nodes` yet.
    fn candidates(
        &self,
        wanted: Vec<(ObjectId, Purpose)>,
        simulation: &Simulation<'_, 'w>,
        nodes: &[ObjectId],
    ) -> Vec<TargetCandidate> {
        let Simulation { selection, run, .. } = simulation;
        wanted
            .into_iter()
            .unique_by(|(object, _)| *object)
            .filter(|(object, _)| !nodes.contains(object))
            .filter_map(|(it, purpose)| {
                candidate_for(self.walk_of(run, &selection.planned, it), it, purpose, self.blocked)
            })
            .filter(|candidate| !nodes.contains(&candidate.node))
            .collect()
    }

    /// The output that fails although the changes are made. Anything else that fails refuses the stage.
    fn failing_output(&self, simulation: &Simulation) -> Result<Option<ObjectId>, Refusal> {
        let in_stage = simulation.blockers().filter(|it| self.planner.stands(it));
        let (refused, forgiven): (Vec<_>, Vec<_>) = in_stage.partition(|it| self.planner.stops_stage(it));
        let refused = refused.iter().filter(|it| it.is_certain()).map(|it| it.object).collect_vec();
        if !refused.is_empty() {
            return Err(Refusal::Blocked(refused));
        }
        let outputs = &simulation.failing_outputs;
        if let Some(output) = outputs.iter().find(|output| output.phase != Phase::Apply && self.required) {
            return Err(Refusal::UnstageableReason(Box::new(UnstageableReason::Output(output.clone()))));
        }
        let beside = simulation.trailing_blockers().filter(|it| self.planner.stands(it));
        if let Some(unstageable) =
            beside.clone().find_map(|it| self.blocked_module(it, &simulation.selection.trailing))
        {
            return Err(Refusal::UnstageableReason(Box::new(unstageable)));
        }
        let blocked_output =
            beside.chain(forgiven).map(|it| it.object).find(|&it| self.graph()[it].is_output());
        Ok(outputs.first().map(|failure| failure.output).or(blocked_output))
    }

    /// A walk that knows the instances of the module that holds `object`.
    fn walk_of<'a>(&'a self, run: &'a Run<'w>, kept: &Objects, object: ObjectId) -> &'a Walk<'w> {
        let call = self.graph().call_of(self.graph()[object].module);
        if call.is_none_or(|call| kept.contains(call)) { &run.plan } else { &self.planner.first.run.plan }
    }

    fn moves(&self) -> Result<Vec<TargetCandidate>, Refusal> {
        let mut candidates = Vec::new();
        for pending in self.planner.context.moves.iter().filter(|_| self.is_first) {
            if pending.objects.iter().any(|&object| self.blocked.contains(object)) {
                return Err(Refusal::UnstageableReason(Box::new(UnstageableReason::Move(pending.clone()))));
            }
            // A refresh records them first, so that no change comes along that the user has not asked for.
            if !self.planner.context.project.options.targets.is_empty() {
                continue;
            }
            let addresses = vec![pending.from.clone(), pending.to.clone()];
            let candidate = |&object| TargetCandidate {
                object,
                node: object,
                addresses: addresses.clone(),
                purpose: Purpose::Move,
            };
            candidates.extend(pending.objects.iter().map(candidate));
        }
        Ok(candidates)
    }

    /// The reason where `blocker` is that of a module which one of the `trailing` outputs reads.
    fn blocked_module(&self, blocker: &Blocker, trailing: &Objects) -> Option<UnstageableReason> {
        let (graph, call) = (self.graph(), blocker.object);
        graph.child_of(call).filter(|_| blocker.is_certain())?;
        let mut below = graph.descendants([call]).iter();
        let output = below.find(|&it| trailing.contains(it) && graph.outlasts_targets(it))?;
        Some(UnstageableReason::Module { output, call })
    }

    /// What an output lacks. A variable or another output cannot be named, but a resource that reads it can.
    fn for_output(&self, failure: &PartialOutput, kept: &Objects) -> Option<(ObjectId, Purpose)> {
        let graph = self.graph();
        let is_resource = |object: ObjectId| graph[object].resource().is_some();
        let resource = if is_resource(failure.lacks) {
            failure.lacks
        } else {
            let is_visited =
                |reader: ObjectId| failure.phase != Phase::Refresh || graph[reader].is(Mode::Data);
            let mut readers = graph.descendants([failure.lacks]).iter();
            readers.find(|&it| {
                is_resource(it) && is_visited(it) && !kept.contains(it) && !self.blocked.contains(it)
            })?
        };
        Some((resource, Purpose::Output(graph.address(failure.output))))
    }

    /// What could be put in an empty state, the best first: a data source, or what pulls in little.
    pub(super) fn fillers(&self) -> impl Iterator<Item = ObjectId> {
        let (graph, plain) = (self.graph(), &self.planner.first.run.plan);
        let candidates = graph.ids().filter(|&it| plain.has_instances(it) && !self.blocked.contains(it));
        candidates.sorted_by_key(|&candidate| (!graph[candidate].is(Mode::Data), graph.depth(candidate)))
    }

    /// Whether the apply leaves out instances of a resource that a later plan would miss.
    fn is_cut_short(&self, applied: &ApplySet, resource: ObjectId) -> bool {
        let (graph, plain) = (self.graph(), &self.planner.first.run.plan);
        let Some(keys) = applied.only_instances(resource) else { return false };
        let mut others = graph
            .dependents(resource)
            .filter(|(_, edge)| graph.key_named(*edge).is_none_or(|key| !keys.contains(&key)));
        graph[resource].is(Mode::Managed)
            && !self.before.applied.contains(resource)
            && plain.has_change(resource)
            && plain.keys_of(resource).any(|key| !keys.contains(&key))
            && (others.any(|(reader, _)| self.planner.above_watched.contains(reader))
                || self.defers_data(resource))
    }

    /// Whether a change to any instance of `resource` puts off a data source that a later plan needs.
    pub(super) fn defers_data(&self, resource: ObjectId) -> bool {
        let (graph, release) = (self.graph(), self.planner.context.release);
        let is_needed = |object: &ObjectId| self.planner.above_watched.contains(*object);
        let waits_for_upstream = |object: ObjectId| match graph[object].kind {
            Kind::Call(call, _) => !call.depends_on.is_empty(),
            Kind::Resource(it) if it.name.mode == Mode::Data => {
                !it.depends_on.is_empty() || !it.lifecycle.conditions.is_empty()
            }
            _ => false,
        };
        let mut readers = graph.dependents(resource).map(|(reader, _)| reader).filter(is_needed);
        (release.references_defer_data() && readers.any(|reader| graph[reader].is(Mode::Data)))
            || (!release.reads_data_only_at_refresh()
                && graph.descendants([resource]).iter().filter(is_needed).any(waits_for_upstream))
    }

    /// Drops each cause that another target is sure to pull in.
    fn targets(&self, run: &Run, candidates: &[TargetCandidate]) -> impl Iterator<Item = Target> {
        let graph = self.graph();
        let passes_through = self.planner.context.release.stages_pass_through_unchanged();
        let surely_changes = |resource| run.plan.surely_changes(resource);
        // A cause stays in sight beside its dependents.
        let holders =
            candidates.iter().filter(|candidate| !matches!(candidate.purpose, Purpose::Dependent(..)));
        let holders = holders.filter(|candidate| passes_through || surely_changes(candidate.node));
        let applied = ApplySet::beside(graph, holders.map(|candidate| candidate.node), surely_changes);
        let is_spare = move |candidate: &TargetCandidate| {
            matches!(candidate.purpose, Purpose::Cause(_))
                && graph[candidate.node].is(Mode::Managed)
                && applied.objects.contains(candidate.node)
                && !self.is_cut_short(&applied, candidate.node)
        };
        candidates.iter().filter(move |candidate| !is_spare(candidate)).flat_map(
            |TargetCandidate { addresses, purpose, .. }| {
                addresses.iter().map(|address| Target { address: address.clone(), purpose: purpose.clone() })
            },
        )
    }
}
