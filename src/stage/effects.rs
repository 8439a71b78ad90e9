//! The targets that keep a plain apply's order for what a stage destroys.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Destroys, Purpose, Target,
    order::{self, Dependent, Tie},
    planner::{Assembly, Refusal},
    target::{TargetCandidate, candidate_for},
};
use crate::{
    address::{Address, ObjectId},
    eval::{Action, Applied, SimulatedState},
    graph::Objects,
};

pub(super) enum Effects {
    /// It keeps a plain apply's order only with these targets too.
    Lacks(Vec<TargetCandidate>, Vec<Target>),
    InOrder {
        destroys: Destroys,
        /// A dependent that cannot join, of an object that may not be destroyed after all.
        at_risk: Option<Box<Dependent>>,
        after: SimulatedState,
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
        let (context, Applied { made, perhaps, unnamed, next: after }) = (self.planner.context, applied);
        let is_named = |address: &Address| targets.iter().any(|target| target.contains(address));
        let (mut candidates, mut orphans, mut at_risk) = (Vec::new(), Vec::new(), None);
        let mut join = |object: Option<ObjectId>, address: &Address, purpose| match object {
            Some(object) => {
                self.candidate_beside(object, address, purpose).map(|candidate| candidates.push(candidate))
            }
            None => self
                .can_delete(address)
                .then(|| orphans.push(Target { address: address.without_key(), purpose })),
        };
        for change in unnamed
            .into_iter()
            .filter(|it| context.asks_for(&it.address, it.object))
            .unique_by(|it| it.address.without_key())
        {
            join(change.object, &change.address, Purpose::Destroy);
        }
        let done: FxHashSet<&Address> = made.iter().map(|it| &it.address).collect();
        let dependents = order::dependents(context, kept, &made, &after.changes).into_iter();
        let dependents = dependents.filter(|it| !done.contains(&it.address));
        // With targets of their own, the user has left the others out.
        let dependents = dependents.filter(|it| context.asks_for(&it.address, it.object));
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
        candidates.retain(|candidate| !candidate.addresses.iter().all(is_named));
        if !candidates.is_empty() || !orphans.is_empty() {
            return Ok(Effects::Lacks(candidates, orphans));
        }
        let destroys = Destroys::of(context.graph, made.into_iter().chain(perhaps));
        Ok(Effects::InOrder { destroys, at_risk, after })
    }

    /// Names `object` in each instance of its module, and in that of `address`, which may be on its way out.
    fn candidate_beside(
        &self,
        object: ObjectId,
        address: &Address,
        purpose: Purpose,
    ) -> Option<TargetCandidate> {
        let own = (self.plan.module_instances(self.planner.context.graph[object].module).next().is_none()
            && !self.blocked.contains(object))
        .then(|| TargetCandidate { object, node: object, addresses: Vec::new(), purpose: purpose.clone() });
        let mut candidate = own.or_else(|| candidate_for(self.plan, object, purpose, self.blocked))?;
        if self.planner.context.is_stored_at(address)
            && !candidate.addresses.iter().any(|it| it.contains(address))
        {
            candidate.addresses.push(address.without_key());
        }
        Some(candidate)
    }

    fn can_delete(&self, orphan: &Address) -> bool {
        self.planner.context.needed_to_delete(orphan).into_iter().all(|object| !self.blocked.contains(object))
    }

    /// The same candidates, but where a resource loses instances, only the instances that stay.
    pub(super) fn sparing_deletions(&self, candidates: &[TargetCandidate]) -> Vec<TargetCandidate> {
        let is_deleting = |object| {
            self.before.changes.iter().any(|it| it.object == Some(object) && it.action == Action::Delete)
        };
        let narrowed = |candidate: &TargetCandidate| {
            let instances = self.plan.changed_instances(candidate.node).filter(|it| !it.is_empty());
            match instances.filter(|_| is_deleting(candidate.node) && !self.defers_data(candidate.node)) {
                Some(addresses) if matches!(candidate.purpose, Purpose::Cause(_)) => {
                    TargetCandidate { addresses, ..candidate.clone() }
                }
                _ => candidate.clone(),
            }
        };
        candidates.iter().map(narrowed).collect()
    }
}
