//! Whether a data source is read before the plan is made, or only during the apply.

use std::collections::hash_map::Entry;

use super::{
    Evaluated, InstanceScope, Phase,
    expansion::{Expansion, Member},
    instance::{Instance, Status},
    resource::ExpandedResource,
};
use crate::{
    address::{Key, Mode, ObjectId},
    config::Resource,
    eval::Scope,
    graph::{EdgeKind, Graph, Kind, Referent},
    syntax::ExprKind,
    value::{Certainty, Map, MissingInput, Opaque, Reason, Trace, Value},
};

impl InstanceScope<'_> {
    pub(super) fn data_status(
        &self,
        resource: &Resource,
        expansion: &Expansion,
        member: &Member,
        arguments: &Map,
    ) -> Status {
        let release = self.release();
        if release.depends_on_always_defers() && !resource.depends_on.is_empty() {
            return Status::Pending { reason: Reason::DependsOn, certainty: Certainty::Certain };
        }
        let is_passed_over = self.is_passed_over_at_refresh(resource);
        if is_passed_over && self.walk.phase == Phase::Refresh {
            return Status::Pending { reason: Reason::AbsentAtRefresh, certainty: Certainty::Certain };
        }
        let unknowns = Trace::join(arguments.values().filter_map(Value::trace));
        let waits_for = match self.walk.phase {
            Phase::Refresh => expansion.blocked_by.clone().filter(|_| !release.refresh_needs_data_counts()),
            _ if release.reads_data_only_at_refresh() => {
                let unread = match self.status_at_refresh(expansion, member) {
                    Some(Status::Deferred(trace)) => Some(trace).filter(|_| unknowns.is_none()),
                    Some(unread) if unknowns.is_none() => return unread,
                    _ => None,
                };
                Trace::join(unread.into_iter().chain(self.changes_of_named_instances()))
            }
            _ if resource.name.mode == Mode::Ephemeral => None,
            _ => {
                let has_conditions = !resource.lifecycle.conditions.is_empty();
                let own =
                    if has_conditions { self.pending_among(&[self.object]) } else { self.awaited_changes() };
                Trace::join(own.into_iter().chain(self.expanded_module().waits_for.clone()))
            }
        };
        match Trace::join(unknowns.into_iter().chain(waits_for)) {
            // Applying only what it waits for would leave it unknown at the next refresh.
            Some(trace) if is_passed_over => {
                let own = self.cause(self.object, "", Reason::AbsentAtRefresh);
                let routes = trace.routes().into_iter().map(|route| route.certainty);
                let own = own.and(&routes.reduce(|first, second| first.or(&second)).unwrap_or_default());
                Status::Deferred(Trace::join([trace.clone(), own]).unwrap_or(trace))
            }
            Some(trace) => Status::Deferred(trace),
            None => Status::Settled(MissingInput::DataSource(self.object)),
        }
    }

    /// Under a `depends_on`, its own or a module's, refresh reads it only once the state lists it.
    fn is_passed_over_at_refresh(&self, resource: &Resource) -> bool {
        let graph = self.graph();
        let is_dependent =
            |call: ObjectId| matches!(graph[call].kind, Kind::Call(it, _) if !it.depends_on.is_empty());
        self.release().has_refresh_walk()
            && (!resource.depends_on.is_empty()
                || graph.calls_around(graph[self.object].module).any(is_dependent))
            && !self.walk.simulated.applied.contains(self.object)
            && self.stored_instances(self.object).is_none()
    }

    /// Why refresh did not read this instance, unless it did.
    fn status_at_refresh(&self, expansion: &Expansion, member: &Member) -> Option<Status> {
        let unread = |reason| Some(Status::Pending { reason, certainty: Certainty::Certain });
        let refresh = self.earlier?;
        if !refresh.selects(self.object) {
            return unread(Reason::Untargeted);
        }
        let then = refresh.expanded_resource(self.object, self.copy)?;
        match instance_of(then, expansion, member).map(|instance| &instance.status) {
            // A count that refresh refuses is a blocker already, and reading follows its cure.
            _ if then.expansion.blocked_by.is_some() && self.release().refresh_needs_data_counts() => None,
            Some(Status::Settled(_)) => None,
            Some(status) => Some(status.clone()),
            None if expansion.blocked_by.is_some() => None,
            None => unread(Reason::StaleCount),
        }
    }

    /// Where only refresh reads it, it has the arguments of before the pending changes, until the next run.
    pub(super) fn arguments_as_read(&self, expansion: &Expansion, member: &Member, now: Map) -> Map {
        let is_after_refresh = self.walk.phase == Phase::Plan && self.release().reads_data_only_at_refresh();
        let then = self
            .earlier
            .filter(|_| is_after_refresh)
            .and_then(|it| it.expanded_resource(self.object, self.copy));
        let read =
            then.filter(|it| it.expansion.vague.is_none()).and_then(|it| instance_of(it, expansion, member));
        let is_outdated = |read: &&Instance| {
            let differs = |(name, then): (&smol_str::SmolStr, &Value)| {
                now.get(name).is_some_and(|now| surely_differs(now, then))
            };
            read.arguments.iter().any(differs)
        };
        let Some(read) = read.filter(is_outdated) else { return now };
        self.note(|notes| notes.outdated_reads.push(self.object));
        read.arguments.clone()
    }

    /// 0.12 plans to read it again where it names an instance that has a change. A splat names none.
    fn changes_of_named_instances(&self) -> Vec<Trace> {
        let (graph, mut changes) = (self.graph(), Vec::new());
        if !self.release().named_instances_defer_data() {
            return changes;
        }
        graph[self.object].visit(&mut |expr| {
            if let ExprKind::Reference(reference) = &expr.kind
                && let Ok((Referent::Resource(other), [step, ..])) = graph.resolve(self.module, reference)
                && let Some(key) = step.literal_key().or(step.attribute().map(|_| Key::None))
            {
                changes.extend(self.change_of_instance(other, &key));
            }
        });
        changes
    }

    fn change_of_instance(&self, resource: ObjectId, key: &Key) -> Option<Trace> {
        let ExpandedResource { expansion, instances, .. } =
            self.walk.expanded_resource(resource, self.copy)?;
        let at = expansion.position(key)?;
        Self::change_of(instances.get(at)?, self.walk.simulated.applied.contains(resource))
    }

    /// The pending changes that `depends_on` waits for, and a data source's direct references too.
    pub(super) fn awaited_changes(&self) -> Option<Trace> {
        let (graph, release) = (self.graph(), self.release());
        let is_call = matches!(graph[self.object].kind, Kind::Call(..));
        let awaited = graph.dependencies(self.object).filter(|(other, edge)| match edge.kind {
            EdgeKind::DependsOn => true,
            EdgeKind::Reference => {
                !is_call && release.references_defer_data() && graph[*other].is(Mode::Managed)
            }
            _ => false,
        });
        let (with_upstream, alone): (Vec<_>, Vec<_>) = awaited.map(|(other, _)| other).partition(|&other| {
            is_call
                || release.upstream_changes_defer_data()
                || matches!(graph[other].kind, Kind::WholeModule(_) | Kind::Output(_))
        });
        let changes = alone.into_iter().filter_map(|other| self.change(other));
        let named = graph.dependencies(self.object).filter(|(other, edge)| {
            release.inherits_depends_on_by_reference()
                && edge.kind == EdgeKind::Reference
                && matches!(graph[*other].kind, Kind::WholeModule(_))
        });
        let inherited = named.filter_map(|(other, _)| {
            match self.walk.evaluated(Graph::call_behind(other), self.copy)? {
                Evaluated::Call(called) => called.waits_for.clone(),
                _ => None,
            }
        });
        Trace::join(changes.chain(self.pending_among(&with_upstream)).chain(inherited))
    }

    /// The pending changes in `objects` and in all that they depend on.
    fn pending_among(&self, objects: &[ObjectId]) -> Option<Trace> {
        if objects.is_empty() {
            return None;
        }
        let graph = self.graph();
        // Only a data source in a repeated module sees other changes than the next object does.
        if graph[self.object].resource().is_some() && self.walk.copies[self.module].len() > 1 {
            return Trace::join(
                graph.pulled_in(objects.iter().copied()).iter().filter_map(|other| self.change(other)),
            );
        }
        let above =
            |object| graph.dependencies(object).filter(|(_, edge)| edge.kind.pulls()).map(|(other, _)| other);
        let mut known = self.walk.memo.upstream();
        let mut pending: Vec<_> = objects.iter().map(|&object| (object, false)).collect();
        while let Some((object, is_ready)) = pending.pop() {
            if is_ready {
                let earlier = above(object).filter_map(|other| known.get(&other)?.clone());
                let changes = Trace::join(earlier.chain(self.change(object)));
                known.insert(object, changes);
            } else if let Entry::Vacant(entry) = known.entry(object) {
                entry.insert(None);
                pending.push((object, true));
                pending.extend(above(object).map(|other| (other, false)));
            }
        }
        Trace::join(objects.iter().filter_map(|object| known.get(object)?.clone()))
    }

    fn change(&self, object: ObjectId) -> Option<Trace> {
        if let Some(Evaluated::Call(called)) = self.walk.evaluated(object, 0) {
            return called.presumed_change();
        }
        let graph = self.graph();
        if !graph[object].is(Mode::Managed) {
            return None;
        }
        // A call waits on behalf of data sources in another module, to which every copy counts.
        let is_own_module = self.release().data_ignores_sibling_modules()
            && graph[object].module == graph[self.object].module
            && !matches!(graph[self.object].kind, Kind::Call(..));
        let copies = if is_own_module { self.copy..self.copy + 1 } else { self.walk.copies_of(object) };
        Trace::join(copies.filter_map(|copy| {
            let expanded = self.walk.expanded_resource(object, copy)?;
            let change = expanded.change.clone()?;
            Some(change.and(&expanded.expansion.vague.as_deref().map(Opaque::has_some).unwrap_or_default()))
        }))
    }
}

/// What an earlier walk had for `member`.
fn instance_of<'e>(
    then: &'e ExpandedResource,
    expansion: &Expansion,
    member: &Member,
) -> Option<&'e Instance> {
    let at = match member.key {
        _ if then.expansion.vague.is_some() => 0,
        Key::Index(at) if expansion.vague.is_none() => at,
        _ => then.expansion.position(&member.key)?,
    };
    then.instances.get(at).map(|it| &**it)
}

fn surely_differs(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Map(now), Value::Map(then)) if now.keys().eq(then.keys()) => {
            now.values().zip(then.values()).any(|(now, then)| surely_differs(now, then))
        }
        _ => now.is_concrete() && then.is_concrete() && now != then,
    }
}
