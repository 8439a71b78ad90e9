//! The instances that an apply deletes or replaces.

use itertools::Itertools;

use crate::{
    address::{Address, ObjectId},
    eval::{Action, Change},
    graph::Graph,
};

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

    pub(crate) fn of<'a>(graph: &Graph, changes: impl IntoIterator<Item = &'a Change>) -> Self {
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
