//! The targets that keep a plain apply's order for what a stage destroys.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Destroys, Purpose, Target,
    assemble::{Assembly, Refusal},
    order::{self, Dependent, Tie},
    target::{Aim, aim_at},
};
use crate::{
    address::{Address, ObjectId},
    eval::{Action, Applied, Progress},
    graph::Objects,
};

pub(super) enum Effects {
    /// It keeps a plain apply's order only with these targets too.
    Lacks(Vec<Aim>, Vec<Target>),
    InOrder {
        destroys: Destroys,
        /// A dependent that cannot join, of an object that may not be destroyed after all.
        at_risk: Option<Box<Dependent>>,
        after: Progress,
    },
}

impl Assembly<'_, '_> {
    /// `is_thorough` also brings in the dependents for which no order is at stake.
    pub(super) fn effects(
        &self,
        kept: &Objects,
        targets: &[&Address],
        applied: Applied,
        is_thorough: bool,
    ) -> Result<Effects, Refusal> {
        let (world, Applied { made, perhaps, unnamed, next: after }) = (self.planner.world, applied);
        let is_named = |address: &Address| targets.iter().any(|target| target.contains(address));
        let (mut aims, mut orphans, mut at_risk) = (Vec::new(), Vec::new(), None);
        let mut join = |object: Option<ObjectId>, address: &Address, purpose| match object {
            Some(object) => self.aim_beside(object, address, purpose).map(|aim| aims.push(aim)),
            None => self
                .can_delete(address)
                .then(|| orphans.push(Target { address: address.without_key(), purpose })),
        };
        for change in unnamed.into_iter().unique_by(|it| it.address.without_key()) {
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
        let destroys = Destroys::of(world.graph, made.into_iter().chain(perhaps));
        Ok(Effects::InOrder { destroys, at_risk, after })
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
            let instances = self.plan.changed_instances(aim.node).filter(|it| !it.is_empty());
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
