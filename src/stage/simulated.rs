//! The state after some stages, with what a plan would still do to the objects that existed before them.

use std::sync::Arc;

use itertools::Itertools;

use super::FirstRun;
use crate::{
    address::{Address, ObjectId},
    eval::{Action, Change, Progress, Run},
};

#[derive(Clone)]
pub(super) struct Simulated {
    pub(super) progress: Progress,
    pub(super) changes: Vec<Change>,
}

impl Simulated {
    pub(super) fn new(first: &FirstRun) -> Self {
        let plan = &first.run.plan;
        Self { progress: Progress::new(plan.world), changes: plan.changes([].into_iter()) }
    }

    /// After a stage that makes the changes `made`, and leaves the changes `left`.
    pub(super) fn after(
        first: &FirstRun,
        mut progress: Progress,
        made: &[&Change],
        left: &[&Change],
    ) -> Self {
        let (world, graph) = (first.run.plan.world, first.run.plan.world.graph);
        let replaced = made.iter().filter(|it| it.replaces() && it.is_certain).map(|it| it.address.clone());
        Arc::make_mut(&mut progress.replaced).extend(replaced);
        let watched = if world.project.state.has_resources() {
            graph.ids().collect()
        } else if progress.applied.iter().any(|object| world.never_settles(object)) {
            progress.applied.clone()
        } else {
            return Self { progress, changes: Vec::new() };
        };
        let symbolic = Progress { has_symbolic_ids: true, ..progress.clone() };
        let plan = Run::new(world, first.validate.as_ref(), &symbolic, &[], watched.iter()).plan;
        let changed = progress.applied.iter().filter(|&object| first.run.plan.has_change(object));
        let unsettled = graph.descendants(first.run.plan.notes.outdated_reads.iter().copied());
        // A walk compares with the state that we were given, so it cannot tell what a stage has done.
        let is_untouched = |it: &Change| {
            it.action != Action::DeleteDeposed && it.object.is_some_and(|it| !progress.applied.contains(it))
        };
        let carried = left.iter().filter(|it| !is_untouched(it)).map(|&it| it.clone());
        let fresh = plan.changes(changed).into_iter().filter(is_untouched);
        Self { changes: carried.chain(fresh).chain(plan.repeated_changes(&unsettled)).collect(), progress }
    }
}

/// The instances that an apply deletes or replaces.
#[derive(Clone, Debug, Default)]
pub(crate) struct Destroys {
    pub(crate) deleted: Vec<Address>,
    pub(crate) replaced: Vec<Address>,
    /// These hinge on a provider, or on a value that we do not have.
    pub(crate) possible: Vec<Address>,
    /// Those among the certain ones that `prevent_destroy` forbids.
    pub(crate) prevented: Vec<(ObjectId, Address)>,
}

impl Destroys {
    pub(crate) fn certain(&self) -> impl Iterator<Item = &Address> {
        self.deleted.iter().merge(&self.replaced)
    }

    pub(super) fn of<'a>(first: &FirstRun, changes: impl IntoIterator<Item = &'a Change>) -> Self {
        let graph = first.run.plan.world.graph;
        let all = changes.into_iter().filter(|it| it.destroys());
        let mut destroys = Self::default();
        for change in
            all.sorted_by_key(|it| (&it.address, !it.is_certain)).dedup_by(|a, b| a.address == b.address)
        {
            let list = match change.is_certain {
                true if change.replaces() => &mut destroys.replaced,
                true => &mut destroys.deleted,
                false => &mut destroys.possible,
            };
            list.push(change.address.clone());
            let is_protected =
                |&it: &ObjectId| graph[it].resource().is_some_and(|it| it.lifecycle.prevent_destroy);
            let protected = change.object.filter(is_protected);
            let prevented = protected.filter(|_| change.is_certain && change.action != Action::DeleteDeposed);
            destroys.prevented.extend(prevented.map(|object| (object, change.address.clone())));
        }
        destroys
    }
}
