//! What the apply of a stage holds, which is less than its plan shows.

use rustc_hash::FxHashMap;

use crate::{
    address::{Key, ObjectId},
    config::Repetition,
    graph::{Edge, EdgeKind, Graph, Objects},
};

/// An object to hold, with the one instance that is asked for, if only one is.
type Pull<'g> = (ObjectId, Option<&'g Key>);

#[derive(Default)]
pub(crate) struct ApplySet<'g> {
    pub(crate) objects: Objects,
    /// Those that a target or a reference asks for with all their instances.
    whole: Objects,
    keys: FxHashMap<ObjectId, Vec<&'g Key>>,
}

impl<'g> ApplySet<'g> {
    /// In 0.11 a resource with no change is not there, and cuts the path. Up to 1.5 it is there with
    /// only its `count` or `for_each`.
    pub(super) fn new(
        graph: &'g Graph,
        pulls: impl Iterator<Item = Pull<'g>>,
        has_change: impl Fn(ObjectId) -> bool,
    ) -> Self {
        let release = graph.project.release;
        let (mut applied, mut pending) = (Self::default(), pulls.collect::<Vec<_>>());
        while let Some((object, key)) = pending.pop() {
            let has_body = release.stages_pass_through_unchanged()
                || graph[object].resource().is_none()
                || has_change(object);
            match key {
                _ if !has_body && release.applies_only_diffs() => continue,
                Some(key) => applied.keys.entry(object).or_default().push(key),
                None => _ = applied.whole.insert(object),
            }
            if applied.objects.insert(object) {
                let repetition = graph[object].repetition().and_then(Repetition::expr);
                let expands = |edge: &Edge| {
                    edge.kind == EdgeKind::Structure
                        || repetition.is_some_and(|expr| expr.span.contains(edge.span))
                };
                pending.extend(pulled_by(graph, object, |edge| has_body || expands(edge)));
            }
        }
        applied
    }

    pub(super) fn whole(objects: &Objects) -> Self {
        Self { objects: objects.clone(), ..Self::default() }
    }

    /// What `targets` bring in beside themselves.
    pub(crate) fn beside(
        graph: &'g Graph,
        targets: impl Iterator<Item = ObjectId>,
        has_change: impl Fn(ObjectId) -> bool,
    ) -> Self {
        Self::new(graph, targets.flat_map(|target| pulled_by(graph, target, |_| true)), has_change)
    }

    pub(super) fn holds(&self, resource: ObjectId, key: &Key) -> bool {
        self.objects.contains(resource)
            && self.only_instances(resource).is_none_or(|keys| keys.contains(&key))
    }

    /// The only instances of a resource that are applied, where references name each by its key.
    pub(crate) fn only_instances(&self, resource: ObjectId) -> Option<&[&'g Key]> {
        self.keys.get(&resource).filter(|_| !self.whole.contains(resource)).map(Vec::as_slice)
    }
}

/// What `object` pulls in directly, by the edges that `follows` lets through.
fn pulled_by<'g>(
    graph: &'g Graph,
    object: ObjectId,
    follows: impl Fn(&Edge) -> bool,
) -> impl Iterator<Item = Pull<'g>> {
    let followed = graph.dependencies(object).filter(move |(_, edge)| edge.kind.pulls() && follows(edge));
    followed.map(|(next, edge)| (next, graph.key_named(edge)))
}
