//! A walk that differs from another in a few objects evaluates only what those reach.

use super::{Evaluated, Walk};
use crate::{
    address::{Mode, ObjectId},
    eval::Sink,
    graph::{EdgeKind, Kind, Objects},
};

#[derive(Clone, Copy)]
pub(crate) struct Base<'a> {
    /// A plan of the same graph.
    pub(crate) walk: &'a Walk<'a>,
    /// What has been applied since, or is supposed to have another value.
    pub(crate) changed: &'a Objects,
}

pub(super) struct Reuse<'a> {
    base: Base<'a>,
    /// What has been evaluated, and has come out otherwise.
    different: Objects,
    taken: Objects,
}

impl<'a> Reuse<'a> {
    pub(super) fn new(base: Base<'a>) -> Self {
        Self { base, different: Objects::default(), taken: Objects::default() }
    }

    /// Gives back the objects that have to be evaluated.
    pub(super) fn take_unchanged(&mut self, walk: &mut Walk, level: &[ObjectId]) -> Vec<ObjectId> {
        let (graph, base, mut rest) = (walk.context.graph, self.base.walk, Vec::new());
        for &object in level {
            // What waits for changes sees them through a value that has stayed the same.
            let waits = graph[object]
                .resource()
                .is_some_and(|it| it.name.mode == Mode::Data && !it.lifecycle.conditions.is_empty());
            let is_reached = waits
                || graph.dependencies(object).any(|(other, edge)| {
                    self.different.contains(other)
                        || (edge.kind == EdgeKind::DependsOn && !graph[object].is(Mode::Managed))
                });
            match base.starts[object.index()] {
                Some(start) if !is_reached && !self.base.changed.contains(object) => {
                    walk.starts[object.index()] = Some(walk.results.len() as u32);
                    walk.results
                        .extend_from_slice(&base.results[start as usize..][..base.copies_of(object).len()]);
                    if let Some(child) = graph.child_of(object) {
                        walk.copies[child].clone_from(&base.copies[child]);
                    }
                    self.taken.insert(object);
                }
                _ => rest.push(object),
            }
        }
        rest
    }

    pub(super) fn compare(&mut self, walk: &Walk, evaluated: &[ObjectId]) {
        let graph = walk.context.graph;
        for &object in evaluated {
            let is_same = |copy| match (walk.evaluated(object, copy), self.base.walk.evaluated(object, copy))
            {
                (Some(Evaluated::Value(now)), Some(Evaluated::Value(before))) => now == before,
                (Some(Evaluated::Call(now)), Some(Evaluated::Call(before))) => now.is_same(before),
                _ => false,
            };
            let has_same_copies =
                graph.call_of(graph[object].module).is_none_or(|call| !self.different.contains(call));
            if !has_same_copies
                || matches!(graph[object].kind, Kind::WholeModule(_))
                || !walk.copies_of(object).all(is_same)
            {
                self.different.insert(object);
            }
        }
    }

    /// Leaves them in the order that a whole walk gives.
    pub(super) fn add_notes(&self, walk: &mut Walk) {
        let (graph, notes, before) = (walk.context.graph, &mut walk.notes, &self.base.walk.notes);
        let blockers = before
            .blockers
            .iter()
            .filter(|it| self.taken.contains(it.object) && it.sink != Sink::CustomResource);
        notes.blockers.extend(blockers.cloned());
        notes.blockers.sort_by_key(|it| (graph.depth(it.object), it.object));
        notes.failures.extend(before.failures.iter().filter(|it| self.taken.contains(it.object)).cloned());
        notes.manifests.extend(before.manifests.iter().filter(|it| self.taken.contains(it.object)).cloned());
        notes.manifests.sort_by_key(|it| (graph.depth(it.object), it.object));
    }
}
