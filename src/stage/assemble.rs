//! One stage: its causes, and what the release needs beside them.

use itertools::Itertools;

use super::{
    Dependent, Impasse, Purpose, Stage, Target,
    effects::{Draft, Effects},
    held::{Held, pulled_by},
    rounds::Planner,
    simulated::Simulated,
    target::{Aim, aim_at},
};
use crate::{
    address::{Mode, ObjectId},
    eval::{Obstacle, PartialOutput, Phase, Progress, Run, Walk, partial_outputs, trailing_outputs},
    graph::{EdgeKind, Graph, Kind, Objects},
    value::Reason,
};

pub(super) struct Assembly<'a, 'w> {
    pub(super) planner: &'a Planner<'a, 'w>,
    pub(super) before: &'a Simulated,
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
    Impasse(Box<Impasse>),
}

impl<'w> Assembly<'_, 'w> {
    /// Gives the stage with the state after it. Where one way to keep a plain apply's order fails, tries a narrower one.
    pub(super) fn assemble(&self, aims: Vec<Aim>) -> Result<(Stage, Simulated), Refusal> {
        if self.before.changes.is_empty() {
            return self.complete(aims, true);
        }
        let whole = self.complete(aims.clone(), true).or_else(|_| self.complete(aims.clone(), false));
        whole.or_else(|refusal| {
            let narrow = matches!(refusal, Refusal::Order(_))
                .then(|| self.complete(self.sparing_deletions(&aims), false));
            narrow.and_then(Result::ok).ok_or(refusal)
        })
    }

    /// Adds to `aims` until the stage passes.
    fn complete(&self, mut aims: Vec<Aim>, is_thorough: bool) -> Result<(Stage, Simulated), Refusal> {
        let (world, graph) = (self.planner.world, self.graph());
        aims.extend(self.moves()?);
        let mut orphans: Vec<Target> = Vec::new();
        loop {
            let for_orphans = orphans.iter().flat_map(|orphan| world.needed_to_delete(&orphan.address));
            let nodes = aims.iter().map(|aim| aim.node).chain(for_orphans).collect_vec();
            let kept = graph.pulled_in(nodes.iter().copied());
            let trailing = trailing_outputs(world, &kept);
            let visited = self.visited(&kept).into_iter().chain(trailing.iter());
            let run =
                Run::new(world, self.planner.first.validate.as_ref(), &self.before.progress, &nodes, visited);
            let held = Held::new(graph, nodes.iter().map(|&node| (node, None)), |it| run.plan.has_change(it));
            let outputs =
                partial_outputs(&self.planner.first.run.plan, &self.before.progress, &nodes, &held.objects);
            let has_state = self.has_state_after(&run, &nodes, &held.objects);
            let cut_short = held.objects.iter().filter(|&resource| self.is_cut_short(&held, resource));
            let wanted = (Self::unread(&run, &kept).into_iter().map(|source| (source, Purpose::Read)))
                .chain(self.raced(&kept).map(|resource| (resource, Purpose::Race)))
                .chain(cut_short.map(|resource| (resource, Purpose::Remainder)))
                .chain(outputs.iter().filter_map(|output| self.for_output(output, &kept)))
                .chain(
                    (!has_state)
                        .then(|| self.fillers().next())
                        .flatten()
                        .map(|resource| (resource, Purpose::FillState)),
                );
            let added = wanted
                .unique_by(|(object, _)| *object)
                .filter(|(object, _)| !nodes.contains(object))
                .filter_map(|(object, purpose)| {
                    aim_at(self.walk_of(&run, &kept, object), object, purpose, self.blocked)
                })
                .filter(|aim| !nodes.contains(&aim.node))
                .collect_vec();
            if !added.is_empty() {
                aims.extend(added);
                continue;
            }
            let in_stage = run.obstacles().filter(|it| kept.contains(it.object) && self.planner.stands(it));
            let (refused, forgiven): (Vec<_>, Vec<_>) = in_stage.partition(|it| self.planner.stops_stage(it));
            let refused = refused.iter().filter(|it| it.is_certain()).map(|it| it.object).collect_vec();
            if !refused.is_empty() {
                return Err(Refusal::Blocked(refused));
            }
            if let Some(output) = outputs.iter().find(|output| output.phase != Phase::Apply && self.required)
            {
                return Err(Refusal::Impasse(Box::new(Impasse::Output(output.clone()))));
            }
            let mut beside =
                run.obstacles().filter(|it| trailing.contains(it.object) && self.planner.stands(it));
            let blocked_output = beside.clone().chain(forgiven).find(|it| graph[it.object].is_output());
            if let Some(impasse) = beside.find_map(|obstacle| self.blocked_module(obstacle, &trailing)) {
                return Err(Refusal::Impasse(Box::new(impasse)));
            }
            let failing =
                outputs.first().map(|failure| failure.output).or(blocked_output.map(|it| it.object));
            let failing_output = failing.map(|output| graph.address(output));
            let after = Progress {
                applied: self.applied_after(&aims, &kept, &held.objects),
                has_state,
                ..self.before.progress.clone()
            };
            let targets = self.targets(&run, &aims).chain(orphans.iter().cloned());
            let targets = targets.unique_by(|target| target.address.clone()).collect_vec();
            match self.effects(Draft { targets: &targets, kept: &kept, held: &held, after }, is_thorough)? {
                Effects::Lacks(more, more_orphans) => {
                    aims.extend(more);
                    orphans.extend(more_orphans);
                }
                Effects::InOrder { destroys, at_risk, after } => {
                    let required = self.required;
                    return Ok((Stage { targets, required, failing_output, destroys, at_risk }, after));
                }
            }
        }
    }

    fn graph(&self) -> &'w Graph<'w> {
        self.planner.world.graph
    }

    /// Only where refresh picks what it reads can a stage know less than a plain run does.
    /// Only where a resource with no change cuts a path does it matter which ones change.
    fn visited(&self, kept: &Objects) -> Vec<ObjectId> {
        let release = self.planner.world.release;
        let may_differ = release.has_refresh_walk() || !release.stages_pass_through_unchanged();
        let is_call = |object: ObjectId| matches!(self.graph()[object].kind, Kind::Call(..));
        kept.iter().filter(|&object| may_differ || is_call(object)).collect()
    }

    /// A walk that knows the instances of the module that holds `object`.
    fn walk_of<'a>(&'a self, run: &'a Run<'w>, kept: &Objects, object: ObjectId) -> &'a Walk<'w> {
        let call = self.graph().call_of(self.graph()[object].module);
        if call.is_none_or(|call| kept.contains(call)) { &run.plan } else { &self.planner.first.run.plan }
    }

    fn moves(&self) -> Result<Vec<Aim>, Refusal> {
        let mut aims = Vec::new();
        for pending in self.planner.world.moves.iter().filter(|_| self.is_first) {
            if pending.objects.iter().any(|&object| self.blocked.contains(object)) {
                return Err(Refusal::Impasse(Box::new(Impasse::Move(pending.clone()))));
            }
            let addresses = vec![pending.from.clone(), pending.to.clone()];
            let aim =
                |&object| Aim { object, node: object, addresses: addresses.clone(), purpose: Purpose::Move };
            aims.extend(pending.objects.iter().map(aim));
        }
        Ok(aims)
    }

    /// The impasse where `obstacle` is that of a module which one of the `trailing` outputs reads.
    fn blocked_module(&self, obstacle: &Obstacle, trailing: &Objects) -> Option<Impasse> {
        let (graph, call) = (self.graph(), obstacle.object);
        graph.child_of(call).filter(|_| obstacle.is_certain())?;
        let mut below = graph.descendants([call]).iter();
        let output =
            below.find(|&it| trailing.contains(it) && graph[it].is_output() && graph[it].module == 0)?;
        Some(Impasse::Module { output, call })
    }

    /// The data sources that a sink in the stage needs, and that its refresh passes over.
    fn unread(run: &Run, kept: &Objects) -> Vec<ObjectId> {
        let routes = run.obstacles().filter(|it| kept.contains(it.object)).flat_map(|it| it.trace.routes());
        let unread = routes.filter(|route| route.cause.reason() == Some(&Reason::Untargeted));
        unread.filter_map(|route| route.cause.object()).collect()
    }

    fn raced(&self, kept: &Objects) -> impl Iterator<Item = ObjectId> {
        let edges = kept.iter().flat_map(|object| self.graph().dependencies(object));
        let raced = edges.filter(|(_, edge)| edge.kind == EdgeKind::Racing).map(|(resource, _)| resource);
        raced.filter(|&resource| !kept.contains(resource) && !self.before.progress.applied.contains(resource))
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

    /// Only what the refresh reads or the apply holds gets into the state.
    fn has_state_after(&self, run: &Run, targets: &[ObjectId], held: &Objects) -> bool {
        let world = self.planner.world;
        if self.before.progress.has_state || !world.release.is_legacy() {
            return true;
        }
        let refreshed = Run::selected_at_refresh(world, &self.before.progress, targets).unwrap_or_default();
        let mut written = held.iter().chain(refreshed.iter());
        written.any(|object| run.plan.has_instances(object) || world.graph.is_uninstalled(object))
    }

    /// Whether the apply leaves out instances of a resource that a later plan would miss.
    fn is_cut_short(&self, held: &Held, resource: ObjectId) -> bool {
        let (graph, plain) = (self.graph(), &self.planner.first.run.plan);
        let Some(keys) = held.only_instances(resource) else { return false };
        let mut others = graph
            .dependents(resource)
            .filter(|(_, edge)| graph.key_named(*edge).is_none_or(|key| !keys.contains(&key)));
        graph[resource].is(Mode::Managed)
            && !self.before.progress.applied.contains(resource)
            && plain.has_change(resource)
            && plain.keys_of(resource).any(|key| !keys.contains(&key))
            && (others.any(|(reader, _)| self.planner.above_watched.contains(reader))
                || self.defers_data(resource))
    }

    /// Whether a change to any instance of `resource` puts off a data source that a later plan needs.
    pub(super) fn defers_data(&self, resource: ObjectId) -> bool {
        let (graph, release) = (self.graph(), self.planner.world.release);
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

    fn applied_after(&self, aims: &[Aim], kept: &Objects, changed: &Objects) -> Objects {
        let graph = self.graph();
        let mut applied = self.before.progress.applied.clone();
        // Reading one output of a module that we cannot see applies only a part of it.
        applied.extend(changed.iter().filter(|&object| !graph.is_uninstalled(object)));
        applied.extend(kept.iter().filter(|&object| graph[object].is(Mode::Data)));
        applied.extend(aims.iter().map(|aim| aim.object));
        applied
    }

    /// Drops each cause that another target is sure to pull in.
    fn targets(&self, run: &Run, aims: &[Aim]) -> impl Iterator<Item = Target> {
        let graph = self.graph();
        let passes_through = self.planner.world.release.stages_pass_through_unchanged();
        let surely_changes = |resource| run.plan.surely_changes(resource);
        // A cause stays in sight beside its dependents.
        let holders = aims.iter().filter(|aim| !matches!(aim.purpose, Purpose::Dependent(..)));
        let holders = holders.filter(|aim| passes_through || surely_changes(aim.node));
        let held =
            Held::new(graph, holders.flat_map(|aim| pulled_by(graph, aim.node, |_| true)), surely_changes);
        let is_spare = move |aim: &Aim| {
            matches!(aim.purpose, Purpose::Cause(_))
                && graph[aim.node].is(Mode::Managed)
                && held.objects.contains(aim.node)
                && !self.is_cut_short(&held, aim.node)
        };
        aims.iter().filter(move |aim| !is_spare(aim)).flat_map(|Aim { addresses, purpose, .. }| {
            addresses.iter().map(|address| Target { address: address.clone(), purpose: purpose.clone() })
        })
    }
}
