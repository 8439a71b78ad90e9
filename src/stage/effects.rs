//! What the apply of a stage does to the objects that exist, and the targets that keep that in order.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Purpose, Target,
    assemble::{Assembly, Refusal},
    held::Held,
    order::{self, Dependent, Tie},
    simulated::{Destroys, Simulated},
    target::{Aim, aim_at},
};
use crate::{
    address::{Address, Mode, ObjectId},
    eval::{Action, Change, Progress, Walk},
    graph::Objects,
};

/// A stage whose plan passes.
pub(super) struct Draft<'a, 'g> {
    pub(super) targets: &'a [Target],
    pub(super) kept: &'a Objects,
    pub(super) held: &'a Held<'g>,
    pub(super) after: Progress,
}

pub(super) enum Effects {
    /// It keeps a plain apply's order only with these targets too.
    Lacks(Vec<Aim>, Vec<Target>),
    InOrder {
        destroys: Destroys,
        /// A dependent that cannot join, of an object that may not be destroyed after all.
        at_risk: Option<Box<Dependent>>,
        after: Simulated,
    },
}

impl Assembly<'_, '_> {
    /// `is_thorough` also brings in the dependents for which no order is at stake.
    pub(super) fn effects(&self, draft: Draft, is_thorough: bool) -> Result<Effects, Refusal> {
        let Draft { targets, kept, held, after } = draft;
        let (world, first) = (self.planner.world, self.planner.first);
        let is_named = |address: &Address| targets.iter().any(|target| target.address.contains(address));
        let is_held = |change: &Change| {
            change.object.is_some_and(|object| {
                held.objects.contains(object)
                    && held.only_instances(object).is_none_or(|keys| keys.contains(&change.address.key()))
            })
        };
        let (made, left): (Vec<&Change>, Vec<&Change>) = self.before.changes.iter().partition(|change| {
            let has_successor = change.replaces() || change.action == Action::Update;
            (has_successor && is_held(change)) || is_named(&change.address)
        });
        let mut pulled = self.pulled_in_by_order(&left, &made, kept, &held.objects);
        // Nothing waits for the old object of `create_before_destroy`, so only a target gets to it.
        pulled.extend(
            made.iter().filter(|it| it.replaces() && it.create_before_destroy && !is_named(&it.address)),
        );
        let after = Simulated::after(first, after, &made, &left);
        let (mut aims, mut orphans, mut at_risk) = (Vec::new(), Vec::new(), None);
        let mut join = |object: Option<ObjectId>, address: &Address, purpose| match object {
            Some(object) => self.aim_beside(object, address, purpose).map(|aim| aims.push(aim)),
            None => self
                .can_delete(address)
                .then(|| orphans.push(Target { address: address.without_key(), purpose })),
        };
        for change in pulled.into_iter().unique_by(|it| it.address.without_key()) {
            join(change.object, &change.address, Purpose::Destroy);
        }
        let done: FxHashSet<&Address> = made.iter().map(|it| &it.address).collect();
        let dependents = order::dependents(world, kept, &made, &after.changes).into_iter();
        let dependents = dependents.filter(|it| !done.contains(&it.address));
        for dependent in dependents.unique_by(|it| (it.address.without_key(), it.tie)) {
            let Dependent { object, address, with, tie } = &dependent;
            if is_named(address) || (*tie == Tie::Follows && !is_thorough) {
                continue;
            }
            let purpose = Purpose::Dependent(*tie, with.address.without_key());
            match join(*object, address, purpose) {
                None if *tie == Tie::Follows => {}
                // A stage that is only a precaution is needed just where it would do the harm.
                None if with.is_certain || !self.required => {
                    return Err(Refusal::Order(Box::new(dependent)));
                }
                None => at_risk = at_risk.or(Some(Box::new(dependent))),
                Some(()) => {}
            }
        }
        aims.retain(|aim| !aim.addresses.iter().all(is_named));
        if !aims.is_empty() || !orphans.is_empty() {
            return Ok(Effects::Lacks(aims, orphans));
        }
        let perhaps = left.iter().filter(|change| !change.is_certain && is_held(change));
        let destroys = Destroys::of(first, made.iter().chain(perhaps).copied());
        Ok(Effects::InOrder { destroys, at_risk, after })
    }

    /// The objects that the plan destroys although no target names them, and that the apply may wait for.
    ///
    /// Releases differ in which of these they get to, and none recreates them. A target settles it.
    fn pulled_in_by_order<'c>(
        &self,
        left: &[&'c Change],
        made: &[&Change],
        kept: &Objects,
        held: &Objects,
    ) -> Vec<&'c Change> {
        let (graph, plan) = (self.planner.world.graph, self.plan);
        let planned = left.iter().filter(|it| it.destroys() && it.action != Action::DeleteDeposed);
        let planned = planned.filter_map(|&it| Some((it.object.filter(|&it| kept.contains(it))?, it)));
        let mut pulled = Vec::new();
        for (object, changes) in &planned.chunk_by(|(object, _)| *object) {
            let (above, below) = (graph.pulled_in([object]), graph.descendants([object]));
            let waiting = below
                .iter()
                .filter(|&it| held.contains(it) && graph[it].is(Mode::Managed) && plan.has_change(it));
            let waiting =
                waiting.chain(made.iter().filter_map(|it| it.object).filter(|&it| above.contains(it)));
            let waiting = waiting.filter(|&it| it != object).collect_vec();
            // Nothing waits for what is in another instance of its own module.
            let waits_elsewhere = waiting.iter().any(|&it| graph[it].module != graph[object].module);
            let is_live =
                |it: &Change| plan.module_instances(graph[object].module).contains(&it.address.module);
            let changes = changes.map(|(_, change)| change);
            pulled.extend(changes.filter(|it| waits_elsewhere || (!waiting.is_empty() && is_live(it))));
        }
        pulled
    }

    /// Names `object` in each instance of its module, and in that of `address`, which may be on its way out.
    fn aim_beside(&self, object: ObjectId, address: &Address, purpose: Purpose) -> Option<Aim> {
        let own = (self.plan.module_instances(self.planner.world.graph[object].module).next().is_none()
            && !self.blocked.contains(object))
        .then(|| Aim { object, node: object, addresses: Vec::new(), purpose: purpose.clone() });
        let mut aim = own.or_else(|| aim_at(self.plan, object, purpose, self.blocked))?;
        if self.planner.world.is_stored_at(address) && !aim.addresses.iter().any(|it| it.contains(address)) {
            aim.addresses.push(address.without_key());
        }
        Some(aim)
    }

    fn can_delete(&self, orphan: &Address) -> bool {
        self.planner.world.needed_to_delete(orphan).into_iter().all(|object| !self.blocked.contains(object))
    }

    /// The same aims, but where a resource loses instances, only the instances that stay.
    pub(super) fn sparing_deletions(&self, aims: &[Aim]) -> Vec<Aim> {
        let is_deleting = |object| {
            self.before.changes.iter().any(|it| it.object == Some(object) && it.action == Action::Delete)
        };
        let narrowed = |aim: &Aim| {
            let instances = Walk::changed_instances(self.plan, aim.node).filter(|it| !it.is_empty());
            match instances.filter(|_| is_deleting(aim.node) && !self.defers_data(aim.node)) {
                Some(addresses) if matches!(aim.purpose, Purpose::Cause(_)) => {
                    Aim { addresses, ..aim.clone() }
                }
                _ => aim.clone(),
            }
        };
        aims.iter().map(narrowed).collect()
    }
}
